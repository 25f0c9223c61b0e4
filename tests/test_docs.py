"""The manual names what the product has, and links only to what exists."""

import re
from dataclasses import fields

import pytest
from click import Option
from click.testing import CliRunner

from memory_app.cli import cli
from memory_tiered.config import Config, ModelConfig
from tests.support.commands import every_command
from tests.support.paths import ROOT

READMES = ["README.md", "README.zh.md"]
MANUAL = sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_every_command_has_help():
    assert [name for name, command in every_command().items() if not command.help] == []


def test_the_list_of_commands_is_that_of_help(request):
    shown = CliRunner().invoke(cli, ["--help"], prog_name="memory-tiered", terminal_width=120).stdout
    page = text_of("docs/reference/commands.md")
    fresh = re.sub(r"(?s)(?<=```text\n)Usage: memory-tiered .*?(?=```)", lambda _: shown, page, count=1)
    if request.config.getoption("--pin"):
        (ROOT / "docs/reference/commands.md").write_text(page := fresh, encoding="utf-8")
    assert shown in page, "run `pytest tests/test_docs.py --pin`"


def test_every_flag_is_in_the_manual():
    options = (param for command in every_command().values() for param in command.params if isinstance(param, Option))
    flags = {option.opts[0] for option in options if not option.hidden}
    assert flags - set(re.findall(r"--[\w-]+", " ".join(map(text_of, MANUAL)))) == set()


def test_every_setting_is_in_the_manual():
    names = {field.name for section in (Config, ModelConfig) for field in fields(section)} - {
        "home",
        "db",
        "seal_stamp",
    }
    page = text_of("docs/reference/configuration.md")
    assert {name for name in names if not re.search(rf"[`.]{name}[`.]", page)} == set()


def test_both_readmes_list_every_page():
    for readme in READMES:
        assert [page for page in MANUAL if f"]({page})" not in text_of(readme)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", READMES + MANUAL)
def test_no_link_is_dead(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
