from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.config import load_config
from memory_tiered.errors import ConfigError

SAMPLE = """\
vault: ~/Заметки/Memory
sealed: ["~/clients/*"]
exclude: ~/private/*
schedule: {harvest: 3:30}
sources:
  - {agent: hermes, path: server/state.db}
model:
  backend: command
  command: [ask, --fast]
  max_calls_per_night: 5
"""


def config_from(home, data):
    (home / "config.yaml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_config(home)


def test_settings_are_read(home):
    config = config_from(home, SAMPLE)
    assert config.vault == home / "Заметки/Memory"
    assert (config.sealed, config.exclude) == (("~/clients/*",), ("~/private/*",))
    assert (config.schedule["harvest"], config.schedule["distill"]) == ("03:30", "04:00")
    assert config.sources[0].path == home / "server/state.db"
    assert (config.model.command, config.model.max_calls_per_night) == (("ask", "--fast"), 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_saved_on_windows_reads_the_same(home, encoding):
    assert config_from(home, SAMPLE.replace("\n", "\r\n").encode(encoding)) == config_from(home, SAMPLE)


def test_a_no_break_space_from_a_web_page_is_a_space(home):
    assert config_from(home, "language:\u00a0ru\n").language == "ru"


@pytest.mark.parametrize("text", ["", "# nothing\n", "vault:\nmodel:\n", "vault: ~\nsealed: null\n"])
def test_empty_settings_are_the_defaults(home, text):
    assert config_from(home, text) == config_from(home, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seald: [a]", "Did you mean 'sealed'?"),
        ("model: {bakend: claude}", "unknown key 'model.bakend'"),
        ("model: {backend: clade}", "Did you mean 'claude'?"),
        ("model: {backend: openai}", "needs 'model.base_url'"),
        ("model: {max_calls_per_night: lots}", "whole number"),
        ("sealed: [a]\nsealed: [b]", "line 2 sets 'sealed' again"),
        ("model:\n\tbackend: none", "line 2 is not valid YAML"),
        ("include: [*]", "line 1 is not valid YAML"),
        ("vault:/notes", "a space after each colon"),
        ("schedule: {sync: 25:00}", "24-hour time"),
        ("sources: [{agent: codex}]", "needs an agent and a path"),
        ("sealed: [“~/clients/*”]", "curly quotes"),
        ("vault: Заметки".encode("cp1251"), "not UTF-8"),
    ],
)
def test_a_fault_is_named(home, text, message):
    with pytest.raises(ConfigError) as caught:
        config_from(home, text)
    assert message in str(caught.value)


@given(st.lists(st.sampled_from([*SAMPLE.replace("\n", " \n ").split(" "), "[", "{", "&a ", "*a", "\0", "? ", "- "])))
def test_any_file_is_read_or_refused(home, pieces):
    with suppress(ConfigError):
        assert config_from(home, " ".join(pieces)).home == home


def test_a_typo_stops_the_command_with_one_line_and_writes_nothing(home, cli):
    folder = home / ".memory-tiered"
    folder.mkdir()
    (folder / "config.yaml").write_text("exlude: [x]\n")
    assert cli("run", code=1).stderr.count("\n") == 1
    assert [file.name for file in folder.iterdir()] == ["config.yaml"]
