"""The rules of docs/architecture.md that a program can check."""

import graphlib
import re
from collections import defaultdict

import pytest


def module_of(name):
    """A source and its header are one module, as are a kernel's plain and vector versions."""
    return re.sub(r"(_vector)?\.(c|h|def)$", "", name)


@pytest.fixture(scope="module")
def sources(root):
    library = root / "lib"
    return {str(path.relative_to(library)): path.read_text() for path in library.rglob("*.[ch]")}


def test_no_circle_of_includes(sources):
    """graphlib raises an error that names any circle."""
    uses = defaultdict(set)
    for name, text in sources.items():
        included = {module_of(header) for header in re.findall(r'#include "(.+)"', text)}
        uses[module_of(name)] |= included - {module_of(name)}
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 100


def test_no_circle_of_calls(sources, build, run):
    homes, needs = {}, defaultdict(set)
    for name in sources:
        for compiled in (build / "lib").glob(f"libfacemetric.so*.p/{name.replace('/', '_')}.o"):
            for symbol, kind, *_ in map(str.split, run("nm", "-gP", compiled).splitlines()):
                if kind == "U":
                    needs[name].add(symbol)
                else:
                    homes[symbol] = name
    uses = {name: {homes[each] for each in used & homes.keys()} for name, used in needs.items()}
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 100


def test_only_the_storage_folder_knows_which_storage_there_is(sources):
    outside = {name: text for name, text in sources.items() if name.startswith("gallery/")}
    knowing = {
        name
        for name, text in outside.items()
        if re.search(r"fm_sql|_database|storage/database", text)
    }
    assert knowing
    assert all(name.startswith("gallery/storage/") for name in knowing)
