"""Giving work its project under the `sealed` setting, also when that setting changes afterwards."""

from collections.abc import Iterable

from memory_tiered import places
from memory_tiered.errors import RefusedError
from memory_tiered.places import Place
from memory_tiered.records import entries, evidence, projects, versions
from memory_tiered.storage.store import Store, hashed


def project_for(store: Store, folder: str, place: Place | None) -> str | None:
    """The project of work done in `folder`, which lies in the repository `place`."""
    top = places.covering_folder(store.config.sealed, folder)
    if top and not (place and places.covers(store.config.sealed, place.roots, None)):
        # A sealed folder is a project of its own, whether it is outside any repository or part of one.
        place = Place((top,), on_disk=True, guessed=True)
    return _seal_if_covered(store, projects.ensure(store, place)) if place else None


def project_named(store: Store, name: str) -> str:
    """The project that a person means by a name or a folder, made if it is new."""
    if not name.strip():
        raise RefusedError("The project's name is empty. Give a name or a folder.")
    with store.write():
        if not projects.is_path(name):
            return _seal_if_covered(store, projects.by_name(store, name) or _new_project(store, name))
        folder = projects.absolute(name)
        return project_for(store, folder, places.locate(folder) or Place((folder,), guessed=True)) or name


def _new_project(store: Store, name: str) -> str:
    here = project_here(store)
    return here if here and here.casefold() == name.casefold() else projects.ensure_named(store, name)


def project_here(store: Store) -> str | None:
    """The project of the working folder, made if it is new."""
    folder = projects.absolute(".")
    with store.write():
        return project_for(store, folder, places.locate(folder))


def sealed_here(store: Store) -> str | None:
    """The sealed project of the working folder. What is saved from inside one must stay in it."""
    project = project_here(store) if store.config.sealed else None
    return project if projects.is_sealed(store, project) else None


def first_private(store: Store, folders: Iterable[str]) -> str | None:
    """The first of these folders that is excluded, or else the first that is sealed."""
    config = store.config
    located = [(folder, places.locate(folder)) for folder in folders] if config.exclude or config.sealed else []
    for patterns in (config.exclude, config.sealed):
        for folder, place in located:
            if projects.is_covered(store, patterns, folder, place):
                return folder
    return None


def follow_session(store: Store, entry_id: str, folder: str) -> None:
    """A session that was stored before it went into a sealed folder moves there, with what it taught."""
    with store.write() as conn:
        project = project_for(store, folder, places.locate(folder))
        if project and not entries.get(store, entry_id).sealed:
            conn.execute("UPDATE sessions SET folder = ? WHERE entry = ?", (folder, entry_id))
            projects.move(store, entry_id, project)
            _withdraw_lessons(store)


def follow_config(store: Store) -> None:
    """Search reads seals from the store, so they are copied in whenever the setting has changed."""
    setting = hashed(*store.config.sealed) if store.config.sealed else ""
    if (store.state("sealed") or "") == setting:
        return
    with store.write() as conn:
        for name in projects.names(store):
            _set_seal(store, name, _is_covered(store, name))
        sessions = conn.execute("SELECT entry, folder, project FROM sessions JOIN entries ON id = entry").fetchall()
        for entry_id, folder, project in sessions:
            if folder and not projects.is_sealed(store, project) and places.covers(store.config.sealed, [folder], None):
                projects.move(store, entry_id, project_for(store, folder, places.locate(folder)) or project)
        _withdraw_lessons(store)
        store.set_state("sealed", setting)


def _is_covered(store: Store, project: str) -> bool:
    return places.covers(store.config.sealed, projects.roots(store, project), project)


def _seal_if_covered(store: Store, project: str) -> str:
    if store.config.sealed and not projects.is_sealed(store, project) and _is_covered(store, project):
        _set_seal(store, project, True)
        _withdraw_lessons(store)
    return project


def _set_seal(store: Store, project: str, sealed: bool) -> None:
    if store.conn.execute(
        "UPDATE projects SET sealed = ?1 WHERE name = ?2 AND sealed != ?1", (sealed, project)
    ).rowcount:
        for entry in entries.select(store, "project = ?", [project]):
            projects.move(store, entry.id, project)  # so that the index and the vault look at it again


def _withdraw_lessons(store: Store) -> None:
    """Take back what a project gave to the shared memory before it was sealed."""
    shared = entries.select(
        store,
        "id IN (SELECT v.entry FROM evidence v JOIN turns t ON t.id = v.turn JOIN entries s ON s.id = t.entry"
        " JOIN projects p ON p.name = s.project WHERE p.sealed)",
    )
    for lesson in shared:
        quotes = evidence.quotes(store, lesson.id, outdated=True)
        # A lesson's wording comes from where it was first learned, so that decides where it goes.
        owner = quotes[0].project
        if owner and projects.is_sealed(store, owner):
            projects.move(store, lesson.id, owner)
            foreign = [quote.turn for quote in quotes if quote.project != owner]
        else:
            foreign = [quote.turn for quote in quotes if projects.is_sealed(store, quote.project)]
        evidence.uncite(store, lesson.id, foreign)
    _withdraw_principles(store)


def _withdraw_principles(store: Store) -> None:
    rows = store.conn.execute(
        "SELECT s.entry, l.id, l.project FROM supports s JOIN entry_records l ON l.id = s.lesson WHERE l.sealed"
    ).fetchall()
    for principle_id, lesson_id, project in rows:
        principle = entries.get(store, principle_id)
        evidence.rest_on(store, principle_id, set(principle.sources) - {lesson_id})
        # It may repeat the sealed lesson's words. The next night makes a new one from the other lessons.
        if not entries.is_protected(store, principle):
            projects.move(store, principle_id, project)
            if principle.status == "current":
                versions.revise(store, principle_id, "end", "extract", status="ended", date=store.today())
