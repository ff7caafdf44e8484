"""Who a list says is who, and how names are decoded, compared and shown."""

import os
import shutil
import subprocess
import unicodedata
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def enroll(cli, model, faces, tmp_path):
    """Enrols a list of 0.pgm to 11.pgm. Gives each person's files, and the messages."""
    for number in range(12):
        shutil.copy(faces / f"person{number + 1:02}" / "01.pgm", tmp_path / f"{number}.pgm")

    def enroll(contents, *flags, status=0):
        (tmp_path / "list").write_bytes(os.fsencode(contents))
        words = ["-m", model, "-g", "g", "list", "--set=enroll.checks=off", *flags]
        result = cli("enroll", *words, cwd=tmp_path, status=status)
        if status:
            assert not (tmp_path / "g").exists()
            return None, result.errors
        people = cli("info", "g", "--json", cwd=tmp_path).last["enrolled"]
        return {row["label"]: sorted(row["sources"]) for row in people}, result.errors

    return enroll


@pytest.fixture
def enroll_vectors(cli, vectors, vector_model, tmp_path):
    """Enrols three vectors under a list of labels."""
    np.save(tmp_path / "x.npy", np.load(vectors / "x.npy")[:3])

    def enroll_vectors(contents, *flags, status=0):
        (tmp_path / "list").write_bytes(os.fsencode(contents))
        words = ["-m", vector_model, "-g", "g", "x.npy", "--labels", "list", *flags]
        result = cli("enroll", *words, cwd=tmp_path, status=status)
        if status:
            return result.errors
        people = cli("info", "g", "--json", cwd=tmp_path).last["enrolled"]
        return {row["label"]: len(row["sources"]) for row in people}

    return enroll_vectors


@pytest.mark.parametrize(
    ("header", "cells", "warning"),
    [
        ("Name", ["Ann", "Ann", "Bob"], None),
        ("Class", ["Ann", "Ann", "Bob"], None),
        ("Class,Name", ["3A,Ann", "3A,Ann", "3A,Bob"], "only the column 'Name'"),
        ("Name,Class", ["Ann,3A", "Ann,", "Bob,3A"], "only the column 'Name'"),
        ("Name,Surname", ["Ann,Roë", "Ann,Roe\u0308", "Bob,Roë"], "only the column 'Name'"),
        ("Photo_ID,Name", ["1,Ann", "2,Ann", "3,Bob"], "only the column 'Name'"),
        ("Class,Split", ["Ann,train", "Ann,test", "Bob,test"], "only the column 'Class'"),
        ("Person,Name", ["Ann,beach", "Ann,party", "Bob,party"], None),
        ("Name,Class,Label", ["x,3A,Ann", "y,4A,Ann", "x,3A,Bob"], None),
        ("Label,Label", ["Ann,x", "Ann,y", "Bob,x"], "not the later 'Label'"),
        ("Path,Label", ["x,Ann", "y,Ann", "z,Bob"], "'Photo' is read, and not the later 'Path'"),
    ],
)
def test_column_of_names(enroll, header, cells, warning):
    rows = "".join(f"{number}.pgm,{rest}\n" for number, rest in enumerate(cells))
    people, errors = enroll(f"Photo,{header}\n{rows}")
    assert people == {"Ann": ["0.pgm", "1.pgm"], "Bob": ["2.pgm"]}
    assert warning in errors if warning else errors == ""


@pytest.mark.parametrize("header", ["Name,ID", "Label,Employee ID", "Label,Metadata", "Name,Badge"])
def test_one_name_with_two_ids_is_refused(enroll, header):
    _, errors = enroll(f"Photo,{header}\n0.pgm,John Smith,17\n1.pgm,John Smith,42\n", status=2)
    assert "line 3" in errors
    assert "a name of their own" in errors


@pytest.mark.parametrize(
    ("label", "other"),
    [
        ("Name", "Surname"),
        ("Person", "Last name"),
        ("Name", "First_Name"),
        ("Name", "Class"),
        ("Name", "Name"),
        ("Name", "Student ID"),
        ("Subject", "Name"),
        ("Class", "Pupil"),
    ],
)
def test_two_people_of_one_label_are_an_error(enroll, enroll_vectors, label, other):
    contents = f"Photo,{label},{other}\n0.pgm,Ann,Lee\n1.pgm,Ann,\n2.pgm,Ann,Roe\n"
    message = f"line 4: the '{label}' is 'Ann' as on line 2, but the '{other}' differs"
    assert message in enroll(contents, status=2)[1]
    assert message in enroll_vectors(contents, status=2)


