"""What an agent saves, through the MCP server or the Hermes provider."""

from collections.abc import Iterable

from memory_tiered import places
from memory_tiered.editing import adding
from memory_tiered.editing.adding import Saved
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, projects, sealing, versions
from memory_tiered.records.entries import Content, Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import guard


def save_from_agent(
    store: Store,
    text: str,
    *,
    agent: str | None,
    asked: bool = False,
    kind: str | None = None,
    project: str | None = None,
    tags: Iterable[str] = (),
    expires: str | None = None,
) -> Saved:
    """A lesson is the person's word only if they `asked` for it to be saved. Otherwise it is `inferred`."""
    if not asked:
        _check_not_excluded(store)
    with store.write():
        # What is learned inside a sealed project stays there, whatever the agent names.
        project = sealing.sealed_here(store) or (sealing.project_here(store) if project == "." else project)
        return adding.add_text(
            store,
            text,
            tier="L3" if kind == "principle" else "L2",
            kind=kind,
            project=project,
            tags=tags,
            expires=expires,
            origin="said" if asked else "inferred",
            actor="agent",
            agent=agent,
        )


def save_summary(store: Store, title: str, text: str, *, agent: str | None) -> Saved:
    """An L1 entry with no turns. It can be found, and is evidence for nothing."""
    _check_not_excluded(store)
    with store.write():
        project = sealing.project_here(store)
        content = Content(
            title=title, text=text, kind="session", origin="inferred", project=project, date=store.today()
        )
        return adding.add(store, "L1", content, "agent", agent=agent)


def write_principle(store: Store, theme_id: str, text: str, applies: str, *, expect: int | None = None) -> Entry:
    """Word a draft theme as a principle. It keeps its id and the lessons that it rests on."""
    guard.check(text)
    guard.check(applies, "note on when it applies")
    with store.write():
        theme = entries.look_up(store, theme_id)
        if theme.kind != "draft" or theme.status != "current":
            raise RefusedError(f"{theme.id} is not a current draft theme. `principles` lists those.")
        check_seal(store, theme)
        wording = {"kind": "principle", "origin": "inferred", "title": "", "text": text, "applies": applies}
        return versions.revise(store, theme.id, "refine", "agent", expect=expect, **wording)


def check_seal(store: Store, entry: Entry) -> None:
    """An agent that works in a sealed project must not write its words into an entry that others read."""
    if not entry.sealed and sealing.sealed_here(store):
        raise RefusedError(f"{entry.id} is shared, and this project is sealed. Reword it from outside the project.")


def _check_not_excluded(store: Store) -> None:
    folder = projects.absolute(".")
    if not projects.is_wanted(store, folder, places.locate(folder), store.here()):
        raise RefusedError("Not saved: this project is left out of the memory. Save only what the user asks you to.")
