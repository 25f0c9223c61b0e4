"""`memory-tiered why`."""

from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import click

from memory_app.cli import common
from memory_app.hook import given
from memory_app.hook.given import Given, GivenEntry
from memory_tiered import clock
from memory_tiered.errors import NotFoundError
from memory_tiered.records import entries
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import shorten

_REASONS = {
    "primer": "was in the primer",
    "command": "applies to a command that was run",
    "edit": "applies to a file that was edited",
    "failure": "is the way round an error",
    "match": "matched the prompt",
    "name": "is about a name in the prompt",
    "changed": "had changed since it was given",
    "ended": "had ended since it was given",
}
_OTHERS_SHOWN = 5


@click.command("why")
@click.argument("session", required=False)
@common.json_option
def command(session: str | None, as_json: bool) -> None:
    """Show what the hook gave a session, and why.

    SESSION is the start of the agent's id for it, or an agent's name. Default: the last one that was active.
    """
    store = common.read_store()
    known = [each for each in given.recent(str(store.config.cache)) if each.turn or each.notes]
    chosen = next((each for each in known if session == each.agent or each.session.startswith(session or "")), None)
    if session and not chosen:
        raise NotFoundError(f"The hook has no record of a session {session!r}. `memory-tiered why` lists recent ones.")
    shown = [record for note in chosen.notes if (record := _record(store, chosen, note))] if chosen else []
    if as_json:
        common.print_json(shown)
    elif chosen:
        _show(chosen, shown, [each for each in known if each is not chosen])
    else:
        common.warn("The hook has seen no prompt yet. `memory-tiered install` sets it up.")


def _record(store: Store, session: Given, note: GivenEntry) -> dict[str, Any] | None:
    """With the text as it was given. Nothing for an entry that is gone, or sealed from here."""
    entry = entries.find(store, note.id)
    if entry is None or not entry.visible_from(store.here()):
        return None
    texts = {version.version: version.text for version in entries.history(store, entry.id)}
    return {
        "agent": session.agent,
        "session": session.session,
        "prompt": note.turn,
        "time": clock.to_time(datetime.fromtimestamp(note.time, UTC)),
        "reason": note.reason,
        "id": note.id,
        "version": note.version,
        "text": texts.get(note.version, entry.text),
        "outdated": entry.status != "current" or texts.get(note.version) != entry.text,
    }


def _show(session: Given, given: list[dict[str, Any]], others: list[Given]) -> None:
    common.say(_heading(session))
    if hidden := len(session.notes) - len(given):
        common.say(f"Not shown, as erased or sealed: {hidden}.")
    for moment, records in groupby(given, _moment):
        common.say(f"\n{moment}")
        for record in records:
            common.say(f"[{record['id']}] {shorten(record['text'], 400)}")
    if others:
        common.say("\nOther sessions (`memory-tiered why SESSION`):")
    for other in others[:_OTHERS_SHOWN]:
        common.say(f"  {_heading(other)}")


def _moment(record: dict[str, Any]) -> str:
    at = datetime.fromisoformat(record["time"]).astimezone().strftime("%Y-%m-%d %H:%M")
    place = f"Prompt {record['prompt']}" if record["prompt"] else "At the start"
    since = "; it has changed or ended since" if record["outdated"] and record["reason"] != "ended" else ""
    return f"{place}, {at}: {_REASONS.get(record['reason'], record['reason'])}{since}"


def _heading(session: Given) -> str:
    return f"{session.agent} session {session.session}: {session.turn} prompt(s), {len(session.notes)} entries given"
