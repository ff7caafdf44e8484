"""Help, mistakes on the command line, and the pages that describe the command."""

import os
import re
import shutil
import subprocess

import pytest


def command_names(cli):
    return re.findall(r"^  ((?:eval|photos) \w+|\w+) ", cli("--help").out, re.MULTILINE)


def test_version(cli, root):
    release = re.search(r" version: '(.*)'", (root / "meson.build").read_text())[1]
    assert cli("--version").out == f"facemetric {release}\n"


def test_manual_has_every_command_and_flag(cli, root):
    manual = (root / "docs" / "command.md").read_text()
    names = command_names(cli)
    assert len(names) == 29
    flags = set()
    for name in names:
        assert f"facemetric {name}" in manual
        if name == "fetch":  # Python does that one, and cannot load a library with sanitizers.
            flags.add("--from")
            continue
        text = cli(*name.split(), "--help").out
        assert text == cli("help", *name.split()).out
        flags.update(re.findall(r"--[a-z-]+", text))
    assert flags | {"--version"} == set(re.findall(r"--[a-z][a-z-]+", manual))


def test_the_markdown_table_has_a_row_for_each_option(cli):
    rows = re.findall(r"^\| `([\w.]+)` \|", cli("options", "--markdown").out, re.MULTILINE)
    assert rows == [row["key"] for row in cli("options", "--json").objects]


def test_options_show_a_preset_and_settings(cli):
    rows = cli("options", "--json", "--preset", "isa", "--seed", 7).objects
    values = {row["key"]: row["value"] for row in rows}
    assert (values["metric"], values["seed"]) == ("isa", "7")
    assert "\nmetric=linear " in cli("options", "--set", "metric=linear").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Usage"),
        ("enrol", "'enrol' is not a command"),
        ("eval", "identify, verify and lfw"),
        ("train data", "-o FILE is missing"),
        ("train data -o", "needs a value"),
        ("train data -o missing/m", "cannot write 'missing/m'"),
        ("train data -o m", "cannot read 'data'"),
        ("train . -o m", "holds no pictures"),
        ("train data -o m -o n", "given twice"),
        ("train data -o m --top 3", "'train' takes no '--top'"),
        ("train data -o m --preset deep", "rbm-paper"),
        ("train data -o m --set metrik=rbm", "metric"),
        ("train data -o m --set metric", "KEY=VALUE"),
        ("train data -o m --threads many", "whole number"),
        ("verify a", "two files"),
        ("verify a b --far 5", "percentage"),
        ("verify a b --json=1", "takes no value"),
        ("verify -m absent a b", "absent"),
        ("match a", "-g GALLERY is missing"),
        ("match -m m -g g a", "holds its own model"),
        ("match -g g --top 0 a", "1 or more"),
        ("match -g g --far 0.1 --closed-set a", "do not go together"),
        ("enroll -g g a.jpg", "--name"),
        ("remove -g g Ann Lee", "quotes"),
        ("remove -g absent Ann", "absent"),
        ("calibrate data", "-m MODEL"),
        ("embed -o out.npy", "at least one file"),
        ("eval lfw .", "holds no pictures"),
        ("info a b", "one file"),
    ],
)
def test_mistake_is_named(cli, tmp_path, words, message):
    result = cli(*words.split(), status=2, cwd=tmp_path)
    assert message in result.errors
    assert result.out == ""
    assert list(tmp_path.iterdir()) == []


def test_installed_command_runs_after_its_prefix_moved(build, run, tmp_path):
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", tmp_path / "stage")
    (installed,) = (tmp_path / "stage").glob("**/bin/facemetric")
    shutil.move(installed.parents[1], tmp_path / "moved")
    program = tmp_path / "moved" / "bin" / "facemetric"
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    assert run(program, "--version", env=environment).startswith("facemetric ")
    assert str(tmp_path / "moved") in run("ldd", program, env=environment)


def test_output_that_cannot_be_written_is_an_error(command, tmp_path):
    (tmp_path / "out").touch()
    with (tmp_path / "out").open("rb") as read_only:
        done = subprocess.run(
            [command, "options"], stdout=read_only, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 2
    assert b"standard output" in done.stderr
