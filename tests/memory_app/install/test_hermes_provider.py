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