def test_labels_of_vectors_are_the_names_and_not_the_class(enroll_vectors):
    contents = "Labels of x.npy\nClass,Name\n3A,Ann\n3A,Bob\n3A,Ann\n"
    assert enroll_vectors(contents) == {"Ann": 2, "Bob": 1}


def test_sorted_labels_of_vectors_are_an_error(enroll_vectors):
    errors = enroll_vectors("0.pgm,Ann\nPhoto,Name\nx.pgm,Bob\ny.pgm,Bob\n", status=2)
    assert "line 1: taken for a title" in errors
    assert "has 2 labels" in errors


@pytest.mark.parametrize("place", [1, 8, 9, 12])
def test_rows_above_the_header_are_read(enroll, place):
    rows = [f"p{number};{number}.pgm" for number in range(12)]
    rows.insert(place, "label;file")
    people, errors = enroll("\n".join(rows))
    assert people == {f"p{number}": [f"{number}.pgm"] for number in range(12)}
    assert f"line {place + 1}: taken for the header" in errors


def test_pairs_of_vectors_above_the_header_are_read(cli, vectors, vector_model, tmp_path):
    (tmp_path / "list").write_text("0,1,yes\n0,5,no\nfirst,second,same\n6,7,yes\n")
    flags = ["-m", vector_model, "--pairs", tmp_path / "list", "--scores", tmp_path / "scores"]
    cli("eval", "verify", "x.npy", *flags, cwd=vectors)
    rows = [row.split(",")[1:4] for row in (tmp_path / "scores").read_text().splitlines()[1:]]
    assert sorted(rows) == [
        ["x.npy[0]", "x.npy[1]", "1"],
        ["x.npy[0]", "x.npy[5]", "0"],
        ["x.npy[6]", "x.npy[7]", "1"],
    ]


@pytest.mark.parametrize("title", ["Staff", "Exported from staff.xlsx", "Year,2024", "1/2/24,Pat"])
def test_title_is_passed_over_with_a_warning(enroll, title):
    people, errors = enroll(f"{title}\nfile,label\n0.pgm,Ann\n")
    assert people == {"Ann": ["0.pgm"]}
    assert "line 1: taken for a title" in errors


def test_quotes_that_swallow_a_row_are_an_error(enroll):
    errors = enroll('0.pgm,Ann\n1.pgm,"\n2.pgm,"\n', status=2)[1]
    assert "line 2: the name '?2.pgm,' spans" in errors


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("CP1251", "Иван"),
        ("SHIFT_JIS", "表ソ子"),
        ("CP1255", "שרה"),
        ("GB18030", "王𠮷"),
        ("UTF-32BE", "Zoë"),
        ("UTF-16LE", "Zoë"),
        ("CP1252", "Šime"),
    ],
)
def test_named_encoding_serves_names_and_files(enroll, enroll_vectors, tmp_path, encoding, name):
    (tmp_path / "0.pgm").rename(tmp_path / f"{name}.pgm")
    contents = f"{name}.pgm,{name}".encode(encoding)
    assert enroll(contents, "--encoding", encoding) == ({name: [f"{name}.pgm"]}, "")
    (tmp_path / "g").unlink()
    assert enroll_vectors((f"{name}\n" * 3).encode(encoding), "--encoding", encoding) == {name: 3}


@pytest.mark.parametrize("name", ["klingon", ""])
def test_unknown_encoding_is_an_error(cli, name):
    errors = cli("options", "--encoding", name, status=2).errors
    assert f"--encoding is '{name}', which is not known" in errors


@pytest.mark.parametrize(
    ("contents", "flags", "encoding"),
    [
        (b"0.pgm,Ann\r\n1.pgm,Zo\xeb\r\n", [], "UTF-8"),
        ("0.pgm,Ann\n1.pgm,Иван".encode("cp1251"), [], "UTF-8"),
        (b"0.pgm,Ann\n1.pgm,B\0b", [], "UTF-8"),
        (b"0.pgm,Ann\r1.pgm,\x95", ["--encoding=SHIFT_JIS"], "SHIFT_JIS"),
        ("0.pgm,Ann\n1.pgm,\ud800x".encode("utf-16", "surrogatepass"), [], "UTF-16"),
    ],
)
def test_invalid_bytes_are_an_error_with_their_line(enroll, contents, flags, encoding):
    errors = enroll(contents, *flags, status=2)[1]
    assert f"line 2: this is not text in {encoding}." in errors
    assert "--encoding" in errors


