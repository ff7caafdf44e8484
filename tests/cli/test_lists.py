"""Folders and lists, however they were named and saved."""

import csv
import io
import os
import shutil
import subprocess
import unicodedata
from itertools import product
from pathlib import Path

import numpy as np
import pytest

NAMES = ["Ann Lee", "Zoë Müller", "O'Brien, Pat"]
FILES = [f"{name}/photo {number}.pgm" for name in NAMES for number in (1, 2)]
POINTS = ["right_eye_x", "right_eye_y", "left_eye_x", "left_eye_y"]
TABLES = {
    "data": [["file", "label"], *([file, file.split("/")[0]] for file in FILES)],
    "files": [["file", "note"], *([file, "x"] for file in FILES)],
    "pairs": [
        ["first", "second", "same"],
        *([FILES[0], file, int(file in FILES[:2])] for file in FILES[1:]),
    ],
    "landmarks": [
        ["file", *POINTS],
        *([file, 23.5 + i, 36.25, 56.5, 36.75] for i, file in enumerate(FILES)),
    ],
}


def save(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def with_decimal_commas(rows):
    return [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row]
        for row in rows
    ]


SAVED_AS = {
    "BOM and CRLF": lambda rows: save(rows, lineterminator="\r\n").encode("utf-8-sig"),
    "CR": lambda rows: save(rows, lineterminator="\r").encode(),
    "UTF-16 and tabs": lambda rows: save(rows, delimiter="\t").encode("utf-16"),
    "UTF-16, big-endian": lambda rows: ("\ufeff" + save(rows)).encode("utf-16-be"),
    "Ctrl-Z": lambda rows: save(rows).encode() + b"\x1a",
    "header among the rows": lambda rows: save([*rows[1:3], rows[0], *rows[3:]]).encode(),
    "header last": lambda rows: save([["Faces"], *rows[1:], rows[0]]).encode(),
    "semicolons": lambda rows: (
        "sep=;\n" + save(with_decimal_commas(rows), delimiter=";")
    ).encode(),
    "spaces": lambda rows: save(with_decimal_commas(rows), delimiter=" ").encode(),
    "quotes": lambda rows: save(with_decimal_commas(rows), quoting=csv.QUOTE_ALL).encode(),
    "backslashes": lambda rows: save(rows).replace("/", "\\").encode(),
    "capitals": lambda rows: save([[cell.upper() for cell in rows[0]], *rows[1:]]).encode(),
    "empty rows": lambda rows: save(rows).replace("\n", ",,\n\n,,,\n").encode(),
    "title": lambda rows: ("Our faces, by file; May\n\n" + save(rows)).rstrip().encode(),
    "reversed columns": lambda rows: save([row[::-1] for row in rows]).encode(),
    "joined files": lambda rows: (save(rows[:3]) + "\ufeff" + save(rows[:1] + rows[3:])).encode(),
}


