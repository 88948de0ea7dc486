"""The manual's commands run, print what it shows, and its links lead somewhere.

Every command in an `sh` block is run. A `shell` block holds those that need more than a clone has.

After a change to a command's help: SQLDECOMP_UPDATE_GOLDEN=1 pytest tests/test_docs.py
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.cli.main import COMMANDS
from tests.support import ROOT, SAMPLE, dbt

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE = re.compile(r"^```(python|sh\n(.+\n)*?sqldecomp )", re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


def assert_shown(expected, printed):
    """The lines occur in this order. `…` stands for some that were left out."""
    for part in expected.split("…\n"):
        assert part in printed
        printed = printed[printed.index(part) + len(part) :]


def run(command, cli):
    """Run one command of the manual, and return what it printed."""
    match shlex.split(command, comments=True):
        case ["sqldecomp", *arguments]:
            done = cli(*arguments)
            assert done.code == command.endswith("# exits with 1"), done.err
            return done.out
        case ["dbt", *arguments]:
            done = subprocess.run(
                [dbt.find_dbt(), *arguments], env=dbt.environment(), capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout
            return done.stdout
        case ["cat", path]:
            return text_of(Path(path))
        case ["cp", "-r", folder, copy]:
            shutil.copytree(folder, copy)
            return ""
    pytest.fail(f"this test can't run: {command}")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page != PAGES[0]))
        for page in PAGES
        if RUNNABLE.search(text_of(page))
    ],
)
def test_the_commands_run(page, cli, duckdb, monkeypatch):
    Path("examples").symlink_to(ROOT / "examples")
    duckdb.run("CREATE SCHEMA shop")
    sqldecomp.load(SAMPLE, duckdb.source, "shop.events")
    monkeypatch.setenv("DATABASE_URL", duckdb.source)
    monkeypatch.setenv("COLUMNS", "80")
    printed, names = "", {}
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            commands = re.split(r"\n| && ", code.replace("\\\n", "").strip())
            printed = "".join(run(command, cli) for command in commands)
        elif language == "text":
            assert_shown(code, printed)


def test_the_list_of_commands_is_their_help(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    page = ROOT / "docs" / "commands.md"
    opening = text_of(page).partition(f"\n## {next(iter(COMMANDS))}\n")[0]
    helps = (f"\n## {name}\n\n```text\n{cli(name, '--help').out}```\n" for name in COMMANDS)
    text = opening + "".join(helps)
    if os.environ.get("SQLDECOMP_UPDATE_GOLDEN"):
        page.write_text(text, encoding="utf-8")
    assert text_of(page) == text


def test_the_python_page_names_the_whole_api():
    text = text_of(ROOT / "docs" / "python.md")
    assert [name for name in sqldecomp.__all__ if f"`{name}" not in text] == []


def test_the_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = {}
    for page in PAGES:
        targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(page))
        linked[page] = {(page.parent / target).resolve() for target in targets}
        assert [path for path in linked[page] if not path.exists()] == []
    assert set(PAGES[1:]) <= linked[PAGES[0]]


def test_the_anchors_name_headings():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", text_of(page)))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", text_of(page))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []
