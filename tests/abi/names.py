"""The names that a release promises: in Python, on the command line and among the options."""

import ast
import inspect
import re
import subprocess
from pathlib import Path

import facemetric


def transformer_names() -> list[str]:
    """They are read from the source, since scikit-learn may be absent."""
    module = ast.parse(Path(facemetric.__file__).with_name("sklearn.py").read_text())
    return [
        f"sklearn.{kind.name}.{method.name}:{parameter.arg}"
        for kind in module.body
        if isinstance(kind, ast.ClassDef) and not kind.name.startswith("_")
        for method in kind.body
        if isinstance(method, ast.FunctionDef) and method.name == "__init__"
        for parameter in method.args.args + method.args.kwonlyargs
    ]


def python_names() -> list[str]:
    """Each public name, attribute and parameter of the package, dotted."""
    names = transformer_names()
    for name in facemetric.__all__:
        value = getattr(facemetric, name)
        members = {name: value}
        if inspect.isclass(value) and not issubclass(value, BaseException):
            fields = getattr(value, "__annotations__", {})
            for member in {*dir(value), *fields} - set(dir(tuple)):
                if not member.startswith("_"):
                    members[f"{name}.{member}"] = getattr(value, member, None)
            members[f"{name}()"] = value.__init__
        for dotted, member in members.items():
            names.append(dotted)
            if inspect.isfunction(member) or inspect.ismethod(member):
                names += [f"{dotted}:{each}" for each in inspect.signature(member).parameters]
    return sorted(name for name in names if not name.endswith((":self", ":cls")))


def command_flags(command: Path) -> list[str]:
    def usage(*words: str) -> str:
        return subprocess.check_output([command, *words, "--help"], text=True)

    return [
        f"{name} {flag}"
        for name in re.findall(r"^  (\w+(?: \w+)?)  ", usage(), re.MULTILINE)
        for flag in sorted(set(re.findall(r"(?<= )--?[a-z][-a-z]*", usage(*name.split()))))
    ]


def option_rows() -> dict[str, list[str]]:
    options = facemetric.describe_options()
    return {key: [row.type, row.scope, row.range] for key, row in options.items()}
