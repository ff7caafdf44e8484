"""The publishers of `fetch`, on loopback. MobileFaceNet takes the place of SFace."""

import contextlib
import dataclasses
import hashlib
import http.server
import os
import threading
from unittest import mock

from facemetric import _sources

LIVENESS = "minifasnet-v2", "minifasnet-v1se"


def parquet_of(photos):
    """With the columns of FairFace's card on Hugging Face."""
    import pyarrow.parquet

    images = [{"bytes": photo.read_bytes(), "path": None} for photo in photos]
    table = pyarrow.table({"image": images, "age": [0] * len(images)})
    pyarrow.parquet.write_table(table, stream := pyarrow.BufferOutputStream())
    return stream.getvalue().to_pybytes()


def stand_ins(networks, photos):
    """The file that scales inside takes pixels from 0 to 255, as SFace does."""
    return {
        "yunet": (networks / "yunet_n_dynamic.onnx").read_bytes(),
        "sface": (networks / "mobilefacenet_scaled_inside.onnx").read_bytes(),
        "fairface": parquet_of(photos),
    } | {key: (networks / _sources.SOURCES[key].name).read_bytes() for key in LIVENESS}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        (key,) = (key for key, each in _sources.SOURCES.items() if self.path == f"/{each.path}")
        body, fault = self.server.files[key], self.server.faults.get(key)
        if fault == "refused":
            self.send_error(403)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut off": body[:1000], "altered": body[:-1] + b"?"}.get(fault, body))

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(files):
    """Points this process's fetch() at the files, by their keys in SOURCES, and pins the stand-ins.

    It gives a dict, in which a key can be set to "refused", "cut off" or "altered".
    """
    pins = {
        key: dataclasses.replace(
            _sources.SOURCES[key], sha256=hashlib.sha256(files[key]).hexdigest()
        )
        for key in files.keys() & {"sface", "fairface"}
    }
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults = files, {}
        address = f"http://127.0.0.1:{server.server_port}"
        hosts = dict.fromkeys(["HF_ENDPOINT", "FACEMETRIC_GITHUB_ENDPOINT"], address)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with (
            mock.patch.dict(os.environ, hosts, no_proxy="127.0.0.1"),
            mock.patch.dict(_sources.SOURCES, pins),
        ):
            try:
                yield server.faults
            finally:
                server.shutdown()
