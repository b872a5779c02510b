"""`help()` explains every public name, and each of its arguments, attributes and methods."""

import ast
import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import pso_ask_tell as pso
from pso_ask_tell import plot

ROOT = Path(__file__).parents[1]
PUBLIC = {name: getattr(plot, name) for name in plot.__all__} | {
    name: thing for name, thing in inspect.getmembers(pso, callable) if name[0] != "_"
}
ENTRY = re.compile(r"^ {4}([*\w, ]+): \S", re.MULTILINE)


def explained_in(doc):
    """The names that head an entry of a section such as `Args:`, or are quoted in the text."""
    return set(re.findall(r"\w+", " ".join(ENTRY.findall(doc) + re.findall(r"`(\w+)`", doc))))


def arguments_of(function):
    return set(inspect.signature(function).parameters) - {"self", "cls"}


def is_ours(thing):
    return thing.__module__.startswith(("pso_ask_tell", __name__))


def assigned_on_self(cls):
    return {
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(cls)))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }


def unexplained(thing):
    """What a host's base class defines is left to the host, and so is what is marked internal."""
    doc = inspect.cleandoc(thing.__doc__ or "")
    if not doc or doc.startswith(f"{thing.__name__}("):  # as a dataclass makes up
        return {"itself"}
    if not inspect.isclass(thing):
        return arguments_of(thing) - explained_in(doc)
    ours = list(filter(is_ours, thing.__mro__))
    hosts = {name for base in thing.__mro__ if base not in ours for name in vars(base)}
    named, missing = arguments_of(thing).union(*map(assigned_on_self, ours)), set()
    for name in {name for base in ours for name in vars(base) if name[0] != "_"} - hosts:
        member = getattr(thing, name)
        if inspect.isroutine(member) or isinstance(member, property):
            text = inspect.getdoc(member)
            if not text:
                missing.add(name)
            elif callable(member) and is_ours(member) and not text.startswith("Internal:"):
                missing |= {f"{name}({a})" for a in arguments_of(member) - explained_in(text)}
        else:
            named.add(name)
    return missing | {name for name in named if name[0] != "_"} - explained_in(doc)


@pytest.mark.parametrize("name", PUBLIC)
def test_everything_public_is_explained(name):
    assert unexplained(PUBLIC[name]) == set()


class Sloppy:
    """Takes a `size`, and a colour.

    Args:
        width, height: In metres.
    """

    def __init__(self, size, colour, width, height):
        self.area = width * height

    @property
    def weight(self):
        return self.area

    def paint(self, coats, brush):
        """Paint so many `coats`."""


def test_the_check_finds_what_is_left_out():
    assert unexplained(Sloppy) == {"colour", "area", "weight", "paint(brush)"}
    assert unexplained(lambda: None) == {"itself"}


def test_dir_and_the_package_s_help_name_the_lazy_names():
    lazy = set(dir(pso)) - set(pso.__all__) - {name for name in dir(pso) if name[0] == "_"}
    assert {"SymmetricPSOSampler", "PSOSearchCV", "SymmetricPSO", "plot"} <= lazy
    assert lazy <= explained_in(pso.__doc__)


def test_help_works_without_any_extra():
    program = """
import sys
sys.modules.update(dict.fromkeys(["optuna", "sklearn", "nevergrad", "matplotlib"]))
import pso_ask_tell
help(pso_ask_tell)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert "class Optimizer" in result.stdout, result.stderr


def test_the_build_takes_its_version_from_the_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    assert "version" in settings["project"]["dynamic"]
    source = (ROOT / settings["tool"]["hatch"]["version"]["path"]).read_text("utf-8")
    assert f'__version__ = "{pso.__version__}"' in source
