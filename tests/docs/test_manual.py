import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

import reviewer
from reviewer.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    lines = "\n".join(blocks(text, "sh")).replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in re.findall(r"(?:^|[ /])reviewer (.*)", lines, re.MULTILINE)]


@pytest.fixture
def checkout(run, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")


def test_the_tutorial_runs(run, checkout, tmp_path):
    for arguments in commands(read("tutorial.md")):
        run(*arguments)
    assert {"clean/report.html", "splits/test.jsonl", "leaks/hits.jsonl"} < {
        path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")
    }


@pytest.mark.parametrize("example", blocks(read("api.md"), "python"), ids=lambda _: "api")
def test_the_api_examples_run(checkout, example):
    exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_parse_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for arguments in commands(text):
        command = main
        while isinstance(command, click.Group):
            command = command.commands[arguments.pop(0)]
        command.make_context("reviewer", arguments)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_every_command_and_public_name_is_in_the_reference():
    assert [name for name in main.commands if f"`reviewer {name}" not in read("commands.md")] == []
    assert [name for name in reviewer.__all__ if name not in read("api.md")] == []
