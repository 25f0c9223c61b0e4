"""Which project an agent's save is for."""

from memory_query.render import one_line
from memory_tiered import places
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.records import projects
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store

EVERYWHERE = "*"
_AGAIN = (
    "Call again with `project`: the absolute path of the folder that you work in,"
    f' or "{EVERYWHERE}" if this holds everywhere and tells nothing of the work there.'
)


def note_on_wording(entry: Entry) -> str:
    """What became of a lesson that speaks of this project."""
    if entry.project:
        return one_line(f"By its wording, it holds only in the project {entry.project}.")
    return "It speaks of this project, but none is known here, so it holds everywhere. `edit` it to name the place."


def project_of_save(store: Store, author: Author, typed: str | None, *, local: bool, is_told: bool) -> str | None:
    """What to give `adding` as the project. `local` is the default for one that names none.

    A server that does not know where its agent works cannot apply a seal, so while there is one it asks.
    """
    if typed and typed != ".":
        return None if typed == EVERYWHERE else typed
    folder = projects.absolute(".")
    known = store.here()
    here = folder if places.locate(folder) else author.seal(store) or known
    if here is None and typed:
        raise RefusedError(f"Not saved: this server does not know of a project that you are in. {_AGAIN}")
    if here is None and not is_told and _may_be_private(store, folder):
        raise RefusedError(f"Not saved: some projects are private, and it is not known which one this is for. {_AGAIN}")
    return here if local or typed else None


def check_may_volunteer_for(store: Store, project: str) -> None:
    """An agent that has to name its project is held to `exclude` as if the server ran there."""
    if projects.is_path(project):
        Author("agent", folder=project).check_may_volunteer(store)
    elif projects.covers(
        store, store.config.exclude, projects.roots(store, projects.find(store, project) or project), project
    ):
        raise RefusedError("Not saved: that project is left out of the memory. Save only what the user asks you to.")


def _may_be_private(store: Store, folder: str) -> bool:
    """Whether the agent may be at work in a private project. In an excluded folder, there is no doubt."""
    config = store.config
    has_any = config.sealed or config.exclude or any(projects.is_sealed(store, each) for each in projects.names(store))
    return bool(has_any) and not places.covers(config.exclude, [folder], None)
