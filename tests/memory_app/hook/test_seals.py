"""A seal that was only just written into config.yaml."""

import pytest

from memory_app.hook import background, new_seal

PROMPT = "when is the walrus ledger export?"


@pytest.fixture
def started(monkeypatch):
    modules = []
    monkeypatch.setattr(background, "_detach", lambda call, module, *arguments: modules.append(module))
    return modules


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_hook_obeys_it_at_once_and_has_it_put_in_force(ask, save, store, world, query, started, encoding):
    client = world.repository("clients/acme")
    save("The walrus ledger export fails unless it runs at noon.", project=str(client), kind="fix")
    assert "noon" in ask(PROMPT, session_id="before")
    store.config.file.write_text("sealed: ~/clients/*\n", encoding=encoding)

    assert ask(PROMPT, session_id="outside") == ""
    assert "noon" in ask(PROMPT, session_id="inside", cwd=client)
    assert set(started) == {new_seal.__name__}

    started.clear()
    new_seal.main()
    assert "noon" not in query("search", "walrus").stdout
    assert (ask(PROMPT, session_id="after"), started) == ("", [])


def test_the_hook_is_silent_while_the_seals_cannot_be_read(hook, save, store, rested):
    save("The walrus ledger export runs at noon.")
    assert "noon" in hook("claude", prompt=PROMPT)
    store.config.file.write_text("sealed: $WORK/acme\n")
    (store.config.cache / "night-started").touch()  # so that no night is left running
    assert hook("claude", prompt=PROMPT, session_id="two") == ""
