"""The world's Obsidian folder, as the person sees and edits it."""

import os

import obsidian_sync


class Vault:
    def __init__(self, world):
        self.world = world

    @property
    def root(self):
        return self.world.store.config.vault

    def inside_obsidian(self):
        main = self.world.home / "Main"
        (main / ".obsidian").mkdir(parents=True)
        self.world.configure(vault="~/Main/Memory")
        return main

    def sync(self):
        return self.world.run(obsidian_sync.sync)

    def path(self, part):
        """The one note whose name has this entry's id, or starts with these words."""
        (path,) = [p for p in self.root.rglob("*.md") if f"({part})" in p.name or p.name.startswith(part)]
        return path

    def read(self, part):
        return self.path(part).read_text(encoding="utf-8")

    def edit(self, part, old, new):
        """Replace the last `old`, which for an entry without evidence is its text and not its alias."""
        before, found, after = self.read(part).rpartition(old)
        assert found
        self.path(part).write_text(before + new + after, encoding="utf-8")

    def append(self, part, text):
        self.path(part).write_text(self.read(part) + text, encoding="utf-8")

    def contents(self):
        return {str(p.relative_to(self.root)): p.read_bytes() for p in self.root.rglob("*") if p.is_file()}

    def stamps(self):
        return {path: (os.stat(path).st_ino, os.stat(path).st_mtime_ns) for path in self.root.rglob("*.*")}

    def mentions(self, word):
        return [name for name, data in self.contents().items() if word in name or word.encode() in data]
