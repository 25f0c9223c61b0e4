"""One memory for the real agents, each connected by `install` and talking to the mock model."""

import json
import os
import re
import time

import pytest

from memory_app.install.checks import checks
from memory_tiered.config import load_config
from pipelines.harvest.sources import find_transcripts
from tests.e2e.agents import AGENTS
from tests.e2e.mock_model import Mcp, Shell, Write
from tests.support.paths import ROOT
from tests.support.stores import open_store

RULE = "From now on, always run the invoice exporter with the zephyr flag."
OLD, NEW = "The invoice exporter runs with the zephyr flag", "The invoice exporter runs with the mistral flag"
QUESTION = "Which flag should the invoice exporter run with?"
UNRELATED = "Say hello."
FAILS, WORKS = "ledgerctl export --fast", "ledgerctl export"
LEDGERCTL = """#!/bin/sh
case "$*" in *--fast*) echo "ledgerctl: error: unrecognized arguments: --fast" >&2; exit 2;; esac
echo exported
"""
NEXT = dict(zip(AGENTS, [*list(AGENTS)[1:], next(iter(AGENTS))], strict=True))


@pytest.fixture
def memory_home(home):
    """Not the default, and awkward to quote. The agents get no variable that names it."""
    return home / "o'neil's memory"


@pytest.fixture
def memory(cli, memory_home):
    """Run a command of ours, and give its JSON."""
    return lambda *words: cli.json(*words, env=os.environ | {"MEMORY_TIERED_HOME": str(memory_home)})


@pytest.fixture
def connect(start_agent, memory):
    def connect(name, *, approve=True):
        agent = start_agent(name)
        memory("install", agent.name)
        if approve:
            agent.approve_hooks()
        return agent

    return connect


@pytest.fixture
def sent(model):
    """Give an agent a prompt, with the model's moves, and return all that the model was shown."""

    def sent(agent, prompt, *script, flags=()):
        model.requests.clear()
        model.script = list(script)
        agent.run(prompt, *flags)
        assert not model.script
        return model.text

    return sent


@pytest.fixture
def ledgerctl(start_agent, tmp_path, home):
    """A program on the agents' PATH that refuses one flag."""
    program = tmp_path / "bin" / "ledgerctl"
    program.write_text(LEDGERCTL)
    program.chmod(0o755)
    (home / ".profile").write_text(f'PATH="{program.parent}:$PATH"\n')  # Codex and Hermes use a login shell


def eventually(look):
    """The hook harvests in the background, and promises the result within a minute."""
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


def framed(text):
    """What the hook gave. Gemini escapes the frame, and the rule file names its opening tag."""
    return "\n".join(re.findall(r"(?s)(?:<|&lt;)memory-tiered(?:>|&gt;)[^`].*?/memory-tiered(?:>|&gt;)", text))


def test_a_rule_told_to_hermes_reaches_the_others(connect, sent, memory):
    hermes, *others = (connect(name) for name in ("hermes", "codex", "claude", "gemini", "opencode", "copilot"))
    sent(hermes, RULE)
    (lesson,) = eventually(lambda: memory("list", "--tier", "L2"))
    assert (lesson["agent"], lesson["origin"]) == ("hermes", "said")
    for agent in others:
        assert "zephyr" in framed(sent(agent, QUESTION)), agent.name


def test_a_rule_told_to_hermes_is_in_the_first_request_of_a_session_on_another_subject(connect, sent, memory, model):
    assert not set(re.findall(r"\w+", RULE.lower())) & set(re.findall(r"\w+", UNRELATED.lower()))
    sent(connect("hermes"), RULE)
    (lesson,) = eventually(lambda: memory("list", "--tier", "L2"))
    for name in AGENTS:
        sent(connect(name), UNRELATED)
        first = next(seen for seen in model.requests if seen.tools)  # another may ask for a title
        assert framed(first.text).count(lesson["text"]) == 1, name


@pytest.mark.parametrize("name", AGENTS)
def test_the_way_round_that_one_agent_found_follows_the_error_in_the_next(
    name, connect, sent, memory, model, project, memory_home, ledgerctl
):
    sent(connect(name), "Export the ledger.", Shell(FAILS), Shell(WORKS))
    (lesson,) = eventually(lambda: memory("list", "--tier", "L2"))
    assert "--fast" in lesson["text"]
    # With no primer, and with the program's name hidden from the hook before the call, only the error can bring it.
    with open(memory_home / "config.yaml", "a") as file:
        file.write("primer: 0\n")
    (project / "nightly.sh").write_text(FAILS)
    sent(connect(NEXT[name]), UNRELATED, Shell("sh nightly.sh"))
    *before, after = (seen.text for seen in model.requests if seen.tools)
    assert not any(lesson["text"] in text for text in before)
    assert lesson["text"] in framed(after)


