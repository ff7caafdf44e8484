"""A large gallery file, whose templates stay on the disk. Here every file counts as large."""

import struct
import zlib

import numpy as np
import pytest

import facemetric as fm

LENGTH = 40


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    trainer = fm.Trainer(reduce="none", reduce_whiten=0, metric="none", normalize=False)
    people = np.repeat(random.normal(size=(900, LENGTH)), 3, axis=0)
    trainer.add_vectors(people + random.normal(0, 0.3, people.shape), np.arange(2700) // 3)
    return trainer.train()


@pytest.fixture(params=[9, 400], ids="{} people".format)
def saved(request, model, tmp_path):
    """The templates, the gallery of them, and its file."""
    templates = np.random.default_rng(1).normal(size=(1000, LENGTH)).astype(np.float32)
    whole = fm.Gallery(model, gallery_index_bytes=0)
    for row, template in enumerate(templates):
        whole.enroll_template(template, f"p{row % request.param}", source="x" * (row % 5))
    whole.set_metadata("p3", "badge 3")
    whole.save(tmp_path / "people.fmg")
    return templates, whole, tmp_path / "people.fmg"


def load(path):
    return fm.Gallery.load(path, gallery_index_bytes=0)


def test_the_answers_are_those_of_the_whole_gallery(saved):
    templates, whole, path = saved
    probes = templates[:30] + np.random.default_rng(2).normal(0, 0.3, (30, LENGTH))
    indexed = load(path)
    assert (len(indexed), indexed.template_count) == (len(whole), 1000)
    for asked in {"top": 3}, {"search_method": "binary", "search_shortlist": 5}:
        expected = whole.match_templates(probes, **asked)
        assert indexed.match_templates(probes, **asked) == expected
        assert [indexed.match_template(probe, **asked) for probe in probes] == expected
    assert indexed.metadata("p3") == indexed.match_template(templates[3]).metadata == "badge 3"
    assert "nobody" not in indexed


def test_it_can_be_changed_and_saved_and_others_follow(saved):
    templates, whole, path = saved
    indexed, bystander = load(path), load(path)
    for gallery in whole, indexed:
        gallery.remove("p3")
    indexed.save(path)
    assert path.read_bytes() == whole.to_bytes()
    assert bystander.match_template(templates[3]) == whole.match_template(templates[3])
    with pytest.raises(fm.ConflictError):
        bystander.save(path)


def test_a_file_that_is_written_over_is_read_again_and_a_deleted_one_stays(saved):
    templates, whole, path = saved
    indexed = load(path)
    whole.remove("p0")
    path.write_bytes(whole.to_bytes())
    assert indexed.match_template(templates[0]) == whole.match_template(templates[0])
    path.unlink()
    assert indexed.to_bytes() == whole.to_bytes()


@pytest.mark.parametrize("part", ["model", "index", "template"])
def test_damage_is_found_before_it_is_used(saved, part):
    templates, _, path = saved
    contents = bytearray(path.read_bytes())
    sought = {"model": b"PIPE", "index": b"ROWS", "template": templates[7].tobytes()}[part]
    contents[contents.index(sought) + 20] ^= 1
    path.write_bytes(contents)
    with pytest.raises(fm.FormatError, match="damaged"):
        load(path).match_template(templates[7])


def test_an_unknown_section_is_refused_as_in_any_file(saved):
    *_, path = saved
    contents = path.read_bytes().replace(b"DGST", b"NEWS")[:-4]
    path.write_bytes(contents + struct.pack("<I", zlib.crc32(contents)))
    with pytest.raises(fm.VersionError):
        load(path)
