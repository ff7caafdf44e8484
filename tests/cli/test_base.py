"""Training with no options on whole photos: it builds on the default model, or keeps it."""

import shutil

import numpy as np
import pytest
from PIL import Image

QUICK = ["--set=degraded.copies=64", "--set=rbm.epochs=6"]


@pytest.fixture(autouse=True, scope="module")
def _has_builtin(needs):
    needs("builtin_model")


def with_noise(folder):
    """Half of the photos get a camera's noise in poor light."""
    random = np.random.default_rng(0)
    for path in sorted(folder.glob("*/*")):
        photo = np.asarray(Image.open(path))
        noisy = photo + random.normal(0, random.choice([0, 22]), photo.shape)
        Image.fromarray(np.clip(noisy, 0, 255).astype("uint8")).save(path)
    return folder


@pytest.fixture(scope="module")
def many(draw):
    return with_noise(draw("--people", 32, "--photos", 5, "--whole", "--seed", 3))


@pytest.fixture(scope="module")
def newcomers(draw):
    return with_noise(draw("--people", 30, "--photos", 5, "--whole", "--seed", 4))


@pytest.fixture(scope="module")
def few(draw):
    return draw("--people", 5, "--photos", 4, "--whole")


@pytest.fixture(scope="module")
def trained(cli, many):
    """The built-in model knows neither drawn faces nor such noise, so training gains."""
    path = many.parent / "trained.fmm"
    return path, cli("train", many, "-o", path, "--json", *QUICK)


def shares_named(cli, model, photos, folder):
    """Of the enrolled people's other photos, and of strangers, at the default rate."""
    people = sorted(photos.iterdir())
    for person in people[:10]:
        for photo in sorted(person.iterdir())[:2]:
            (folder / "enrolled" / person.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, folder / "enrolled" / person.name)
    cli("enroll", "-m", model, "-g", folder / "g.fmg", folder / "enrolled")
    own = [photo for person in people[:10] for photo in sorted(person.iterdir())[2:]]
    others = [photo for person in people[10:] for photo in person.iterdir()]
    found = cli("match", "-g", folder / "g.fmg", "--json", *own, *others).objects
    right = [each["label"] == path.parent.name for each, path in zip(found, own, strict=False)]
    wrong = [each["label"] is not None for each in found[len(own) :]]
    return sum(right) / len(right), sum(wrong) / len(wrong)


def test_a_gain_keeps_the_bases_reference_set_and_rates(cli, trained):
    base, (_, said) = cli("info", "-m", "builtin", "--json").last, trained
    facts = said.last
    assert (facts["input"], facts["base"]) == ("photo", base["fingerprint"])
    assert (facts["kept_base"], said.errors) == (False, "")
    assert facts["options"]["features"].endswith(",base")
    assert facts["reference_people"] == base["reference_people"]
    assert facts["finest_rate"] == base["finest_rate"]
    assert "and the base model" in cli("info", trained[0]).out


def test_new_people_are_named_as_often_and_strangers_no_more(cli, trained, newcomers, tmp_path):
    before = shares_named(cli, "builtin", newcomers, tmp_path / "before")
    after = shares_named(cli, trained[0], newcomers, tmp_path / "after")
    assert after[0] >= before[0] - 0.02
    assert after[1] <= max(before[1], 0.03)


def test_few_people_get_the_base_model_and_are_told(cli, few, tmp_path):
    said = cli("train", few, "-o", tmp_path / "m.fmm")
    assert "kept the base model" in said.out
    assert "base=none" in said.errors
    kept, base = (
        cli("info", "-m", each, "--json").last for each in (tmp_path / "m.fmm", "builtin")
    )
    assert (kept["fingerprint"], kept["finest_rate"]) == (base["fingerprint"], base["finest_rate"])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--set=base=none"], ("photo", "descriptors")),
        (["--preset=rbm-paper"], ("photo", "descriptors")),
        (["--set=baseline=off"], ("photo", "descriptors,base")),
        (["--set=input=crop"], ("crop", "descriptors")),
    ],
)
def test_explicit_settings_win(cli, few, tmp_path, flags, expected):
    facts = cli("train", few, "-o", tmp_path / "m.fmm", "--json", *QUICK, *flags).last
    assert (facts["input"], facts["front_ends"]) == expected
    cli("embed", "-m", tmp_path / "m.fmm", few, "-o", tmp_path / "t.npy")


def test_crops_stay_crops_and_their_model_refuses_a_whole_photo(cli, model, photos, tmp_path):
    assert cli("info", model, "--json").last["input"] == "crop"
    photo = next(photos.glob("*/*"))
    wall = Image.new("L", (1400, 1000), 90)
    wall.paste(Image.open(photo), (300, 200))
    wall.save(tmp_path / "far.png")
    for each in photo, tmp_path / "far.png":
        assert "is a whole photo" in cli("verify", "-m", model, each, each, status=2).errors


def test_eval_looks_too(cli, few):
    trained, base = (
        cli("eval", "identify", few, "--every=2", "--repeats=1", "--json", *flags).last["rank1"]
        for flags in ([], ["-m", "builtin"])
    )
    assert trained == base
    swept = cli("eval", "identify", few, "--repeats=1", "--sweep=rbm.beta=0,1").out
    assert swept.count("(the base model in 1 of 1)") == 2


def test_what_cannot_be_built_on_is_refused(cli, few, model, trained, tmp_path):
    train = ["train", few, "-o", tmp_path / "m.fmm"]
    for base in model, trained[0]:
        assert "cannot be built on" in cli(*train, f"--set=base={base}", status=2).errors
    assert "missing.fmm" in cli(*train, "--set=base=missing.fmm", status=2).errors
    assert not (tmp_path / "m.fmm").exists()


def test_the_fetched_model_is_the_base(cli, few, model, tmp_path, monkeypatch):
    (tmp_path / "facemetric").mkdir()
    (tmp_path / "facemetric" / "default.fmm").symlink_to(model)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    train = ["train", few, "-o", tmp_path / "m.fmm"]
    assert f"{model} cannot be built on" in cli(*train, status=2).errors
    assert cli(*train, "--set=base=builtin", "--json").last["kept_base"]


def test_a_model_is_private_if_its_base_holds_private_strangers(cli, root, many, tmp_path):
    base = root / "tests" / "abi" / "1.2" / "photo.fmm"
    own = tmp_path / "own.fmm"
    cli("train", many, "-o", own, f"--set=base={base}", "--set=baseline=off", *QUICK)
    assert own.stat().st_mode & 0o077 == 0
