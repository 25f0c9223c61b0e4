"""Giving work its project under the `sealed` setting, also when that setting changes afterwards."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial

from memory_tiered import places
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.places import Place
from memory_tiered.records import entries, evidence, moved, projects, versions
from memory_tiered.storage.store import Store, hashed

_OWN_HOME = "own"
_OTHER_MACHINE = "hub"  # it holds a seal as a home does
_LIFTED = "seal.lifted"


def project_for(store: Store, folder: str, place: Place | None) -> str | None:
    """The project of work done in `folder`, which lies in the repository `place`."""
    top = places.covering_folder(store.config.sealed, folder)
    if top and not (place and places.covers(store.config.sealed, place.roots, None)):
        # A sealed folder is a project of its own, whether it is outside any repository or part of one.
        place = Place((top,), on_disk=True, guessed=True)
    project = projects.ensure(store, place) if place else projects.linked_above(store, folder)
    return project and _seal_if_covered(store, project)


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
    if (known := projects.find(store, name)) and projects.is_sealed(store, known):  # named by its remote
        return known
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


def seal_over_note(store: Store, path: str, name: str, about: str) -> str | None:
    """The sealed project that one of the person's own notes belongs to, made if it is new."""
    over = projects.NoteCover(store, store.config.sealed).over(path, name, about)
    if over is None:
        named = projects.find(store, about) if about else None
        found = (named, store.here(path.rpartition("/")[0]))  # another home may have sealed it
        return next((project for project in found if projects.is_sealed(store, project)), None)
    with store.write():
        project = project_named(store, over)
        if not projects.is_sealed(store, project):  # the pattern means a folder inside a repository, or a link to it
            project = projects.ensure(store, Place((over,), on_disk=True, guessed=True))
            _seal(store, project)
        return project


def first_private(store: Store, visited: Iterable[str], in_repository: bool | None = None) -> str | None:
    """The first of these folders or names of projects that is excluded, or else the first that is sealed."""
    config = store.config
    visited = list(visited) if config.exclude or config.sealed else []
    located = {each: places.locate(each, None, in_repository) for each in visited if projects.is_path(each)}
    for patterns in (config.exclude, config.sealed):
        for each in visited:
            folder, name = (each, None) if each in located else (None, each)
            if projects.is_covered(store, patterns, folder, located.get(each), name):
                return each
    return None


def follow_session(store: Store, entry_id: str, entered: str) -> None:
    """A session that was stored before it went into a sealed folder or project moves there, with what it taught."""
    with store.write():
        if _move_into_seal(store, entry_id, entered):
            _withdraw_lessons(store)


def _move_into_seal(store: Store, entry_id: str, entered: str) -> bool:
    if entries.get(store, entry_id).sealed:
        return False
    folder = entered if projects.is_path(entered) else None
    project = (folder and project_for(store, folder, places.locate(folder))) or project_named(store, entered)
    store.conn.execute("UPDATE sessions SET folder = ? WHERE entry = ?", (folder, entry_id))
    projects.move(store, entry_id, project)
    return True


def add_seals(store: Store) -> None:
    """Search reads seals from the store, so a new one is copied in. Without one, nothing is written.

    This looks even if the setting is as it was, because another home may have added a project under it.
    """
    for name, folder in moved.with_home(store).items():
        moved.settle(store, name, folder)
    if not store.config.sealed:
        return
    inside, notes = _open_sessions_inside(store), _open_notes_inside(store)
    if inside or notes or _open_projects_inside(store):
        with store.write():
            for name in projects.names(store):
                if _is_covered(store, name):
                    _seal(store, name)
            for entry_id, folder in inside:
                _move_into_seal(store, entry_id, folder)
            for note in notes:
                _move_note_into_seal(store, *note)
            _withdraw_lessons(store)
            if not _is_followed(store):  # so that the next writer looks again, even if the setting is put back
                store.set_state(_setting_key(store), "changed")


def has_new_seal(store: Store) -> bool:
    """Whether `sealed` was changed to cover something that the store still shows. This only reads."""
    is_changed = bool(store.config.sealed) and not _is_followed(store)
    return is_changed and bool(
        _open_projects_inside(store) or _open_sessions_inside(store) or _open_notes_inside(store)
    )


def _open_projects_inside(store: Store) -> list[str]:
    return [name for name in projects.names(store) if not projects.is_sealed(store, name) and _is_covered(store, name)]


