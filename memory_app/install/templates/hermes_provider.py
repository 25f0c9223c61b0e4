"""A MemoryProvider for Hermes. Written by `memory-tiered install hermes`; edits to this file are lost.

It runs in Hermes's interpreter, so it uses only the standard library and calls the commands in settings.json.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

_SEARCH, _SAVE = "memory_tiered_search", "memory_tiered_save"
_TOOLS = (
    (_SEARCH, "Search the memory that the user's agents share. Do this before acting.", "query", "A few keywords."),
    (_SAVE, "Save a lasting rule, preference, decision or fix for all the user's agents.", "text", "One sentence."),
)
_HOOK_SECONDS, _TOOL_SECONDS = 5, 90
_providers: "WeakSet[MemoryTiered]" = WeakSet()  # a gateway has one for each chat


class MemoryTiered(MemoryProvider):  # type: ignore[misc]
    name = "memory-tiered"

    def __init__(self) -> None:
        self._settings = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))
        self._session = ""
        self._chat: dict[str, str] = {}
        self._is_attended = True

    def is_available(self) -> bool:
        return True

    def initialize(self, session_id: str, **details: Any) -> None:
        self._session = session_id
        self._chat = {name: str(details[name]) for name in ("platform", "chat_type") if details.get(name)}
        self._is_attended = details.get("agent_context", "primary") == "primary" and details.get("platform") != "cron"
        _providers.add(self)
        _watch_tools()

    def on_session_switch(self, new_session_id: str, **details: Any) -> None:
        self._session = new_session_id
        if details.get("reason") == "compression":
            self._hook("SessionStart", session_id=new_session_id, source="compact")

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return self._hook("UserPromptSubmit", session_id=session_id or self._session, prompt=query)

    def after_call(self, session: str, call: dict[str, Any], result: dict[str, Any]) -> str:
        """What the memory has on a command or an edit, if that was made in this provider's session."""
        if session != self._session:
            return ""
        if result.get("exit_code"):
            error = f"{result.get('output') or ''}\n{result.get('error') or ''}".strip()
            return self._hook("PostToolUseFailure", session_id=session, error=error, **call)
        return self._hook("PostToolUse", session_id=session, **call)

    def on_session_end(self, messages: object) -> None:
        self._hook("SessionEnd", session_id=self._session)

    def on_pre_compress(self, messages: object) -> str:
        self.on_session_end(messages)
        return ""

    def on_memory_write(self, action: str, target: str, content: str, metadata: object = None) -> None:
        """Hermes removes notes to make room, so a removal says nothing about what is true."""
        if action in ("add", "replace") and self._is_attended and self._audience() == (True, "true"):
            _run(self._settings["save"], content, _TOOL_SECONDS)

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [_schema(*tool) for tool in _TOOLS]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        worked, text = self._audience()
        if worked and text != "true":
            worked, text = False, "The memory is not available in a chat that other people may read."
        elif worked and tool_name == _SEARCH:
            search = [sys.executable, "-E", *self._settings["search"], "--", str(args.get("query") or "")]
            worked, text = _run(search, "", _TOOL_SECONDS)
        elif worked:
            worked, text = _run(self._settings["save"], str(args.get("text") or ""), _TOOL_SECONDS)
        return json.dumps({"result": text or "No hits."} if worked else {"error": text}, ensure_ascii=False)

    def _audience(self) -> tuple[bool, str]:
        """Asked each time, because a second person may start to write on a platform at any moment."""
        return _run(self._settings["audience"], json.dumps({"session_id": self._session, **self._chat}), _TOOL_SECONDS)

    def _hook(self, event: str, **fields: object) -> str:
        message = {"hook_event_name": event, "cwd": _folder(), **self._chat, **fields}
        worked, text = _run(self._settings["hook"], json.dumps(message), _HOOK_SECONDS)
        return text if worked else ""


@cache
def _watch_tools() -> None:
    """The context that a provider is registered with drops hooks, so this takes the one that plugins get."""
    with suppress(ImportError, AttributeError, TypeError):  # in a Hermes that differs, prompts still get memory
        from hermes_cli import plugins  # type: ignore[import-not-found]

        context = plugins.PluginContext(plugins.PluginManifest(name=MemoryTiered.name), plugins.get_plugin_manager())
        context.register_hook("transform_tool_result", _with_memory)


def _with_memory(tool_name: str, args: dict[str, Any], result: str, session_id: str = "", **_: Any) -> str | None:
    """The result with one more field, since Hermes goes on to read it as JSON. None leaves it as it is."""
    if not (call := _described(tool_name, args)) or not result.startswith("{"):
        return None
    fields, end = json.JSONDecoder().raw_decode(result)
    text = next(filter(None, (each.after_call(session_id, call, fields) for each in list(_providers))), "")
    return json.dumps({**fields, "memory_tiered": text}, ensure_ascii=False) + result[end:] if text else None


def _described(tool: str, args: dict[str, Any]) -> dict[str, Any]:
    """A command or an edit as the hook knows it."""
    if tool == "terminal":
        return {"tool_name": "Bash", "tool_input": {"command": args.get("command")}}
    if tool == "patch" and args.get("patch"):
        return {"tool_name": "apply_patch", "tool_input": {"command": args["patch"]}}
    if tool in ("patch", "write_file"):
        return {"tool_name": "Edit", "tool_input": {"file_path": args.get("path")}}
    return {}


def _schema(name: str, description: str, argument: str, meaning: str) -> dict[str, Any]:
    properties = {argument: {"type": "string", "description": meaning}}
    parameters = {"type": "object", "properties": properties, "required": [argument]}
    return {"name": name, "description": description, "parameters": parameters}


def _folder() -> str:
    """Hermes's tools may work in another folder than its process does."""
    folder = os.path.expanduser(os.environ.get("TERMINAL_CWD", ""))
    return os.path.abspath(folder) if os.path.isdir(folder) else os.getcwd()


def _run(command: list[str], text: str, seconds: int) -> tuple[bool, str]:
    try:
        done = subprocess.run(
            command, input=text, cwd=_folder(), capture_output=True, encoding="utf-8", errors="replace", timeout=seconds
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return False, f"memory-tiered could not be run ({type(error).__name__}). See `memory-tiered doctor`."
    return done.returncode == 0, (done.stderr if done.returncode else done.stdout).strip()


def register(ctx: Any) -> None:
    ctx.register_memory_provider(MemoryTiered())
