"""One folder gives the same people in C, in the command and in Python."""

import shutil
import unicodedata

import facemetric

LISTER = r"""
#include <facemetric/facemetric.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    fm_pictures_t *list = NULL;
    fm_pictures_create(&list);
    fm_pictures_add_folder(list, argv[argc - 1], FM_FOLDER_BY_PERSON, NULL, NULL);
    for (size_t i = 0; i < fm_pictures_count(list); i++)
        printf("%s\t%s\n", fm_pictures_label(list, i), fm_pictures_path(list, i));
    fm_pictures_destroy(list);
}
"""


def test_an_awkward_folder(command, drawn_model, drawn_faces, root, build, run, tmp_path):
    def apart(name):
        return unicodedata.normalize("NFD", name)

    people = {
        "Ann/a.JPG": "Ann",
        "Ann/2019/b.jpg": "Ann",
        "Ann/no extension": "Ann",
        'O\'Neil, "Jo"/c.png': 'O\'Neil, "Jo"',
        "Nguyễn/d.jpg": "Nguyễn",
        apart("Nguyễn/e.jpg"): "Nguyễn",
        "김민준/f.jpg": "김민준",
        apart("김민준/g.jpg"): "김민준",
        apart("Zoë/h.jpg"): apart("Zoë"),
        "caf\udce9/i.jpg": "caf\udce9",
    }
    others = ["Ann/._a.jpg", "Ann/@eaDir/a.jpg/t.jpg", "@eaDir/j.jpg", "#recycle/k.jpg"]
    folder = tmp_path / "photos"
    for name, photo in zip([*people, *others], sorted(drawn_faces.glob("*/*")), strict=False):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, folder / name)
    for name in (".DS_Store", "Ann/Thumbs.db", "Ann/Icon\r", "Ann/README"):
        (folder / name).write_text("no picture")
    (folder / "Nobody").mkdir()
    expected = {(person, str(folder / name)) for name, person in people.items()}

    (tmp_path / "list.c").write_text(LISTER)
    flags = [f"-I{root}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lfacemetric"]
    run("cc", tmp_path / "list.c", *flags, "-o", tmp_path / "list")
    listed = run(tmp_path / "list", folder, errors="surrogateescape")
    assert {tuple(line.split("\t")) for line in listed.splitlines()} == expected

    drawn_model.save(tmp_path / "m.fmm")
    run(
        command,
        "enroll",
        "-m",
        tmp_path / "m.fmm",
        "-g",
        tmp_path / "g.fmg",
        folder,
        errors="replace",
    )
    by_python = facemetric.Gallery(drawn_model)
    by_python.enroll_folder(folder)
    for gallery in (facemetric.Gallery.load(tmp_path / "g.fmg"), by_python):
        assert {(entry.label, entry.source) for entry in gallery.entries()} == expected
