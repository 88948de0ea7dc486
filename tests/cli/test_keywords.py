"""Every option reaches its command's function, which mypy can't see through `with_keywords`."""

import inspect
from importlib import import_module
from typing import get_args, get_type_hints

import pytest
import typer

from sqldecomp.cli.main import COMMANDS, program
from tests.support import SAMPLE

# The function that a command calls, and the options that it deals with itself.
CALLS = {
    "scan": ("scanning.api.scan", ""),
    "split": ("splitting.api.split", "dry_run output"),
    "profile": ("splitting.profile.profile", ""),
    "cluster": ("clustering.api.cluster", "no_scale sql view schema prefix replace owner_rights"),
    "compare": ("comparing.api.compare", "output"),
    "sql": ("publish.views.api.sql", ""),
    "views": ("publish.views.api.views", ""),
    "dbt": ("publish.dbt.api.dbt", ""),
    "check": ("maintain.check.api.check", ""),
    "update": ("cli.commands.update.run_update", "where time output"),
    "edit": ("maintain.edit.api.edit", ""),
    "load": ("sources.load.load", ""),
}
# Some commands look at these before they call.
VALID = {"format": "csv", "delimiter": ";", "encoding": "utf-8", "decimal": ",", "dates": "dmy"}
VALID |= {"memory_limit": "1GB", "log_sql": "log"}


def keywords_of(function):
    parameters = inspect.signature(function).parameters.values()
    names = {p.name for p in parameters if p.kind is not p.VAR_KEYWORD}
    for rest in (p.name for p in parameters if p.kind is p.VAR_KEYWORD):
        [typed] = get_args(get_type_hints(function)[rest])
        names |= typed.__annotations__.keys()
    return names


def test_all_commands_that_pass_keywords_on_are_listed():
    commands = (getattr(import_module(f"sqldecomp.cli.commands.{n}"), n) for n in COMMANDS)
    assert {c.__name__ for c in commands if hasattr(c, "__wrapped__")} == CALLS.keys()


@pytest.mark.parametrize("name", CALLS)
def test_each_option_arrives_under_a_keyword_of_the_function(name, cli, monkeypatch):
    path, own = CALLS[name]
    module, _, function = f"sqldecomp.{path}".rpartition(".")
    known, given = keywords_of(getattr(import_module(module), function)), {}
    if name == "edit":  # It opens the tree first.
        cli("split", SAMPLE, "--include", "event_type", "-o", "tree.json").ok()

    def record(*_, **keywords):
        given.update(keywords)
        raise typer.Exit

    monkeypatch.setattr(f"{module}.{function}", record)
    words, passed = [], set()
    for p in typer.main.get_command(program(name)).commands[name].params:
        if p.param_type_name == "argument":
            words.append("tree.json" if p.name == "tree" else SAMPLE)
        elif p.name not in ("json", *own.split()):
            value = VALID.get(p.name, "a=2" if p.multiple else "2")
            words += [p.opts[0]] if p.is_flag else [p.opts[0], value]
            passed.add(p.name)
    cli(name, *words).ok()
    assert passed <= {keyword for keyword, value in given.items() if value} <= known
