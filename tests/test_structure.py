"""What docs/architecture.md says of the code's structure, beyond the imports."""

import ast
import importlib
import pkgutil

from sqlglot import exp

import sqldecomp
from tests.support import ROOT

PACKAGE = ROOT / "sqldecomp"
SOURCES = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*.py")}


def test_only_the_model_and_the_predicates_look_inside_a_condition():
    knowing = {
        name.as_posix()
        for name, path in SOURCES.items()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("only", "without", "at_most")
    }
    assert {name for name in knowing if not name.startswith("model/")} == {"sqlgen/predicates.py"}


def test_no_node_gets_an_argument_that_sqlglot_would_drop():
    dropped = [
        (name.as_posix(), node.func.attr, keyword.arg)
        for name, path in SOURCES.items()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(getattr(node.func, "value", 0), "id", 0) == "exp"
        if (taken := getattr(getattr(exp, node.func.attr), "arg_types", None)) is not None
        for keyword in node.keywords
        if keyword.arg and keyword.arg not in taken
    ]
    assert dropped == []


def test_no_module_hides_a_public_name():
    for module in pkgutil.iter_modules(sqldecomp.__path__):
        importlib.import_module(f"sqldecomp.{module.name}")
    assert all(callable(getattr(sqldecomp, name)) for name in sqldecomp.__all__)