def _open_sessions_inside(store: Store) -> list[tuple[str, str]]:
    is_inside = cache(partial(places.covering_folder, store.config.sealed))
    rows = store.conn.execute("SELECT entry, folder FROM sessions JOIN entry_records ON id = entry WHERE NOT sealed")
    return [(entry_id, folder) for entry_id, folder in rows if folder and is_inside(folder)]


def _open_notes_inside(store: Store) -> list[tuple[str, str, str]]:
    """There may be thousands, so they are looked at only when the setting has changed."""
    if _is_followed(store) or not store.conn.execute("PRAGMA table_info(note_statements)").fetchall():
        return []  # a search does not migrate a store of format 1
    query = (
        "SELECT DISTINCT path, name, about FROM note_statements JOIN entry_records e ON id = entry WHERE NOT e.sealed"
    )
    cover = projects.NoteCover(store, store.config.sealed)
    return [tuple(row) for row in store.conn.execute(query).fetchall() if cover.over(*row)]


def _move_note_into_seal(store: Store, path: str, name: str, about: str) -> None:
    """Also what an open note says in the same words. The night gives that note an entry of its own."""
    project = seal_over_note(store, path, name, about)
    store.conn.execute("UPDATE note_statements SET sealed = 1 WHERE path = ?", (path,))
    for (entry_id,) in store.conn.execute("SELECT entry FROM note_statements WHERE path = ?", (path,)).fetchall():
        projects.move(store, entry_id, project)


def follow_config(store: Store) -> None:
    """Also lift the seals that this home no longer lists. One that another home has set is not its to lift."""
    if _is_followed(store) and (_keeps_reasons(store) or not store.config.sealed):
        return
    with store.write():
        add_seals(store)
        for name in projects.names(store):
            if _is_covered(store, name):
                _seal(store, name)
            elif not _is_followed(store) and home_of(store) in _holders(store, name) and _is_taken_out(store, name):
                _lift(store, name)
        _mark_followed(store)


def note_followed(store: Store) -> None:
    """Tell `memory_query` which config.yaml the store is in step with."""
    if store.config.seal_stamp:
        store.set_state(f"seal.config.{home_of(store)}", store.config.seal_stamp)


def follow_config_afresh(store: Store) -> None:
    """For projects that came in from elsewhere."""
    add_seals(store)
    for name in projects.names(store):
        _seal_if_covered(store, name)
    _mark_followed(store)


def hold_unlisted(store: Store, lifted: Collection[str]) -> None:
    """For a backup, which may come without its config.yaml. That a seal is not listed then lifts nothing."""
    for name in projects.names(store):
        if home_of(store) in _holders(store, name) and name not in lifted and not _is_covered(store, name):
            store.set_state(_reasons_key(store, name), "")
            store.set_state(_reasons_key(store), "kept")


@contextmanager
def passing_seal(store: Store, old: str, new: str) -> Iterator[None]:
    """Around the joining of two projects: every home that sealed either of them has sealed the whole."""
    homes = _holders(store, old) | _holders(store, new)
    yield
    for home in homes:
        keys = [f"seal.by.{home}.{hashed(project)}" for project in (old, new)]
        reasons = {reason for key in keys for reason in (store.state(key) or "").split()}
        store.set_state(keys[0], "")
        store.set_state(keys[1], " ".join(sorted(reasons)))
    if homes:
        _set_holders(store, new, homes)
        _withdraw_lessons(store)
    _seal_if_covered(store, new)


def follow_hub(store: Store, project: str, *, is_sealed: bool) -> None:
    """Put in force the seal that another machine has set, or lift it."""
    holders = _holders(store, project)
    if is_sealed != (_OTHER_MACHINE in holders):
        _set_holders(store, project, holders ^ {_OTHER_MACHINE})
        _withdraw_lessons(store)


def cover_arrivals(store: Store) -> None:
    """Another machine may have drawn shared lessons from a project before it heard of the seal."""
    if store.conn.execute("SELECT 1 FROM projects WHERE sealed").fetchone():
        with store.write():
            _withdraw_lessons(store)


def take_over_from_hub(store: Store) -> None:
    """Once the hub is left, nothing could lift the other machines' seals. They stay, as this home's."""
    for name in projects.names(store):
        if _OTHER_MACHINE in (holders := _holders(store, name)):
            _set_holders(store, name, holders - {_OTHER_MACHINE} | {home_of(store)})


def is_sealed_here(store: Store, project: str) -> bool:
    return bool(_holders(store, project) - {_OTHER_MACHINE})


