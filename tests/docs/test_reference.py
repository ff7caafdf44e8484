"""The reference pages build, cover the API, and link to files that exist."""

import re

import facemetric


def test_doxygen_documents_every_function_without_a_warning(root, run, tmp_path):
    settings = (root / "Doxyfile").read_text() + f'OUTPUT_DIRECTORY = "{tmp_path}"\n'
    run("doxygen", "-", input=settings, cwd=root)
    pages = "".join(page.read_text() for page in (tmp_path / "api").glob("*_8h.html"))
    for function in re.findall(r"(fm_\w+);", (root / "lib" / "facemetric.map").read_text()):
        assert f"{function}()" in pages


def test_the_python_page_names_every_exception_and_function(root):
    text = (root / "docs" / "python.md").read_text()
    names = [name for name in facemetric.__all__ if name.endswith("Error") or name.islower()]
    assert [name for name in names if f"{name}`" not in text] == []


def test_links_between_pages_lead_somewhere(root):
    broken = [
        f"{page.name}: {target}"
        for page in [root / "README.md", *(root / "docs").glob("*.md")]
        for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
