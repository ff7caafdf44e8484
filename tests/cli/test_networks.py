"""Pretrained networks, on small ones that are generated here."""

import numpy as np
import pytest
from PIL import Image

import onnx_files
from onnx_files import POINTS, detector, onnx, recogniser, unary

pytestmark = pytest.mark.usefixtures("onnxruntime")

OWN = ["network.channels=bgr", "network.mean=100,110,120", "network.scale=0.01,0.02,0.03"]
OWN += ["network.normalize=false"]
ARCFACE_POINTS = "38.2946,51.6963,73.5318,51.5014,56.0252,71.7366,41.5493,92.3655,70.7299,92.2041"
TWO = "file,right_eye_x,right_eye_y,left_eye_x,left_eye_y"
FIVE = f"{TWO},nose_tip_x,nose_tip_y,mouth_right_x,mouth_right_y,mouth_left_x,mouth_left_y"


def settings(*each):
    return [f"--set={setting}" for setting in each]


def blobs(width, height, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 9, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.BICUBIC)


def template(cli, model, picture, *flags):
    output = model.with_suffix(".npy")
    cli("embed", "-m", model, "-o", output, picture, *flags)
    return np.load(output)[0]


@pytest.mark.parametrize(
    ("shape", "flags", "prepare", "unit"),
    [
        ({"length": 128}, ["--family=sface"], lambda x: x, True),
        ({"length": 512}, ["--family=arcface"], lambda x: (x - 127.5) / 127.5, True),
        ({"width": 150, "height": 150}, ["--family=dlib"], lambda x: x, False),
        ({"width": 96, "last": True}, ["--family=arcface"], lambda x: x / 127.5 - 1, True),
        (
            {"width": 64, "height": 80, "fixed": False},
            settings("network.size=64x80", *OWN),
            lambda x: (x[..., ::-1] - [100, 110, 120]) * [0.01, 0.02, 0.03],
            False,
        ),
        ({"channels": 1}, ["--family=sface"], None, True),
    ],
)
def test_a_crop_gives_the_runtimes_own_values(
    cli, onnxruntime, tmp_path, shape, flags, prepare, unit
):
    network, model = recogniser(tmp_path / "net.onnx", **shape), tmp_path / "net.fmm"
    crop = blobs(shape.get("width", 112), shape.get("height", 112))
    crop.save(tmp_path / "crop.png")
    said = cli("import", network, "-o", model, "--set=input=crop", *flags)
    assert "by its shapes" not in said.errors

    pixels = (
        prepare(np.asarray(crop, float)) if prepare else np.asarray(crop.convert("L"))[..., None]
    )
    pixels = pixels if shape.get("last") else pixels.transpose(2, 0, 1)
    session = onnxruntime.InferenceSession(network.read_bytes())
    expected = session.run(None, {"x": pixels[None].astype("float32")})[0][0]
    expected /= np.linalg.norm(expected) if unit else 1
    network.unlink()
    np.testing.assert_allclose(template(cli, model, tmp_path / "crop.png"), expected, 1e-5, 1e-4)


def test_five_marks_bring_a_face_to_the_networks_points(cli, tmp_path):
    network, crop = recogniser(tmp_path / "net.onnx"), blobs(112, 112)
    cli("import", network, "-o", tmp_path / "crop.fmm", "--family=arcface", "--set=input=crop")
    cli("import", network, "-o", tmp_path / "photo.fmm", "--family=arcface")
    crop.save(tmp_path / "crop.png")
    photo = Image.new("RGB", (300, 200))
    photo.paste(crop.transpose(Image.ROTATE_90), (70, 30))
    photo.save(tmp_path / "photo.png")
    x, y = np.array(ARCFACE_POINTS.split(","), float).reshape(5, 2).T
    marks = np.column_stack([70 + y, 30 + 112 - x]).ravel()
    (tmp_path / "marks.csv").write_text(f"{FIVE}\nphoto.png,{','.join(map(str, marks))}\n")
    marked = tmp_path / "photo.png", "--landmarks", tmp_path / "marks.csv"
    expected = template(cli, tmp_path / "crop.fmm", tmp_path / "crop.png")
    np.testing.assert_allclose(template(cli, tmp_path / "photo.fmm", *marked), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("shape", "family"),
    [
        ({"length": 128}, "arcface"),
        ({}, "arcface"),
        ({"length": 128, "width": 150, "height": 150}, "dlib"),
    ],
)
def test_a_guessed_family_gives_a_warning(cli, tmp_path, shape, family):
    said = cli("import", recogniser(tmp_path / "net.onnx", **shape), "-o", tmp_path / "net.fmm")
    assert f"of the family {family}" in said.errors
    assert "has not been measured" in said.errors