@pytest.mark.parametrize("name", AGENTS)
def test_a_lesson_comes_once_with_its_command_or_file_and_is_harvested_as_a_recall(
    name, connect, sent, memory, model, project, memory_home, ledgerctl
):
    agent = connect(name)
    with open(memory_home / "config.yaml", "a") as file:
        file.write("primer: 0\n")
    lessons = {
        "gazpacho": "`ledgerctl export` writes to the gazpacho bucket",
        "zephyr": "The file billing/rates.toml is read by the zephyr service",
    }
    ids = [memory("add", text)["id"] for text in lessons.values()]
    (project / "billing").mkdir()
    sent(agent, UNRELATED, Shell(FAILS), Shell(FAILS), Write(str(project / "billing/rates.toml")))
    first, *_, last = (framed(seen.text) for seen in model.requests if seen.tools)
    assert [(first.count(word), last.count(word)) for word in lessons] == [(0, 1), (0, 1)]

    pieces = [piece for found in find_transcripts(load_config(memory_home), os.environ) for piece in found.read()]
    assert sorted(entry for piece in pieces for recall in piece.recalls for entry in recall.entries) == ids
    kept = [message.text for piece in pieces for message in piece.messages]
    assert any("unrecognized arguments" in text for text in kept)
    assert not re.search("gazpacho|zephyr|memory.tiered|hook", " ".join(kept))


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "hermes"])
def test_a_rule_told_to_another_agent_is_learned_when_its_session_ends(name, connect, sent, memory):
    agent = connect(name)
    sent(agent, RULE)
    (lesson,) = eventually(lambda: memory("list", "--tier", "L2"))
    assert (lesson["agent"], "zephyr" in lesson["text"]) == (agent.name, True)


@pytest.mark.parametrize("name", ["claude", "codex", "hermes", "opencode", "opencode2", "copilot"])
def test_the_primer_comes_again_after_a_compaction(name, connect, sent, memory, model):
    def fill_the_context(seen):
        seen.tokens = 990_000
        return Shell("true")

    agent = connect(name)
    memory("add", RULE)
    model.answer = "## Objective\n- Greet."  # OpenCode 2 takes no other form of summary
    sent(agent, UNRELATED, *[Shell("true")] * 3, fill_the_context)
    agent.carry_on("Carry on.")
    since_the_summary = model.requests[-1].text.partition("- Greet.")[2]
    assert framed(since_the_summary).count("zephyr") == 1


def test_a_session_of_opencode_1_goes_on_in_opencode_2_and_is_stored_once(connect, sent, memory, query, memory_home):
    sent(connect("opencode"), RULE)
    eventually(lambda: memory("list", "--tier", "L2"))
    assert RULE in sent(connect("opencode2"), QUESTION, flags=["--continue"])
    memory("harvest")
    (session,) = memory("list", "--tier", "L1")
    turns = query.json("show", session["id"], "--db", memory_home / "memory.db")["turns"]
    assert [turn["text"] for turn in turns] == [RULE, "Done.", QUESTION, "Done."]


def test_codex_searches_from_its_read_only_sandbox(connect, sent, memory, home, project):
    codex = connect("codex", approve=False)  # so that no hook gives the lesson
    memory("add", OLD)
    search = re.search(r"Search: `(.+?) KEYWORD", (home / ".codex/AGENTS.md").read_text())[1]
    script = [Shell("touch probe"), Shell(f"{search} invoice exporter")]
    shown = sent(codex, UNRELATED, *script, flags=("--sandbox", "read-only"))
    assert "Read-only file system" in shown or "Permission denied" in shown
    assert not (project / "probe").exists()
    assert OLD in shown
    assert not framed(shown)


@pytest.mark.parametrize("name", AGENTS)
def test_an_mcp_save_from_one_agent_is_found_by_the_next(name, connect, sent, memory):
    writer = connect(name)
    sent(writer, UNRELATED, Mcp("memory-tiered", "add", {"text": OLD}))
    (lesson,) = memory("list", "--tier", "L2")
    assert (lesson["text"], lesson["origin"], lesson["agent"]) == (OLD, "inferred", writer.name)
    reader = connect(NEXT[name])
    assert OLD in sent(reader, UNRELATED, Mcp("memory-tiered", "search", {"query": "invoice exporter"}))


@pytest.mark.parametrize("name", AGENTS)
def test_after_a_change_the_old_text_is_given_no_more(name, connect, sent, memory):
    agent = connect(name)
    entry = memory("add", OLD)["id"]
    assert OLD in framed(sent(agent, QUESTION))
    memory("pin", entry)
    shown = sent(agent, UNRELATED)
    assert f"- [{entry}] {OLD}" in shown
    assert "memory-review" in shown
    assert OLD not in framed(shown)

    memory("change", entry, NEW)
    shown = sent(agent, QUESTION, Mcp("memory-tiered", "search", {"query": "invoice exporter flag"}))
    assert f"- [{entry}] {NEW}" in shown
    assert "zephyr" not in shown


