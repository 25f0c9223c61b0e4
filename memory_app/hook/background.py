"""Starting work that outlives the hook, and that the agent neither waits for nor kills."""

import os
import sys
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


def _detach(call: HookCall, module: str, *arguments: str) -> None:
    import subprocess  # slow to import, and no prompt needs it

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    subprocess.Popen(
        # -EP: no module may come from the person's project, or from its PYTHONPATH.
        [sys.executable, "-EP", "-c", f"from {module} import main; main()", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=call.home,
        env={**os.environ, "MEMORY_TIERED_HOME": call.home, "MEMORY_TIERED_DB": call.db},
        start_new_session=True,
        creationflags=flags,
    )
