"""What released versions left in people's homes."""

import hashlib
import os
import sys
import zipfile

import yaml

from tests.support.paths import FIXTURES


def unpack_store(home, version=1):
    """A memory as the release that had this format wrote it. Gives its folder."""
    folder = home / ".memory-tiered"
    folder.mkdir(mode=0o700, exist_ok=True)
    with zipfile.ZipFile(FIXTURES / "stores" / f"format-{version}.zip") as archive:
        archive.extractall(folder)
    (folder / "memory.db").chmod(0o600)
    return folder


def unpack_install(home, release):
    """The launchers, the agents' settings and the job that a release wrote, now naming this Python."""
    # A rule block names its store by a hash of the path.
    owner = hashlib.sha256(bytes((home / ".memory-tiered" / "memory.db").resolve())).hexdigest()[:8]
    places = {"@HOME@": str(home), "@PYTHON@": sys.executable, "@PATH@": os.environ["PATH"], "@OWNER@": owner}
    launchers = home / ".memory-tiered" / "bin"
    for name, text in yaml.safe_load((FIXTURES / "installs" / f"{release}.yaml").read_bytes()).items():
        for placeholder, place in places.items():
            text = text.replace(placeholder, place)
        file = home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        file.chmod(0o700 if file.parent == launchers else 0o600)
    with zipfile.ZipFile(FIXTURES / "installs" / f"{release}-lib.zip") as archive:
        archive.extractall(launchers / "lib")