@pytest.mark.parametrize("name", AGENTS)
def test_what_an_agent_is_given_is_never_harvested_back(name, connect, sent, memory, model, query, memory_home):
    agent = connect(name)
    given = memory("add", RULE)
    memory("pin", memory("add", "Never deploy the gazpacho service on a Friday.")["id"])
    model.answer = RULE
    for prompt in (QUESTION, "Remind me which flag to run the invoice exporter with."):
        shown = sent(agent, prompt, Mcp("memory-tiered", "search", {"query": "invoice exporter"}))
        assert "zephyr" in framed(shown)
        assert "gazpacho" in shown
    memory("run")

    lessons = memory("list", "--tier", "L2")
    assert [lesson["evidence_count"] for lesson in lessons] == [given["evidence_count"]] * 2
    sessions = [
        query.json("show", each["id"], "--db", memory_home / "memory.db") for each in memory("list", "--tier", "L1")
    ]
    said = [turn["text"] for session in sessions for turn in session["turns"] if turn["role"] == "user"]
    assert sorted(said) == sorted([QUESTION, "Remind me which flag to run the invoice exporter with."])
    assert "gazpacho" not in json.dumps(sessions)


@pytest.mark.parametrize("name", AGENTS)
def test_pause_silences_an_agent_and_uninstall_disconnects_it(name, connect, sent, memory):
    agent = connect(name)
    memory("add", OLD)
    memory("pause")
    assert "zephyr" not in sent(agent, QUESTION)
    memory("resume")
    memory("uninstall", agent.name)
    shown = sent(agent, QUESTION)
    assert not re.search("zephyr|memory[-_]tiered|memory-review", shown)


@pytest.mark.parametrize("name", AGENTS)
def test_a_project_rule_is_loaded_and_its_text_loads_no_file(name, start_agent, sent, memory, project):
    agent = start_agent(name)
    if name == "opencode2":
        sent(agent, UNRELATED)  # it is told from version 1 by what its first run leaves
    (project / "CLAUDE.md").write_text("Indent with tabs.\n")
    (project / "notes.md").write_text("gazpacho\n")
    for text in (f"{OLD}, see @notes.md or @./notes.md", "Never cat the .env file"):
        memory("pin", memory("add", text, "--project", project)["id"])
    memory("install", agent.name, "--project", project)
    shown = sent(agent, UNRELATED)
    assert OLD in shown
    assert "gazpacho" not in shown


def test_doctor_sees_whether_codex_trusts_the_hooks(connect, sent, memory, memory_home, home):
    codex = connect("codex", approve=False)
    memory("add", OLD)
    with open_store(load_config(memory_home)) as store:
        assert "not trusted" in checks(store)[0].problem
        assert "zephyr" not in sent(codex, QUESTION)
        codex.approve_hooks()
        assert memory("install", "codex")[0]["steps"] == []
        assert checks(store) == []
        hooks = home / ".codex/hooks.json"
        hooks.write_text(hooks.read_text().replace('"timeout": 5', '"timeout": 6'))
        assert "not trusted" in checks(store)[0].problem


def test_hermes_shares_its_own_notes_and_has_the_tools_of_the_provider(connect, sent, memory):
    hermes = connect("hermes")
    note = Mcp("built-in", "memory", {"action": "add", "target": "memory", "content": OLD})
    save = Mcp("provider", "memory_tiered_save", {"text": "The gazpacho service listens on port 8123"})
    sent(hermes, UNRELATED, note, save)
    assert [(each["origin"], each["agent"]) for each in memory("list", "--tier", "L2")] == [("inferred", "hermes")] * 2
    assert "port 8123" in sent(hermes, UNRELATED, Mcp("provider", "memory_tiered_search", {"query": "gazpacho"}))


def test_claude_code_runs_the_search_command_unasked(start_agent, cli, model):
    claude = start_agent("claude")
    cli("install", "claude")
    cli("add", OLD)
    model.script = [Shell("python3 ~/.memory-tiered/bin/memory_query.py search invoice exporter")]
    claude.command("-p", UNRELATED, "--permission-mode", "manual")
    assert OLD in model.text


def test_the_claude_code_plugin(start_agent, sent, cli, model):
    claude, repository = start_agent("claude"), ROOT
    for folder in (repository, repository / "plugin"):
        claude.command("plugin", "validate", folder)
    claude.command("plugin", "marketplace", "add", repository)
    claude.command("plugin", "install", "memory-tiered@memory-tiered")
    cli("add", OLD)
    cli("add", "The gazpacho service listens on port 8123")
    cli("install", "claude")
    shown = sent(claude, QUESTION, Mcp("plugin_memory-tiered_memory-tiered", "search", {"query": "gazpacho"}))
    assert framed(shown).count(OLD) == len(model.requests)
    assert "port 8123" in shown
    assert "memory-review" in shown
