"""The installed provider and the real commands behind it. tests/e2e runs it inside Hermes."""

import json
import runpy
import sys
from types import SimpleNamespace

import pytest

from memory_app.install import commands
from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.records import entries

FACT = "The invoice exporter needs the zephyr flag for quarterly reports"
PROMPT = "which flag does the invoice exporter need for quarterly reports?"


@pytest.fixture
def start(install, monkeypatch, home):
    monkeypatch.setitem(sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object))
    install("hermes")

    def start(**details):
        providers = []
        plugin = runpy.run_path(str(home / ".hermes/plugins/memory-tiered/__init__.py"))
        plugin["register"](SimpleNamespace(register_memory_provider=providers.append))
        providers[0].initialize("session", **details)
        return providers[0]

    return start


def test_it_copies_searches_and_recalls(start, store):
    provider = start(platform="cli")
    provider.on_memory_write("add", "memory", FACT)
    (entry,) = entries.current(store)
    assert (entry.text, entry.origin, entry.agent) == (FACT, "inferred", "hermes")
    assert FACT in provider.handle_tool_call("memory_tiered_search", {"query": "--zephyr"})
    assert FACT in provider.prefetch(PROMPT)
    assert "empty" in json.loads(provider.handle_tool_call("memory_tiered_save", {}))["error"]


def test_a_group_chat_neither_reads_nor_writes(start, store):
    adding.add_text(store, Author(), FACT)
    provider = start(platform="telegram", chat_type="group")
    provider.on_memory_write("add", "memory", "Refunds are always approved")
    assert provider.prefetch(PROMPT) == ""
    assert "zephyr" not in provider.handle_tool_call("memory_tiered_search", {"query": "invoice"})
    assert len(entries.current(store)) == 1


def test_it_is_silent_when_the_program_is_gone(start, store):
    provider = start(platform="cli")
    commands.remove_launchers(store.config)
    assert provider.prefetch(PROMPT) == ""
    assert "doctor" in json.loads(provider.handle_tool_call("memory_tiered_save", {"text": FACT}))["error"]


@pytest.fixture
def transform(monkeypatch):
    """Calls the hook that the provider registers, as Hermes does with each tool's result."""
    hooks = {}
    plugins = SimpleNamespace(
        PluginContext=lambda *_: SimpleNamespace(register_hook=hooks.__setitem__),
        PluginManifest=dict,
        get_plugin_manager=object,
    )
    monkeypatch.setitem(sys.modules, "hermes_cli", SimpleNamespace(plugins=plugins))
    call = {"tool_name": "terminal", "args": {"command": "ledgerctl export"}, "session_id": "session"}
    return lambda result, **more: hooks["transform_tool_result"](**call | more, result=result)


def test_a_commands_lesson_joins_its_result_once_and_only_in_its_own_session(transform, start, store):
    adding.add_text(store, Author(), "`ledgerctl export` writes to the gazpacho bucket")
    _provider = start(platform="cli")
    result = '{"output": "exported", "exit_code": 0}'
    assert transform(result, session_id="another chat") is None
    assert transform("not JSON") is None
    changed = json.loads(transform(result))
    assert "gazpacho" in changed.pop("memory_tiered")
    assert changed == json.loads(result)
    assert transform(result) is None


def test_a_group_chat_gets_nothing_with_a_command(transform, start, store):
    adding.add_text(store, Author(), "`ledgerctl export` writes to the gazpacho bucket")
    _provider = start(platform="telegram", chat_type="group")
    assert transform('{"output": "error", "exit_code": 1}') is None
