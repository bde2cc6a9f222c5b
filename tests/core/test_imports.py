"""The core's modules import each other one way."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import indecision_core as ic

CORE = Path(ic.__file__).parent
MODULES = {".".join(path.relative_to(CORE.parent).with_suffix("").parts): path for path in CORE.rglob("*.py")}


def imported_by(module):
    """Imports inside functions count too, and so do those made only for type checking."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names |= {origin, *(f"{origin}.{alias.name}" for alias in node.names)}
    return {name for name in names | {f"{name}.__init__" for name in names} if name in MODULES}


def test_there_is_no_import_cycle():
    order = list(TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order())
    assert order.index("indecision_core.ladder") < order.index("indecision_core.solvers.limits")


def test_rules_promises_sources_and_solvers_each_use_only_those_before_them():
    layers = ["rules", "promises", "sources", "solvers"]
    for module in MODULES:
        if (own := module.split(".")[1]) in layers:
            used = {name.split(".")[1] for name in imported_by(module)}
            assert not used & set(layers[layers.index(own) + 1 :]), module
