import shutil

import pytest

import facemetric as fm


def test_an_album_remembers(builtin_model, data, tmp_path, needs):
    needs("sqlite")
    for name in "001", "002":
        shutil.copytree(data / "faces" / "cfp-frontal" / name, tmp_path / "photos" / name)
    (tmp_path / "photos" / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    with fm.Album(tmp_path / "library.db", builtin_model) as album:
        with pytest.warns(fm.FacemetricWarning, match="cut.jpg"):
            album.update(tmp_path / "photos")
        first, second, third, *_ = own = album.faces(1)
        assert album.like(first.photo) == own
        album.set_name(1, "Ada")
        album.move(first.id, album.add_group("Grace"))
        album.reject(second.id)
        album.ignore(third.id)

    album = fm.Album(tmp_path / "library.db")
    album.update(tmp_path / "photos")
    assert {each.id for each in album.faces("Ada")} >= {each.id for each in own[3:]}
    album.merge("Ada", "Grace")
    assert [each.id for each in album.faces("Grace") if each.confirmed] == [first.id]
    assert first.photo not in album.unnamed_again()
    album.forget("Grace")
    assert first.photo in album.unnamed_again()
    assert not {each.id for each in album.faces()} & {first.id, third.id}
    for missing in "Grace", 0, 99:
        with pytest.raises(fm.NotEnrolledError):
            album.faces(missing)
