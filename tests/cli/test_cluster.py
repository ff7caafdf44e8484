from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image

HOSTILE = '<img src=x onerror=alert(1)>&"'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


@pytest.fixture
def cluster(cli, photo_model):
    return lambda *words, **keywords: cli("cluster", "-m", photo_model, *words, **keywords)


def test_a_line_a_face_the_largest_first(cluster, photos, scenes):
    lines = cluster("--json", photos, scenes).objects
    people = {}
    for line in lines[:80]:
        people.setdefault(line["group"], set()).add(Path(line["file"]).parent)
    assert len(people) >= 15
    assert all(len(folders) == 1 for group, folders in people.items() if group)
    assert [Path(line["file"]).stem for line in lines[80:]] == ["equal"] * 2 + ["unequal"] * 2
    assert lines[-2]["box"][2] > lines[-1]["box"][2]
    assert lines[-2]["group"] == lines[0]["group"] != lines[-1]["group"]
    assert "photos without a face: 1" in cluster(photos, scenes).out


def test_crops_go_into_a_new_folder_and_the_photos_stay(cluster, photos, tmp_path):
    before = {path: path.read_bytes() for path in photos.glob("*/*")}
    lines = cluster("--json", photos, "-o", tmp_path / "out").objects
    assert before == {path: path.read_bytes() for path in photos.glob("*/*")}
    crops = list(tmp_path.glob("out/*/*.png"))
    assert len(crops) == sum(bool(line["group"]) for line in lines)
    assert Image.open(crops[0]).size == (200, 200)
    assert "empty folder" in cluster(photos, "-o", tmp_path / "out", status=2).errors


def test_a_gallery_names_groups_and_names_stay_text(cli, cluster, photo_model, photos, tmp_path):
    gallery, photo = tmp_path / "people.db", tmp_path / f"{HOSTILE}.pgm"
    photo.write_bytes((photos / "person01" / "02.pgm").read_bytes())
    for name, person in (f"../{HOSTILE}", "person01"), ("group-001", "person02"):
        cli("enroll", "-m", photo_model, "-g", gallery, "--name", name, photos / person / "01.pgm")
    others = [path for path in photos.iterdir() if path.is_dir() and path.name != "person02"]
    outputs = "--report", tmp_path / "r.html", "-o", tmp_path / "out"
    result = cluster("-g", gallery, "--json", photo, *others, *outputs)
    assert result.objects[0]["group"] == result.objects[0]["label"] == f"../{HOSTILE}"
    assert "group-001" not in {line["group"] for line in result.objects}
    assert (tmp_path / "out" / f"-..-{HOSTILE}" / f"{HOSTILE}.png").exists()
    page = Page(tmp_path / "r.html")
    pictures = [attributes for tag, attributes in page.tags if tag == "img"]
    assert len(pictures) == len(result.objects)
    assert all(each["src"].startswith("data:image/png") for each in pictures)
    assert page.text.count(HOSTILE) == 2


def test_vectors_are_grouped_and_a_bad_file_is_reported(cli, vector_model, vectors):
    words = ["cluster", "-m", vector_model, "--json", vectors / "x.npy"]
    *_, last = lines = cli(*words, "absent.npy", status=2).objects
    assert (len(lines), last["row"], last["box"]) == (301, 299, None)
    assert "vectors" in cli(*words, "--report", vectors / "r.html", status=2).errors
