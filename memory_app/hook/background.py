"""Starting work that outlives the hook, and that the agent neither waits for nor kills."""

import os
import time

from memory_app.hook.protocol import HookCall

# A night that cannot finish is not started again by every new session.
_NIGHT_PAUSE_SECONDS = 600


def start_night(call: HookCall) -> None:
    marker = os.path.join(call.cache, "night-started")
    try:
        if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < _NIGHT_PAUSE_SECONDS:
            return
        os.makedirs(call.cache, 0o700, exist_ok=True)
        with open(marker, "w"):
            _detach(call, "memory_app.cli", "run", "--due", "--from-hook")
    except OSError:
        return  # the session still gets its context


def start_harvest(call: HookCall) -> None:
    transcript = call.fields.get("transcript_path", "")
    if call.session or transcript:
        path = transcript and os.path.abspath(os.path.expanduser(transcript))
        _detach(call, "memory_app.hook.session_end", call.agent, call.session, path)


def start_sealing(call: HookCall) -> None:
    _detach(call, "memory_app.hook.new_seal")


def start_sync(call: HookCall) -> None:
    if os.path.exists(f"{call.db}.hub"):
        _detach(call, "memory_app.sharing")


def _detach(call: HookCall, module: str, *arguments: str) -> None:
    from memory_app.detaching import detach

    detach(call.home, call.db, module, *arguments)
