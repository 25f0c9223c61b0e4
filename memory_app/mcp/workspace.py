"""The folder that the client works in. Editors start a server in the home folder, or share one between windows."""

import os
from contextlib import AbstractContextManager, chdir, nullcontext, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

from memory_tiered import opening, places
from memory_tiered.config import Config, load_config
from memory_tiered.errors import StoreError
from memory_tiered.records import projects

_PATIENCE = 3.0  # seconds
_ASKS_IN_A_RESULT = "2026-07-28"  # from this version of the protocol on, a server sends no requests


class Workspace:
    def __init__(self, db: str | None) -> None:
        self._db = db
        self.is_told = False  # whether the client named the folder of the call that is running

    def config(self) -> Config:
        return load_config(db=self._db)

    def enter(self, roots: list[str]) -> AbstractContextManager[None]:
        """Everything below takes the working folder for where the author is, so a call runs in the client's."""
        named = [os.path.expanduser(each) for each in (*roots, os.environ.get("MEMORY_TIERED_FOLDER", ""))]
        # A client with no folder open leaves its placeholder as it is, or gives the home folder.
        folders = [places.normal(each) for each in named if os.path.isabs(each) and os.path.isdir(each)]
        too_wide = ("/", *places.upwards(places.normal(Path.home())))
        folders = [each for each in folders if each not in too_wide]
        self.is_told = bool(folders)
        if not folders:
            return nullcontext()
        started_in = _working_folder()
        if any(each in folders for each in places.upwards(started_in)):
            folders.insert(0, started_in)
        return chdir(self._most_private(folders) + "/")  # on Windows, "D:" is not "D:/"

    def _most_private(self, folders: list[str]) -> str:
        """Of several open folders, a sealed or excluded one counts, since what is saved may come from it."""
        if len(set(folders)) == 1:
            return folders[0]
        config = self.config()
        with suppress(StoreError), opening.for_search(config) as store:
            for folder in folders:
                if not projects.may_leave(store, store.here(folder), folder):
                    return folder
        for folder in folders:  # one that the store does not know yet
            roots = place.roots if (place := places.locate(folder)) else (folder,)
            if places.covers((*config.sealed, *config.exclude), [folder, *roots], os.path.basename(roots[0])):
                return folder
        return folders[0]


async def client_roots(context: Context[Any, Any] | None) -> list[str] | InputRequiredResult:
    """The client's folders, or the result that asks it to call again with them. They may change between calls."""
    if not (context and context.client_capabilities and context.client_capabilities.roots):
        return []
    answer: object = None
    if (context.protocol_version or "") < _ASKS_IN_A_RESULT:
        with suppress(MCPError, ValueError):  # it fails, keeps silent or gives what is no address of a file
            answer = await context.session.send_request(ListRootsRequest(), ListRootsResult, _PATIENCE)
    elif context.input_responses is None:
        return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
    else:
        answer = context.input_responses.get("roots")
    return [_path(str(root.uri)) for root in answer.roots] if isinstance(answer, ListRootsResult) else []


def _path(uri: str) -> str:
    from urllib.request import url2pathname  # slow to import

    parts = urlsplit(uri)
    host = f"//{parts.netloc}" if parts.netloc not in ("", "localhost") else ""
    return url2pathname(host + parts.path.replace("%3A", ":").replace("%3a", ":"))  # editors write a drive as c%3A


def _working_folder() -> str:
    try:
        return places.normal(os.getcwd())
    except FileNotFoundError:  # it has been deleted, and there would be no way back to it
        os.chdir(Path.home())
        return places.normal(Path.home())
