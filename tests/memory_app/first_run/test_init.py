import json
import shutil

import pytest

from memory_app import config_writing
from memory_tiered.config import load_config
from memory_tiered.errors import ConfigError
from tests.support.paths import AGENT_HOMES


@pytest.fixture
def hermes(home):
    shutil.copytree(AGENT_HOMES / "hermes", home, dirs_exist_ok=True)


def test_the_defaults_set_everything_up_and_choose_no_model(home, hermes, cli):
    shown = cli("init", "--yes").stdout
    assert load_config().model.backend == "none"
    assert "memory_query search" in shown
    assert "\n[L2-" in shown
    assert "imported" in {entry["origin"] for entry in cli.json("list")}
    assert "memory-tiered" in (home / ".hermes" / "config.yaml").read_text()
    before = cli.json("list")
    cli("init", "--yes")
    assert cli.json("list") == before


def test_the_person_seals_and_excludes_before_anything_is_stored(home, cli):
    folder = home / ".claude" / "projects" / "p"
    folder.mkdir(parents=True)
    for name in ("acme", "diary", "shop"):
        (home / name / ".git").mkdir(parents=True)
        record = {"type": "user", "uuid": name, "sessionId": name, "cwd": str(home / name)}
        record |= {"timestamp": "2026-03-02T10:00:00Z", "message": {"content": f"Always lint {name}ish code."}}
        (folder / f"{name}.jsonl").write_text(json.dumps(record) + "\n")
    (home / "Notes").mkdir()
    (home / ".config" / "obsidian").mkdir(parents=True)
    (home / ".config/obsidian/obsidian.json").write_text(json.dumps({"vaults": {"a": {"path": str(home / "Notes")}}}))
    answers = [
        "9",
        "1",
        "2",
        "2",
        "2",
        "maybe",
        "n",
    ]  # a wrong number; seal, exclude, vault, model; a wrong word; connect
    cli("init", input="\n".join(answers) + "\n")
    config = load_config()
    assert (config.sealed, config.exclude, config.vault) == (("~/acme",), ("~/diary",), home / "Notes" / "Memory")
    assert {entry["project"] for entry in cli.json("list")} == {"shop"}
    assert b"diaryish" not in config.db.read_bytes()
    assert (config.vault / "Home.md").exists()
    assert not (home / ".claude" / "settings.json").exists()


def test_a_dry_run_or_an_unanswered_question_writes_nothing(home, hermes, cli):
    before = set(home.rglob("*"))
    cli("init", "--yes", "--dry-run")
    cli("init", code=1)
    assert set(home.rglob("*")) == before


@pytest.mark.parametrize(("locale", "word"), [("zh_CN.UTF-8", "第一次整理"), ("ru_RU.UTF-8", "Первая ночь")])
def test_it_speaks_the_systems_language(cli, monkeypatch, locale, word):
    monkeypatch.setenv("LANG", locale)
    assert word in cli("init", "--yes").stdout


def test_a_setting_is_changed_and_the_rest_of_the_file_stays(home):
    (home / "config.yaml").write_text("# mine\nsealed:\n  # a client\n  - acme\n\n# keep\nlanguage: ru  # why")
    config = config_writing.update(load_config(home), {"sealed": ["acme", "zenith"], "exclude": ["diary"]})
    assert config == load_config(home)
    assert config.file.read_text() == (
        '# mine\n  # a client\nsealed: ["acme", "zenith"]\n\n# keep\nlanguage: ru  # why\nexclude: ["diary"]\n'
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# vault: ~/Notes\n\n# more\n", '# vault: ~/Notes\nvault: "new"\n\n# more\n'),
        ("vault:\xa0old  # why\n", 'vault: "new"  # why\n'),
        ("vault: >\n  old\nlanguage: ru\n", 'vault: "new"\nlanguage: ru\n'),
    ],
)
def test_a_setting_takes_the_place_that_the_file_has_for_it(home, before, after):
    (home / "config.yaml").write_text(before, encoding="utf-8")
    assert config_writing.update(load_config(home), {"vault": "new"}).file.read_text() == after


def test_a_file_that_cannot_be_edited_is_left_alone(home):
    (home / "config.yaml").write_text("{language: ru}")
    with pytest.raises(ConfigError, match="Add this yourself"):
        config_writing.update(load_config(home), {"sealed": ["acme"]})
    assert (home / "config.yaml").read_text() == "{language: ru}"


def test_with_nobody_to_answer_it_names_the_flag_and_stores_nothing(home, hermes, cli):
    done = cli("init", input="", code=1)
    assert "--yes" in done.stderr
    assert not load_config().db.exists()