def test_a_list_that_is_marked_as_utf8_is_read_so(enroll):
    assert enroll("0.pgm,Zoë".encode("utf-8-sig"), "--encoding=CP1252") == ({"Zoë": ["0.pgm"]}, "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_no_encoding_is_guessed(enroll, encoding):
    assert "--encoding" in enroll("0.pgm,Ann\n".encode(encoding), status=2)[1]


@pytest.mark.parametrize("name", ["Nguyễn Thị Ngọc", "がんばる", "김민준", "آمنة", "Ἀθηνᾶ"])
def test_composed_and_decomposed_names_are_one(enroll, tmp_path, name):
    apart = unicodedata.normalize("NFD", name)
    (tmp_path / "0.pgm").rename(tmp_path / f"{apart}.pgm")
    people, _ = enroll(f"{name}.pgm,{name}\n1.pgm,{apart}\n")
    assert people == {name: ["1.pgm", f"{apart}.pgm"]}


@pytest.mark.parametrize("control", "\x7f\x85\x9b\u061c\u200f\u2028\u202a\u202e\u2066\u2069")
def test_controls_do_not_reach_the_terminal(cli, enroll, tmp_path, control):
    name = f"A{control}b"
    people, _ = enroll(f"0.pgm,{name}\n")
    assert people == {name: ["0.pgm"]}
    assert f'"A\\u{ord(control):04x}b"' in cli("info", tmp_path / "g", "--json").out
    assert "\nA?b " in cli("info", tmp_path / "g").out
    assert "A?b" in cli("info", name, status=2).errors


def test_lone_c1_byte_does_not_reach_the_terminal(cli):
    assert "A?\udce9" in cli("info", os.fsdecode(b"A\x9b\xe9"), status=2).errors


def test_table_is_aligned_by_the_width_of_names(cli, enroll, tmp_path):
    widths = {"Ann": 3, "Zoe\u0308": 3, "김민준": 6, "Ａ𠮷": 4, "🙂": 2}
    enroll("".join(f"{number}.pgm,{name}\n" for number, name in enumerate(widths)))
    table = cli("info", tmp_path / "g").out
    for name, width in widths.items():
        assert f"\n{name}{' ' * (30 - width)}1\n" in table


def test_library_is_set_up_without_utf8proc(tmp_path):
    wrapper = tmp_path / "pkg-config"
    wrapper.write_text('#!/bin/sh\ncase "$*" in *utf8proc*) exit 1;; esac\nexec pkg-config "$@"\n')
    wrapper.chmod(0o755)
    output = subprocess.check_output(
        ["meson", "setup", tmp_path / "build", Path(__file__).parents[2]],
        env={**os.environ, "PKG_CONFIG": str(wrapper)},
        text=True,
    )
    assert "command is left out" in output
    assert "libutf8proc-dev" in output
    targets = (tmp_path / "build" / "build.ninja").read_text()
    assert "build lib/libfacemetric.so" in targets
    assert "examples/cli/facemetric" not in targets


@pytest.mark.parametrize(
    ("people", "message"),
    [
        ("1\nAnn\tn/a\nBob\t1\n", "line 2: expected a name and a number"),
        ("Zed\t1\nname\timages\nBob\t1\n", "line 1: 'Zed/Zed_0001' is not among"),
    ],
)
def test_first_person_of_an_lfw_list_is_no_title(cli, faces, tmp_path, people, message):
    for name in ("Ann/Ann_0001", "Ann/Ann_0002", "Bob/Bob_0001"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(faces / "person01" / "01.pgm", tmp_path / f"{name}.pgm")
    (tmp_path / "pairsDevTest.txt").write_text("1\nAnn 1 2\nAnn 1 Bob 1\n")
    (tmp_path / "peopleDevTrain.txt").write_text(people)
    flags = ["--view=1", "--unrestricted", "--no-cache"]
    assert message in cli("eval", "lfw", tmp_path, *flags, status=2).errors
