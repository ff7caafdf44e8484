"""What the library declares of ONNX Runtime, and how it treats its host."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import facemetric as fm
from onnx_files import helper, onnx, recogniser, save

CHECK = """
#include <onnxruntime_c_api.h>
#include <stddef.h>
#include "network/runtime.h"
#define ENTRY(position, result, name, parameters) \\
    _Static_assert(offsetof(OrtApi, name) == position * sizeof(void *), #name); \\
    _Static_assert(_Generic(((OrtApi *)0)->name, result(*) parameters: 1, default: 0), #name);
#include "network/runtime.def"
_Static_assert(offsetof(OrtApiBase, GetApi) == offsetof(fm_ort_api_base, GetApi), "");
_Static_assert(FM_ORT_API_VERSION <= ORT_API_VERSION, "");
_Static_assert(FM_ORT_LOG_FATAL == (int)ORT_LOGGING_LEVEL_FATAL, "");
_Static_assert(FM_ORT_FLOAT == (int)ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, "");
_Static_assert(FM_ORT_DEVICE_ALLOCATOR == (int)OrtDeviceAllocator, "");
_Static_assert(FM_ORT_DEFAULT_MEMORY == (int)OrtMemTypeDefault, "");
"""

HOST = """
import os, sys
import numpy as np
import facemetric

def threads():
    return len(os.listdir("/proc/self/task"))

before = threads()
model = facemetric.Model.from_network(sys.argv[1], network_family="arcface", input="crop")
crop = np.add.outer(range(112), range(112)).astype("uint8")
template = model.embed(crop)
assert threads() == before
assert "onnxruntime" not in sys.modules
if os.fork() == 0:
    os._exit(not np.array_equal(model.embed(crop), template))
assert os.wait()[1] == 0
assert (model.embed_batch([crop] * 16, threads=4) == template).all()
"""


def test_the_declarations_match_the_real_header(root, run, cache):
    headers = list(cache.glob("onnxruntime/include/**/onnxruntime_c_api.h"))
    if not headers:
        pytest.skip("no header of ONNX Runtime; .ci/run fetches it from conda-forge")
    folders = [f"-I{each}" for each in (headers[0].parent, root / "lib", root / "include")]
    compile_only = ["cc", "-std=c11", "-fsyntax-only", *folders, "-xc", "-"]
    run(*compile_only, input=CHECK)
    run(*compile_only, input=CHECK.replace("position *", "(position + 1) *"), status=1)


def test_pythons_package_serves_without_threads_output_or_files(onnxruntime, run, tmp_path):
    hidden = "FACEMETRIC_ONNXRUNTIME", "ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    environment["PYTHONPATH"] += os.pathsep + str(Path(onnxruntime.__file__).parents[1])
    environment["HOME"] = environment["TMPDIR"] = str(home := tmp_path / "home")
    home.mkdir()
    host = [sys.executable, "-c", HOST, recogniser(tmp_path / "net.onnx")]
    assert run("sh", "-c", '"$@" 2>&1', "-", *host, env=environment) == ""
    assert list(home.iterdir()) == []


def test_a_distributions_versioned_name_is_found(onnxruntime, command, run, tmp_path):
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    (tmp_path / "libonnxruntime.so.1.21").symlink_to(environment.pop("FACEMETRIC_ONNXRUNTIME"))
    network, model = recogniser(tmp_path / "net.onnx"), tmp_path / "net.fmm"
    run(command, "import", network, "--set=input=crop", "-o", model, env=environment)
    assert model.exists()


@pytest.mark.parametrize("slopes", [(3, 1, 1), (1, 3, 1, 1), (1,), (3, 16, 16)])
def test_a_rewritten_network_is_the_same_function(onnxruntime, tmp_path, slopes):
    """The first two shapes are rewritten, and the weights are listed as inputs too."""
    random = np.random.default_rng(0)
    nodes = [
        helper.make_node("PRelu", ["x", "slopes"], ["bent"]),
        helper.make_node("Flatten", ["bent"], ["y"]),
    ]
    weights = {"slopes": random.uniform(-2, 2, slopes).astype("float32")}
    network = onnx.load(
        path := save(tmp_path / "prelu.onnx", nodes, [1, 3, 16, 16], ["y"], weights)
    )
    network.graph.input.append(
        helper.make_tensor_value_info("slopes", onnx.TensorProto.FLOAT, slopes)
    )
    onnx.save(network, path)
    crop = random.integers(0, 256, (16, 16, 3), np.uint8)
    model = fm.Model.from_network(
        path, network_family="arcface", input="crop", network_normalize=False
    )
    pixels = (crop.transpose(2, 0, 1)[None] - 127.5) / 127.5
    expected = np.where(pixels < 0, weights["slopes"] * pixels, pixels)
    np.testing.assert_allclose(model.embed(crop), expected.ravel(), atol=1e-5)