@pytest.mark.parametrize("side", [None, 320])
def test_the_finder_sees_each_face_once_across_its_tiles(cli, tmp_path, side):
    model, finder = tmp_path / "net.fmm", detector(tmp_path / "finder.onnx", side)
    cli("import", recogniser(tmp_path / "net.onnx"), "--finder", finder, "-o", model)
    corners = [(x, y) for x in range(56, 1900, 136) for y in (64, 304, 1000)]
    pixels = np.asarray(blobs(2000, 1100).convert("L").convert("RGB")).copy()
    for x, y in corners:
        pixels[y : y + 8, x : x + 8] = 255, 0, 0
    Image.fromarray(pixels).save(tmp_path / "crowd.ppm")
    search = "detect", "-m", model, tmp_path / "crowd.ppm", "--json", "--set=detect.min_size=12"
    faces = cli(*search).last["faces"]
    noses = sorted(np.round(face["landmarks"]["nose_tip"]).tolist() for face in faces)
    np.testing.assert_allclose(noses, np.add(corners, 4), atol=0.01)
    marks = faces[0]["landmarks"]
    np.testing.assert_allclose(
        np.subtract(marks["mouth_left"], marks["nose_tip"]), POINTS[4], atol=0.02
    )
    assert cli(*search, "--set=detect.threshold=20").last["faces"] == []
    assert cli(*search, "--set=image.color=false").last["faces"] == []


def test_the_finder_refines_two_marks_and_leaves_five(cli, tmp_path):
    model, finder = tmp_path / "net.fmm", detector(tmp_path / "finder.onnx")
    cli("import", recogniser(tmp_path / "net.onnx"), "--finder", finder, "-o", model)
    photo = blobs(240, 240).convert("L").convert("RGB")
    photo.paste((255, 0, 0), (112, 112, 120, 120))
    photo.save(tmp_path / "photo.png")
    (tmp_path / "marks.csv").write_text(f"{TWO}\nphoto.png,90,85,130,85\n")
    marked = template(cli, model, tmp_path / "photo.png", "--landmarks", tmp_path / "marks.csv")
    (tmp_path / "marks.csv").write_text(f"{FIVE}\nphoto.png,90,85,130,85,110,110,93,132,127,132\n")
    exact = template(cli, model, tmp_path / "photo.png", "--landmarks", tmp_path / "marks.csv")
    found = template(cli, model, tmp_path / "photo.png")
    assert np.linalg.norm(marked - found) < np.linalg.norm(exact - found)


def with_external_data(path):
    model = onnx.load(str(recogniser(path)))
    onnx.save(model, str(path), save_as_external_data=True, location="weights.bin")


def with_unknown_operator(path):
    unary(path, "NoSuchOperator", [1, 3, 112, 112])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_bytes(b""), "empty"),
        (
            lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
            "not an ONNX",
        ),
        (lambda path: path.write_bytes(recogniser(path).read_bytes()[:5000]), "cut off"),
        (with_external_data, "external data"),
        (with_unknown_operator, "damaged, or needs a newer runtime"),
        (detector, "give it as the finder"),
        (lambda path: unary(path, "Relu", [1, 3, 112, 112]), "not one vector"),
        (lambda path: unary(path, "Relu", [1, 128]), "has 2 dimensions"),
        (lambda path: unary(path, "Flatten", [4, 3, 112, 112]), "4 x 3 x 112 x 112"),
        (lambda path: unary(path, "Flatten", [1, 5, 112, 112]), "1 x 5 x 112 x 112"),
        (lambda path: unary(path, "Flatten", [1, 3, 9, 9], onnx_files.TensorProto.UINT8), "floats"),
    ],
)
def test_a_bad_network_gets_a_clear_error(cli, tmp_path, make, words):
    make(tmp_path / "net.onnx")
    said = cli("import", "net.onnx", "-o", "net.fmm", status=2, cwd=tmp_path)
    assert words in said.errors
    assert said.errors.startswith("facemetric: ")
    assert said.errors.count("\n") == 1
    assert "net.onnx" in said.errors
    assert not (tmp_path / "net.fmm").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--finder=net.onnx"], "not YuNet"),
        (["--finder=none.onnx"], "none.onnx"),
        (["--set=network.size=96"], "takes 112 x 112 pixels"),
        (["--set=network.mean=1,2"], "give 1 or 3"),
        (["--set=network.scale=127.5"], "network.scale"),
        (["--set=network.points=1,2,3,4"], "no upright face"),
        (["--set=network.points=74,52,38,52,56,72,71,92,42,92"], "no upright face"),
    ],
)
def test_a_bad_setting_gets_a_clear_error(cli, tmp_path, flags, words):
    recogniser(tmp_path / "net.onnx")
    assert words in cli("import", "net.onnx", "-o", "x.fmm", *flags, status=2, cwd=tmp_path).errors


