"""One sync: look at the folder, take in hand edits, and work out which pages to write.

What reads a hand edit or clears a stray note is slow to import and seldom needed, so it is imported where it is used.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout

from memory_tiered.config import Config
from memory_tiered.errors import MemoryTieredError, RefusedError
from memory_tiered.files import read_text
from memory_tiered.forget import lost, owed
from memory_tiered.records import entries, exposure, vault
from memory_tiered.records.vault import Written, WrittenFiles
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.storage.store import Store, hashed
from memory_tiered.words import LANGUAGES, words_for
from obsidian_sync import earlier, note, settings, wording
from obsidian_sync.catalog import BRIEFS, HOME, REVIEW, Catalog, kind_of
from obsidian_sync.folder import OFFLOADED, File, Folder, id_in_name, left_at, place_of
from obsidian_sync.night_status import last_night, out_of_step, unread

_READER = "vault"
_SETTINGS, _STATUS, _STRAYS = vault.SETTINGS, "vault.status", "vault.strays"
_LOCK_WAIT_SECONDS = 120
_FEW_CHANGES = 200
_ALWAYS_DUE = frozenset((HOME, REVIEW))
_GIT_CONFLICT = re.compile(r"^<{7} .*^={7}$", re.MULTILINE | re.DOTALL)


class VaultError(MemoryTieredError):
    """The vault cannot be written now."""


def is_mounted(config: Config) -> bool:
    return config.vault.parent.is_dir() or config.vault.is_relative_to(config.home)


def read_edits(store: Store, report: Report) -> None:
    """Take in what the person changed by hand, if anything."""
    sync(store, report, only_if_edited=True)


def sync(store: Store, report: Report, *, only_if_edited: bool = False, whole: bool = True) -> None:
    """Take in hand edits, and then write the pages that show something new.

    Without `whole`, or later in a night that found no edit, the folder is looked through only if one of those pages
    is not as we left it.
    """
    config = store.config
    if not is_mounted(config):
        if only_if_edited:
            return
        raise VaultError(
            f"{config.vault.parent} is missing, so the vault is taken as not mounted. Mount it, or correct"
            f" `vault:` in {config.file}, and run `memory-tiered sync`."
        )
    if config.vault.exists() and not config.vault.is_dir():
        raise VaultError(f"{config.vault} is a file. Set `vault:` in {config.file} to a folder.")
    with _one_at_a_time(store), _naming_no_note(config):
        run = _Sync(store, report)
        if (store.has_read_vault or not whole) and run.touch_up():
            return
        run.survey()
        if run.folder.other_store and not run.folder.paths:
            report.problem(
                f"{config.vault} belongs to another store, so it was left alone. Move it away, or give this store"
                " a folder of its own with `vault:`."
            )
        elif run.take_edits() or not only_if_edited:
            run.write()


def clear_earlier(store: Store, *, afresh: bool) -> list[str]:
    """Clear the earlier vaults that a `forget` has not reached yet, or all `afresh`. Returns what is out of reach."""
    from obsidian_sync import strays

    config, key, missed = store.config, _key(store), []
    with _one_at_a_time(store), _naming_no_note(config):
        if afresh:
            earlier.owe_all(config, key)
        for root in earlier.owed(config, key):
            # It may be deleted or only not mounted, so it is named once, and looked for ever after.
            if not (os.path.isdir(root) and (not os.access(root, os.R_OK) or any(root.iterdir()))):
                missed += [f"The earlier vault {root}, which is empty or not there. Each night looks again."] * afresh
                continue
            current = Folder(config.vault, key).survey(WrittenFiles(store).places())
            if left := strays.clear_earlier(Catalog(store, wording.vault_language(store)), root, key, current):
                missed.append(f"In the earlier vault {root}: {_listed(left)}.")
            else:
                earlier.settle(config, key, root)
    return missed


def ids_shown(config: Config) -> set[str]:
    """The entries that have a note in the vault, or in an earlier one."""
    ids = set()
    for root in filter(os.path.isdir, earlier.every(config) | {config.vault}):
        folder = Folder(root).survey()
        for file in (*folder.others, *folder.outside):
            ids.add(note.parse(folder.peek(file) or "").page or id_in_name(file.path) or "")
    return ids


def _key(store: Store) -> str:
    return hashed(store.state("store") or "")[:8]


def _links_lead_to_the_forgotten(store: Store) -> bool:
    """Our templates link to each entry whose words they show. The person's own may not."""
    places, own_templates = owed.read(store).places, settings.template_folders(store.config)[0]
    return owed.VAULT in places and owed.EVERY_PAGE not in places and not any(own_templates.glob("*.j2"))


