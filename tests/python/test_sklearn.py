"""Runs sklearn_cases.py in an interpreter of its own, with a current scikit-learn."""

import os
import sys
from pathlib import Path

import pytest


def test_the_transformers(run, root, cache):
    packages = cache / "sklearn"
    if not (packages / "complete").exists():
        pytest.skip(f"no scikit-learn in {packages}; tests/run fetches it")
    environment = os.environ | {"PYTHONPATH": str(packages), "SCIPY_ARRAY_API": "1"}
    cases = Path(__file__).with_name("sklearn_cases.py")
    said = run(
        sys.executable, "-m", "pytest", "-q", "--noconftest", cases, cwd=root, env=environment
    )
    assert "skipped" not in said