def test_the_network_is_never_written_over(cli, tmp_path):
    network = recogniser(tmp_path / "net.onnx")
    assert "write over" in cli("import", network, "-o", network, status=2).errors


@pytest.fixture(scope="module")
def imported(cli, onnxruntime, faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    flags = settings("input=crop", "degraded.copies=64")
    network = recogniser(folder / "net.onnx")
    facts = cli(
        "import", network, faces, "-o", folder / "net.fmm", "--family=arcface", "--json", *flags
    )
    warning, advice = facts.errors.splitlines()  # The network's weights are random.
    assert "--reference FOLDER" in advice
    assert "of the pairs of one person are accepted" in warning
    assert facts.last["calibrated"]
    assert facts.last["knows_degradation"]
    assert facts.last["front_ends"] == "network"
    return folder / "net.fmm"


def test_a_gallery_needs_the_runtime_only_for_pictures(
    cli, imported, strangers, tmp_path, monkeypatch
):
    gallery, photo = tmp_path / "people.fmg", strangers / "person03" / "01.pgm"
    cli("enroll", "-m", imported, "-g", gallery, strangers)
    answer = cli("match", "-g", gallery, photo, "--far=5%", "--json").last
    assert (answer["label"], "gallery" in answer["basis"]) == ("person03", True)

    for runtime, words in (tmp_path / "none.so", "cannot load"), ("libm.so.6", "not ONNX Runtime"):
        monkeypatch.setenv("FACEMETRIC_ONNXRUNTIME", str(runtime))
        assert "person03" in cli("info", gallery).out
        errors = cli("match", "-g", gallery, strangers, status=2).errors
        assert errors.count(words) == 1
        assert "FACEMETRIC_ONNXRUNTIME" in errors


def area_under_roc(cli, model, data):
    return cli("eval", "verify", "-m", model, data, "--json").last["auc"]


@pytest.mark.parametrize("features", ["network", "lbp@face", "network,lbp@face"])
def test_training_improves_a_poor_network(
    cli, small, imported, faces, strangers, tmp_path, features
):
    model = tmp_path / "trained.fmm"
    flags = [*small, *settings(f"features={features}", "input=crop", "degraded.copies=16")]
    facts = cli("train", faces, "--network", imported, "-o", model, "--json", *flags).last
    assert facts["network"].startswith("112x112 rgb")
    assert str(imported) not in model.read_bytes().decode("latin-1")
    assert area_under_roc(cli, model, strangers) > area_under_roc(cli, imported, strangers)


def test_with_nobody_held_back_the_network_stays(cli, imported, draw, tmp_path):
    few, model = draw("--people", 3, "--photos", 2), tmp_path / "trained.fmm"
    said = cli("train", few, "--network", imported, "-o", model, "--set=input=crop", "--json")
    assert "keeps the network's templates" in said.errors
    assert (said.last["stages"], said.last["front_ends"]) == ("64 > keep 64", "network")


def test_a_networks_finder_serves_descriptors(cli, small, tmp_path):
    for person in range(8):
        (tmp_path / "faces" / f"p{person}").mkdir(parents=True)
        for photo in range(3):
            picture = Image.blend(blobs(200, 200, person), blobs(200, 200, 9 + photo), 0.1)
            picture = picture.convert("L").convert("RGB")
            picture.paste((255, 0, 0), (96, 96, 104, 104))
            picture.save(tmp_path / "faces" / f"p{person}" / f"{photo}.png")
    flags = [*small, "--finder", detector(tmp_path / "finder.onnx"), "--set=degraded.copies=8"]
    facts = cli("train", tmp_path / "faces", "-o", tmp_path / "m.fmm", "--json", *flags).last
    assert (facts["input"], facts["finder"], facts["samples"]) == ("photo", "yunet", 24)
    assert facts["front_ends"] == "descriptors"


def test_a_finder_file_is_taken_whole_or_refused(cli, root, tmp_path):
    network, finder = recogniser(tmp_path / "net.onnx"), root / "data" / "finder.fmf"
    model = tmp_path / "net.fmm"
    cli("import", network, "--finder", finder, "-o", model)
    assert cli("info", model, "--json").last["finder"] == "cascade"
    assert finder.read_bytes() in model.read_bytes()
    (tmp_path / "cut.fmf").write_bytes(finder.read_bytes()[:-100])
    said = cli("import", network, "--finder", tmp_path / "cut.fmf", "-o", model, status=2)
    assert "cut.fmf" in said.errors
