"""What a person who reads Chinese or Russian sees of `init`, `status`, `doctor` and the night."""

import re
import shutil
import subprocess
import sys
import unicodedata

import pytest

from tests.support.paths import AGENT_HOMES

LOCALES = ["zh_CN.UTF-8", "ru_RU.UTF-8"]


def english_in(output):
    """Three English words in a row, outside commands and search hits."""
    lines = [line for line in output.splitlines() if not line.startswith("[L") and " search " not in line]
    return re.findall(r"\b[A-Za-z]+ [a-z]+ [a-z]+\b", re.sub(r"`[^`]*`", "", "\n".join(lines)))


@pytest.mark.parametrize("locale", LOCALES)
def test_no_english_is_left(home, cli, write, monkeypatch, locale):
    for agent in ("claude", "codex", "gemini", "hermes"):
        shutil.copytree(AGENT_HOMES / agent, home, dirs_exist_ok=True)
    monkeypatch.setenv("LANG", locale)
    runs = [cli("status", code=1), cli("init", "--yes")]
    write("notes/a.md", "Nginx needs a reload after each change.")
    write(".memory-tiered/config.yaml", "notes: [~/notes]\n")
    (home / ".claude" / "CLAUDE.md").unlink()
    runs += [cli("run"), cli("status"), cli("doctor", code=1), cli("schedule"), cli("uninstall", "--all")]
    assert [english_in(run.stdout + run.stderr) for run in runs] == [[]] * len(runs)
    assert "/hooks" in runs[1].stdout.splitlines()[-1]


def test_json_is_the_same_in_every_language(cli, world, write, monkeypatch):
    world.add("Deploy on Mondays only.")
    world.store.config.file.write_text("sealed: [nowhere]\n")
    cli("run")
    english = cli.json("status"), cli.json("doctor", code=1), cli.json("harvest", "--dry-run")
    monkeypatch.setenv("LANG", LOCALES[0])
    assert (cli.json("status"), cli.json("doctor", code=1), cli.json("harvest", "--dry-run")) == english
    # Last night ran in English, and its problem is still shown in Chinese.
    assert "没有匹配任何文件夹" in cli("status").stdout


def test_the_configured_language_beats_the_systems(cli, world, monkeypatch):
    world.store.config.file.write_text("language: ru\n")
    monkeypatch.setenv("LANG", LOCALES[0])
    assert "Прошлая ночь" in cli("status").stdout


def test_a_broken_config_is_explained_in_the_systems_language(cli, world, monkeypatch):
    world.store.config.file.write_text("vaul: ~/x\n")
    monkeypatch.setenv("LANG", LOCALES[0])
    assert "不认识设置项 'vaul'。是不是想写 'vault'？" in cli("doctor", code=1).stdout


def test_a_dry_run_of_init_speaks_the_language_given(cli):
    assert "做了什么" in cli("init", "--yes", "--dry-run", "--language", "zh").stdout


def test_with_no_history_the_vault_starts_in_the_language_of_init(cli, home, monkeypatch):
    monkeypatch.setenv("LANG", LOCALES[0])
    cli("init", "--yes")
    assert "## 原则" in next(home.rglob("Home.md")).read_text(encoding="utf-8")


def test_chinese_columns_line_up(cli, world, monkeypatch):
    world.add("Deploy on Mondays only.")
    monkeypatch.setenv("LANG", LOCALES[0])
    rows = [line.partition("完成")[0] for line in cli("distill").stdout.partition("做了什么\n")[2].splitlines()]
    assert len({sum(1 + (unicodedata.east_asian_width(each) == "W") for each in row) for row in rows}) == 1


def test_list_starts_without_reading_any_words(world):
    world.add("Deploy on Mondays only.")
    script = (
        "import sys; from memory_app.cli import cli; from memory_tiered.words import words_for;"
        "cli(['list'], standalone_mode=False); sys.exit(words_for.cache_info().currsize)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
