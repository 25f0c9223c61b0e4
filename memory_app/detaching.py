"""Starting a process that outlives its caller, and that nobody waits for. The hook imports this, so it stays light."""

import os
import sys


def detach(home: str, db: str, module: str, *arguments: str) -> None:
    """Run the function `main` of a module."""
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
        cwd=home,
        env={**os.environ, "MEMORY_TIERED_HOME": home, "MEMORY_TIERED_DB": db},
        start_new_session=True,
        creationflags=flags,
    )