@pytest.fixture(scope="module")
def folder(faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    for i, file in enumerate(FILES):
        (folder / file).parent.mkdir(exist_ok=True)
        shutil.copy(faces / f"person0{i // 2 + 1}" / f"0{i % 2 + 1}.pgm", folder / file)
    return folder


@pytest.fixture(scope="module")
def aligning_model(cli, small, strangers):
    cli(
        "train",
        strangers,
        "-o",
        strangers.parent / "aligning.fmm",
        *small,
        "--set=face.align=similarity",
    )
    return strangers.parent / "aligning.fmm"


@pytest.fixture(scope="module")
def read(cli, aligning_model, folder):
    """Gives what the command makes of a list."""

    def read(kind, contents, *flags, status=0):
        (folder / "list").write_bytes(contents)
        (folder / "out").unlink(missing_ok=True)
        words = {
            "data": ["enroll", "-g", "out", "list"],
            "files": ["embed", "-o", "out", "--files-from", "list"],
            "pairs": ["eval", "verify", ".", "--pairs", "list", "--scores", "out"],
            "landmarks": ["embed", "-o", "out", "--landmarks", "list", *FILES],
        }[kind]
        result = cli(*words, "-m", aligning_model, *flags, cwd=folder, status=status)
        return result.errors if status else (folder / "out").read_bytes()

    return read


@pytest.fixture(scope="module")
def clean(read):
    return {kind: read(kind, save(rows).encode()) for kind, rows in TABLES.items()}


# In a list of files, a space is always part of the name.
@pytest.mark.parametrize(
    ("kind", "form"), [case for case in product(TABLES, SAVED_AS) if case != ("files", "spaces")]
)
def test_list_reads_as_the_clean_file(read, clean, kind, form):
    assert read(kind, SAVED_AS[form](TABLES[kind])) == clean[kind]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("kind", ["data", "pairs"])
def test_header_is_optional(read, clean, kind, separator):
    assert (
        read(kind, ("Faces\n" + save(TABLES[kind][1:], delimiter=separator)).encode())
        == clean[kind]
    )


def test_plain_list_of_files_keeps_its_commas(read, clean):
    assert read("files", "\r\n".join(FILES).encode()) == clean["files"]


def test_file_named_like_a_heading_is_no_header(cli, model, folder, tmp_path):
    (tmp_path / "list").write_text("photo 1.pgm,Ann\nphoto 2.pgm,Ann\n")
    result = cli(
        "enroll",
        "-m",
        model,
        "-g",
        tmp_path / "g",
        tmp_path / "list",
        "--json",
        cwd=folder / NAMES[0],
    )
    assert result.last["templates"] == 2


def test_names_that_look_alike_are_one(read, clean):
    rows = [list(row) for row in TABLES["data"]]
    rows[2][1] = "Ann\u00a0Lee"
    rows[4] = [unicodedata.normalize("NFD", cell) for cell in rows[4]]
    rows[6] = [cell.replace("'", "\u2019") for cell in rows[6]]
    assert read("data", save(rows).encode()) == clean["data"]


@pytest.mark.parametrize(
    ("kind", "contents", "message"),
    [
        ("data", "file,label\na.pgm,Ann\nb.pgm,Lee, Ann\n", "line 3: 3 cells"),
        ("data", "a.pgm,Ann\n\nb.pgm,Lee, Ann\n", "line 3: 3 cells"),
        ("data", 'file,label\na.pgm,"Ann\nb.pgm,Bob\n', "line 2: a quote"),
        ("data", "file,age,town\na.pgm,3,Rome\n", "line 1: no column is named 'label'"),
        ("data", "file,label\n,Ann\n", "line 2: the file's name"),
        ("data", "PK\x03\x04\x00\x00x", "line 1: this is not text"),
        ("files", "\n", "lists no files"),
        ("pairs", f"{FILES[0]},{FILES[1]},maybe\n", "line 1: 'maybe'"),
        ("pairs", f"{FILES[0]},absent.pgm,1\n", "line 1: 'absent.pgm' is not among"),
        ("pairs", f"{FILES[0]},photo 1.pgm,1\n", "line 1: 'photo 1.pgm' may be"),
        ("pairs", "2\nAnn 1 2\nAnn 1 Bob 1\n", "line 1: it announces"),
        ("data", "file,label\na.pgm,#N/A\n", "line 2: '#N/A' is a formula's error"),
        ("data", "a,Ann\nfile,label\nb,Bob\n", "line 1: this may be a title or data"),
        ("pairs", "a.pgm,b.pgm,\na.pgm,c.pgm,0\n", "line 1: expected"),
        ("pairs", "a.pgm,b.pgm\nfirst,second,same\na.pgm,c.pgm,0\n", "line 1: ''"),
        ("pairs", "0,1,\n0,2,0\n", "line 1: expected"),
        ("pairs", "1\nAnn 1\nAnn 1 Bob 1\n", "line 1: it announces"),
        ("pairs", "first,second,same\n", "no pairs"),
        ("landmarks", f"file,{','.join(POINTS)}\na.pgm,1,5,2,5,3,5,4,5\n", "line 2: 9 cells"),
        ("landmarks", f"file,{','.join(POINTS)}\na.pgm,1,2,n/a,4\n", "line 2: left_eye_x is 'n/a'"),
        ("landmarks", "file,x1,y1,x2,y2\n", "line 1: no column"),
        ("landmarks", "a.pgm,1,2,3,4\n", "no header"),
        ("landmarks", save([*TABLES["landmarks"], [FILES[0], 1, 2, 30, 4]]), "line 8"),
    ],
)
def test_ambiguous_list_is_an_error_with_its_line(read, kind, contents, message):
    assert message in read(kind, contents.encode(), status=2)


@pytest.mark.parametrize(
    ("flag", "too_small"), [("--max-list-bytes", 100), ("--max-line-bytes", 20)]
)
def test_limit_names_the_flag_that_raises_it(read, clean, flag, too_small):
    contents = save(TABLES["data"]).encode()
    assert flag in read("data", contents, flag, too_small, status=2)
    assert read("data", contents, flag, "1e3") == clean["data"]


def test_a_huge_array_is_refused_at_once(cli, vector_model, vectors, tmp_path):
    with (tmp_path / "huge.npy").open("wb") as file:
        file.truncate(8 * 10**9)
    embed = ("embed", "-m", vector_model, "-o", tmp_path / "out.npy")
    errors = cli(*embed, tmp_path / "huge.npy", status=2).errors
    assert "larger than 4000000000 bytes; raise --max-array-bytes" in errors
    size = (vectors / "x.npy").stat().st_size
    cli(*embed, vectors / "x.npy", "--max-array-bytes", size - 1, status=2)
    cli(*embed, vectors / "x.npy", "--max-array-bytes", size)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("photos/person{0:06}/{1}.jpg,person{0:06}", ["train", "list", "-o", "m"]),
        ("photos/person{0:06}/{1}.jpg", ["embed", "--files-from", "list", "-o", "m"]),
        ("photos/{0:04}/a.jpg,photos/{1:04}/a.jpg,1", ["train", "--pairs", "list", "-o", "m"]),
    ],
)
def test_a_list_takes_little_more_memory_than_its_size(command, tmp_path, row, words):
    """The command is measured while it waits for its next input, which is a pipe."""
    rows = 300_000
    text = "".join(row.format(i // 100, i % 100) + "\n" for i in range(rows))
    os.mkfifo(tmp_path / "pipe")

    def peak_bytes(contents):
        (tmp_path / "list").write_text(contents)
        with (
            subprocess.Popen([command, *words, "--landmarks=pipe"], cwd=tmp_path) as child,
            (tmp_path / "pipe").open("wb"),
        ):
            if "libasan" in Path(f"/proc/{child.pid}/maps").read_text():
                pytest.skip("AddressSanitizer keeps freed memory")
            status = Path(f"/proc/{child.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    assert peak_bytes(text) - peak_bytes(text[: text.index("\n")]) < len(text) + 180 * rows


def test_landmarks_belong_to_the_path_that_ends_with_them(read):
    def templates(*rows):
        return np.load(io.BytesIO(read("landmarks", save([["file", *POINTS], *rows]).encode())))

    eyes, other_eyes = [20, 30, 60, 40], [25, 40, 55, 30]
    unmarked = templates()
    assert np.array_equal(templates(["Lee/photo 1.pgm", *eyes]), unmarked), (
        "only whole components count"
    )
    marked = templates(["photo 1.pgm", *eyes])
    assert (marked != unmarked).any(axis=1).tolist() == [True, False] * 3
    longest_wins = templates([f"./{FILES[0]}", *other_eyes], ["photo 1.pgm", *eyes])
    assert (longest_wins != marked).any(axis=1).tolist() == [True] + [False] * 5


def test_folder_passes_over_what_is_no_photo(cli, model, faces, tmp_path):
    data = tmp_path / "data"
    for name in ("Ann/2019", "empty", "__MACOSX", ".git"):
        (data / name).mkdir(parents=True)
    for name in (
        ".DS_Store",
        "README",
        "Ann/._x.jpg",
        "Ann/Thumbs.db",
        "Ann/README.txt",
        "__MACOSX/a.jpg",
    ):
        (data / name).write_text("P.S. this is no picture")
    for number, name in enumerate(["A.JPG", "no extension", "2019/old.pgm"], 1):
        shutil.copy(faces / "person01" / f"0{number}.pgm", data / "Ann" / name)
    (data / "Ann" / "loop").symlink_to(data)
    (data / "Bob").symlink_to(faces / "person02")
    assert cli("enroll", "-m", model, "-g", tmp_path / "g", data).errors == ""
    people = cli("info", tmp_path / "g", "--json").last["enrolled"]
    assert [(row["label"], len(row["sources"])) for row in people] == [("Ann", 3), ("Bob", 6)]


def test_any_name_stays_text(cli, model, faces, tmp_path):
    names = [
        'say "hi", ok',
        "김민준",
        os.fsdecode(b"caf\xe9"),
        "=1+1",
        "<img src=x>&",
        "a\\b\x1b[2J",
    ]
    for number, name in enumerate(names, 1):
        # Everybody shares one photo, so that each name shows among the report's mistakes.
        (tmp_path / "data" / name).mkdir(parents=True)
        shutil.copy(faces / f"person0{number}" / "01.pgm", tmp_path / "data" / name / "1.pgm")
        shutil.copy(faces / "person01" / "01.pgm", tmp_path / "data" / name / "2.pgm")
    cli("enroll", "-m", model, "-g", "g", "data", cwd=tmp_path)
    info = cli("info", "g", "--json", cwd=tmp_path)
    assert info.out.encode("utf-8"), "the JSON is valid UTF-8"
    assert {row["label"] for row in info.last["enrolled"]} == set(names)
    assert "\x1b" not in cli("info", "g", "--sources", cwd=tmp_path).out
    cli("remove", "-g", "g", names[2], cwd=tmp_path)

    cli(
        "eval",
        "identify",
        "data",
        "-m",
        model,
        "--every=2",
        "--scores=s.csv",
        "--report=r.html",
        cwd=tmp_path,
    )
    with (tmp_path / "s.csv").open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        assert {row["person"] for row in csv.DictReader(file)} == set(names) - {"=1+1"} | {"'=1+1"}
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<img src=x>" not in page
    assert "&#60;img src=x&#62;&#38;" in page
    assert "김민준" in page