def _listed(reasons: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(reasons))


@contextmanager
def _naming_no_note(config: Config) -> Iterator[None]:
    """A note's name is made of its entry's words, and an error goes into the log and the night's record."""
    try:
        yield
    except OSError as error:
        raise VaultError(
            f"The vault {config.vault} cannot be written: {error.strerror or error}."
            " Mend that, and run `memory-tiered sync`."
        ) from None


@contextmanager
def _one_at_a_time(store: Store) -> Iterator[None]:
    if store.dry_run:
        yield
        return
    try:
        with FileLock(f"{store.config.db}.vault.lock", timeout=_LOCK_WAIT_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise VaultError("Another program is still writing the vault. Run `memory-tiered sync` later.") from None


def _status(store: Store) -> str:
    """It differs when Home or Review has news, though no entry has changed."""
    news = last_night(store), unread(store), exposure.kinds(store), out_of_step(store)
    return hashed(repr(news), repr(questions.waiting_ids(store)))


def _showing(catalog: Catalog, changed: Sequence[str]) -> set[str]:
    return catalog.reached_by(changed) | vault.pages_linking_to(catalog.store, changed)


class _Sync:
    def __init__(self, store: Store, report: Report) -> None:
        self.store, self.report = store, report
        self.key = _key(store)
        self.language = wording.vault_language(store)
        self.written = WrittenFiles(store)
        self.fingerprint = settings.fingerprint(store.config, self.language, store.today()[:4])
        # After a change of `vault:`, this may be an earlier one, with notes that the record no longer has.
        self.is_unsure = self.fingerprint != store.state(_SETTINGS) or owed.VAULT in owed.read(store).places
        self.folder = Folder(store.config.vault, self.key)
        self.strays: list[File] = []  # notes of ours that are left for the person's sake
        self.due: set[str] = set()  # pages to render again
        self.renamed: set[str] = set()
        self.held: set[str] = set()  # pages that cannot be read, and so must not be written

    def touch_up(self) -> bool:
        """Write what is due with no look at the other notes. Returns False, and writes nothing, if that will not do."""
        if self.is_unsure or self.store.state(_STRAYS):  # any edit may be what a stray note waits for
            return False
        changed, position = self.store.changes_for(_READER)
        if len(changed) > _FEW_CHANGES or entries.gone(self.store, changed):
            return False
        catalog, status = Catalog(self.store, self.language), _status(self.store)
        due = _showing(catalog, changed)
        found = {page: left_at(catalog, self.written, page) for page in due | _ALWAYS_DUE | {BRIEFS}}
        if not all(self._is_as_left(catalog, page, file) for page, file in found.items()):
            return False
        if changed or status != self.store.state(_STATUS):
            self.due = due
            self.folder.paths.update((page, file.path) for page, file in found.items() if file)
            self._write_due(catalog, position, status)
        return True

    def _is_as_left(self, catalog: Catalog, page: str, file: File | None) -> bool:
        if file:
            return self.folder.stamp(file.path) == file.stamp
        # An entry's id sets its name apart. Any other new page needs the names of all the notes.
        return not self.written.get(page) and (kind_of(page) == "entry" or not catalog.exists(page))

    def survey(self) -> None:
        folder = self.folder.survey(self.written.places(), cut_short=self.is_unsure)
        is_as_left = not (folder.touched or folder.missing or folder.leftovers)
        self.store.has_read_vault = is_as_left and bool(self.store.night)

    def take_edits(self) -> bool:
        """Returns whether a note was edited. It must then be written at once, so that the next edit builds on it."""
        catalog, edited = Catalog(self.store, self.language), False
        # Review comes last, since an answer applies only to what was shown, and an edit changes that.
        for page in sorted(self.folder.touched, key=lambda page: page == REVIEW):
            edited |= self._look_at(catalog, page, self.folder.touched[page])
        inboxes = tuple(f"{words_for('vault', code)['folders']['inbox']}/" for code in LANGUAGES)
        if dropped := [file for file in self.folder.others if file.path.startswith(inboxes)]:
            from obsidian_sync import inbox

            edited |= inbox.take(self.store, self.folder, dropped, self.report)
        return edited

    def _look_at(self, catalog: Catalog, page: str, file: File) -> bool:
        from obsidian_sync import intake

        known = self.written.get(page)
        written = (known or Written(page, ""))._replace(place=place_of(file.path))
        self.written.put(written._replace(stamp=OFFLOADED) if file.stamp == OFFLOADED else written)
        self.due.add(page)
        found = None if file.stamp == OFFLOADED else self._read(catalog, page, file)
        if found is None:
            return False
        if note.is_foreign(found) or self._is_stray(catalog, page, found, was_recorded=known is not None):
            self.strays.append(file)
            del self.folder.paths[page]
            if not known:
                self.written.remove(page)
                self.due.remove(page)
            return False
        if known and known.place != written.place:
            self.renamed.add(page)
            # We may have renamed it ourselves, in a sync that the store has no record of.
            is_later = found.mark != known.mark and file.path.endswith(f"({page}).md")
            is_ours = is_later or (catalog.exists(page) and file.path == catalog.path(page))
            written = written._replace(moved=not is_ours)
        differs = intake.take(catalog, written, found, self.report)
        self.written.put(written._replace(stamp=file.stamp, digest="" if differs else written.digest))
        return differs

    def _is_stray(self, catalog: Catalog, page: str, found: note.Note, *, was_recorded: bool) -> bool:
        """Whether the note is of a page that a restore took back, and has something that is nowhere else."""
        if lost.is_lost(self.store, page):
            from obsidian_sync import strays

            return strays.offer_back(self.store, page, found)
        is_forgotten = self.store.is_forgotten(lost.id_key(self.store, page))
        return bool(found.own) and not (was_recorded or is_forgotten or catalog.exists(page))

    def _read(self, catalog: Catalog, page: str, file: File) -> note.Note | None:
        path = self.folder.root / file.path
        try:
            content = read_text(path)
            if _GIT_CONFLICT.search(content):
                raise RefusedError(f"{path} has a merge conflict. Resolve it, or delete the note.")
        except RefusedError as error:
            if not catalog.exists(page) and kind_of(page) != "entry":
                return None  # it is about to be removed, and its name may be forgotten
            told = str(error).replace(str(path), f"The note of {page}" if kind_of(page) == "entry" else file.path)
            self.report.problem(f"{told} Until then it is left as it is.")
            self.held.add(page)
            return None
        return note.parse(content)

    def write(self) -> None:
        store = self.store
        store.set_state(_STRAYS, "1" if self.strays else "")
        changed, position = store.changes_for(_READER)
        if not store.dry_run:
            earlier.remember(store.config, self.key, has_notes=bool(self.folder.paths))
        is_owed = owed.VAULT in owed.read(store).places
        status = _status(store)
        self.due |= self.folder.missing
        same_settings = self.fingerprint == store.state(_SETTINGS)
        if not (changed or self.due or is_owed) and same_settings and status == store.state(_STATUS):
            return
        catalog = Catalog(store, self.language)
        forgotten = is_owed or entries.gone(store, changed)
        is_clear = is_owed and not store.dry_run and self._clear_strays(catalog)
        if forgotten and (copies := self.folder.copies()):
            self.report.problem(
                f"The vault holds copies of our notes that we did not make ({copies}), such as a sync tool's conflict"
                " copies. They may still show what was forgotten, so look them over."
            )
        if same_settings and (not forgotten or _links_lead_to_the_forgotten(store)):
            self.due |= _showing(catalog, changed)
            if forgotten:  # an offloaded note may be older than the record of its links
                self.due.update(page for page, _, stamp in self.written.places() if stamp == OFFLOADED)
        else:
            self.due.update(self.folder.paths, catalog.every_page())
        del changed  # it may name every entry
        self.due.add(BRIEFS)
        self._write_due(catalog, position, status, is_clear=is_clear)

    def _write_due(self, catalog: Catalog, position: int, status: str, *, is_clear: bool = False) -> None:
        from obsidian_sync.writer import Writer  # slow to import

        store = self.store
        # Should this sync be cut short, the next one goes over every page.
        store.set_state(_SETTINGS, "")
        writer = Writer(catalog, self.folder, self.written, self.key, self.report)
        self.due |= _ALWAYS_DUE
        writer.write(self.due, self.renamed, self.held)
        with store.write():
            store.drained(_READER, position)
            store.set_state(_SETTINGS, self.fingerprint)
            store.set_state(_STATUS, status)
            wording.remember_language(store, self.language)
            if is_clear:
                owed.settle(store, owed.VAULT, owed.EVERY_PAGE)

    def _clear_strays(self, catalog: Catalog) -> bool:
        from obsidian_sync import strays

        if left := _listed(strays.clear(catalog, self.folder, self.strays, self.key)):
            self.report.problem(f"The vault may still show what was forgotten: {left}.")
        return not left
