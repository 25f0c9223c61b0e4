"""Giving work its project under the `sealed` setting, also when that setting changes afterwards."""

from collections.abc import Iterable
from functools import cache, partial

from memory_tiered import places
from memory_tiered.errors import RefusedError
from memory_tiered.places import Place
from memory_tiered.records import entries, evidence, projects, versions
from memory_tiered.storage.store import Store, hashed

_OWN_HOME = "own"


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
    here = project_in(store, ".")
    return here if here and here.casefold() == name.casefold() else projects.ensure_named(store, name)


def project_in(store: Store, folder: str) -> str | None:
    """The project of a working folder, made if it is new. Outside a repository there is none."""
    folder = projects.absolute(folder)
    with store.write():
        return project_for(store, folder, places.locate(folder))


def seal_over(store: Store, folder: str) -> str | None:
    """The sealed project that a working folder lies in, whichever home sealed it."""
    path = projects.absolute(folder) if store.config.sealed else None
    is_listed = path and projects.is_covered(store, store.config.sealed, path, places.locate(path))
    found = (project_in(store, folder) if is_listed else None, store.here(folder))
    return next((project for project in found if projects.is_sealed(store, project)), None)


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
    with store.write():
        if _move_into_seal(store, entry_id, folder):
            _withdraw_lessons(store)


def _move_into_seal(store: Store, entry_id: str, folder: str) -> bool:
    project = None if entries.get(store, entry_id).sealed else project_for(store, folder, places.locate(folder))
    if project:
        store.conn.execute("UPDATE sessions SET folder = ? WHERE entry = ?", (folder, entry_id))
        projects.move(store, entry_id, project)
    return project is not None


def add_seals(store: Store) -> None:
    """Search reads seals from the store, so a new one is copied in. Without one, nothing is written.

    This looks even if the setting is as it was, because another home may have added a project under it.
    """
    if not store.config.sealed:
        return
    covered = [name for name in projects.names(store) if _is_covered(store, name)]
    is_inside = cache(partial(places.covering_folder, store.config.sealed))
    rows = store.conn.execute("SELECT entry, folder FROM sessions JOIN entry_records ON id = entry WHERE NOT sealed")
    inside = [row for row in rows if row["folder"] and is_inside(row["folder"])]
    if inside or not all(projects.is_sealed(store, name) for name in covered):
        with store.write():
            for name in covered:
                _seal(store, name)
            for entry_id, folder in inside:
                _move_into_seal(store, entry_id, folder)
            _withdraw_lessons(store)
            if not _is_followed(store):  # so that the next writer looks again, even if the setting is put back
                store.set_state(_setting_key(store), "changed")


def follow_config(store: Store) -> None:
    """Also lift the seals that this home no longer lists. One that another home has set is not its to lift."""
    if _is_followed(store):
        return
    with store.write():
        add_seals(store)
        for name in projects.names(store):
            if _is_covered(store, name):
                _seal(store, name)
            elif projects.is_sealed(store, name):
                _set_holders(store, name, _holders(store, name) - {_home(store)})
        store.set_state(_setting_key(store), _setting(store))


def follow_config_afresh(store: Store) -> None:
    """For projects that came in from elsewhere."""
    add_seals(store)
    store.set_state(_setting_key(store), _setting(store))


def unlisted_seals(store: Store) -> list[str]:
    """Sealed projects that config.yaml does not cover. They open up when its `sealed` next changes."""
    return [name for name in projects.names(store) if projects.is_sealed(store, name) and not _is_covered(store, name)]


def _home(store: Store) -> str:
    """A store in the home folder knows that home wherever the two are moved. Any other is known by its path."""
    home = store.config.home.resolve()
    return (
        _OWN_HOME if home in (store.config.db.parent.resolve(), store.config.db.resolve().parent) else hashed(str(home))
    )


def _setting_key(store: Store) -> str:
    return "sealed" if _home(store) == _OWN_HOME else f"sealed.{_home(store)}"


def _setting(store: Store) -> str:
    return hashed(*store.config.sealed) if store.config.sealed else ""


def _is_followed(store: Store) -> bool:
    return (store.state(_setting_key(store)) or "") == _setting(store)


def _holders(store: Store, project: str) -> set[str]:
    """The homes that have set a project's seal."""
    if not projects.is_sealed(store, project):
        return set()
    # A seal from an archive or an earlier version names no home. For a store outside any, its setting tells which.
    is_homeless = not store.config.db.with_name(store.config.file.name).exists()
    assumed = _home(store) if is_homeless and store.state("sealed") == _setting(store) != "" else _OWN_HOME
    return set((store.state(f"seal.{hashed(project)}") or assumed).split())


def _seal(store: Store, project: str) -> None:
    _set_holders(store, project, _holders(store, project) | {_home(store)})


def _is_covered(store: Store, project: str) -> bool:
    return places.covers(store.config.sealed, projects.roots(store, project), project)


def _seal_if_covered(store: Store, project: str) -> str:
    if store.config.sealed and _is_covered(store, project):
        is_new = not projects.is_sealed(store, project)
        _seal(store, project)
        if is_new:
            _withdraw_lessons(store)
    return project


def _set_holders(store: Store, project: str, homes: set[str]) -> None:
    store.set_state(f"seal.{hashed(project)}", " ".join(sorted(homes)))
    if projects.is_sealed(store, project) != bool(homes):
        store.conn.execute("UPDATE projects SET sealed = ? WHERE name = ?", (bool(homes), project))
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
