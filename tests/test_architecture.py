"""Imports point one way: file or parameters → source → operating point → figure or sentence → page."""

import ast
import inspect
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import indecision_core as ic

ROOT = Path(__file__).parents[1]
# A folder of the app may import only from those before it.
ORDER = ["tables", "study", "present", "exports", "cli", "web", "__main__"]


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def sources(folder):
    paths = [path for path in (ROOT / folder).rglob("*.py") if path != ROOT / "indecision_app" / "__init__.py"]
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(ROOT)))


@sources("indecision_core")
def test_the_core_needs_only_numpy_and_scipy(path):
    assert {name[0] for name in imports(path)} - sys.stdlib_module_names <= {"numpy", "scipy", "indecision_core"}


@sources("indecision_app")
def test_the_app_imports_one_way(path):
    own = path.relative_to(ROOT).parts[1].removesuffix(".py")
    used = {name[1] for name in imports(path) if name[0] == "indecision_app"}
    assert "indecision" not in {name[0] for name in imports(path)}
    assert used <= set(ORDER[: ORDER.index(own) + 1])
    assert own == "web" or "streamlit" not in {name[0] for name in imports(path)}


@pytest.mark.parametrize("name", [name for name, value in vars(ic).items() if inspect.isfunction(value)])
def test_public_functions_say_what_they_take_and_give(name):
    text = getattr(ic, name).__doc__
    assert all(part in text for part in ("Parameters", "Returns", ">>>"))
    assert all(parameter in text for parameter in inspect.signature(getattr(ic, name)).parameters)


@pytest.mark.parametrize(
    ("statement", "unneeded"),
    [
        ("import indecision", {"numpy", "pandas"}),
        ("import indecision_app.cli", {"numpy"}),
        ("import indecision_app.cli.commands", {"pandas", "plotly", "scipy.stats", "scipy.optimize", "sqlglot"}),
    ],
)
def test_slow_libraries_load_only_when_they_are_used(statement, unneeded):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=ROOT)
    assert not unneeded & set(loaded.stdout.split())