def unlisted_seals(store: Store) -> list[str]:
    """This home's sealed projects that no item of `sealed` accounts for, such as those of an archive."""
    own = (name for name in projects.names(store) if home_of(store) in _holders(store, name))
    return [name for name in own if not _reasons(store, name) and not _is_covered(store, name)]


def take_news(store: Store) -> list[str]:
    """A line for each seal that was lifted since the person was last told. Call it only where they will read it."""
    lifted = (store.state(_LIFTED) or "").split()
    if not lifted:
        return []
    store.set_state(_LIFTED, "")
    return [
        f"The seal on {name} is lifted, because `sealed` in config.yaml no longer lists it."
        for name in projects.names(store)
        if hashed(name) in lifted and not projects.is_sealed(store, name)
    ]


def _is_taken_out(store: Store, project: str) -> bool:
    """A pattern may stop matching because folders have moved. Only taking it out of the list lifts its seal."""
    if reasons := _reasons(store, project):
        return reasons.isdisjoint(map(hashed, store.config.sealed))
    is_of_earlier_version = not _keeps_reasons(store)
    return is_of_earlier_version and not (store.config.sealed and moved.is_lost(store, project))


def _lift(store: Store, project: str) -> None:
    """Unless the pattern was only rewritten, to follow a folder that has moved."""
    for pattern in store.config.sealed if moved.is_lost(store, project) else ():
        for folder in places.folders_called([pattern], project):
            if moved.may_be(store, project, folder):
                moved.settle(store, project, folder)
                _seal(store, project)
                return
    _set_holders(store, project, _holders(store, project) - {home_of(store)})
    store.set_state(_reasons_key(store, project), "")
    store.set_state(_LIFTED, f"{store.state(_LIFTED) or ''} {hashed(project)}")


def _reasons_key(store: Store, project: str = "") -> str:
    return f"seal.by.{home_of(store)}.{project and hashed(project)}"


def _reasons(store: Store, project: str) -> set[str]:
    """The hashes of this home's patterns that have sealed a project."""
    return set((store.state(_reasons_key(store, project)) or "").split())


def _keeps_reasons(store: Store) -> bool:
    return bool(store.state(_reasons_key(store)))


def _mark_followed(store: Store) -> None:
    with store.write():
        store.set_state(_setting_key(store), setting(store.config))
        store.set_state(_reasons_key(store), "kept")


def home_of(store: Store) -> str:
    """A store in the home folder knows that home wherever the two are moved. Any other is known by its path."""
    home = store.config.home.resolve()
    return (
        _OWN_HOME if home in (store.config.db.parent.resolve(), store.config.db.resolve().parent) else hashed(str(home))
    )


def _setting_key(store: Store) -> str:
    return "sealed" if home_of(store) == _OWN_HOME else f"sealed.{home_of(store)}"


def setting(config: Config) -> str:
    """What the store records of the list that it has followed."""
    return hashed(*config.sealed) if config.sealed else ""


def _is_followed(store: Store) -> bool:
    return (store.state(_setting_key(store)) or "") == setting(store.config)


def _holders(store: Store, project: str) -> set[str]:
    """The homes that have set a project's seal."""
    if not projects.is_sealed(store, project):
        return set()
    # A seal from an archive or an earlier version names no home. For a store outside any, its setting tells which.
    is_homeless = not store.config.db.with_name(store.config.file.name).exists()
    assumed = home_of(store) if is_homeless and store.state("sealed") == setting(store.config) != "" else _OWN_HOME
    return set((store.state(f"seal.{hashed(project)}") or assumed).split())


def _seal(store: Store, project: str) -> None:
    roots, earlier = projects.roots(store, project), _reasons(store, project)
    covers = partial(projects.covers, store, folders=roots, project=project)
    listed = [each for each in store.config.sealed if hashed(each) in earlier or covers([each])]
    store.set_state(_reasons_key(store, project), " ".join(map(hashed, listed)))
    _set_holders(store, project, _holders(store, project) | {home_of(store)})
    moved.note_present(store, project)
    # One that is known only by name is to be found from inside its folder.
    found = [] if roots else places.folders_called(store.config.sealed, project)
    if len(found) == 1 and moved.may_be(store, project, found[0]):
        moved.settle(store, project, found[0])


def _is_covered(store: Store, project: str) -> bool:
    return projects.covers(store, store.config.sealed, projects.roots(store, project), project)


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
        for entry in entries.select(store, "project = ?", [project], notes=True):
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
