"""Three stores are driven through random edits, nights, forgets, seals, restores and spells offline."""

import os
import random
from contextlib import suppress
from itertools import count

import pytest

from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.forget import forgetting
from memory_tiered.records import entries, vault
from memory_tiered.storage import upkeep
from memory_tiered.transfer import restoring

SEEDS = range(*map(int, os.environ.get("HUB_SEEDS", "0 4").split()))
STEPS = 70
PROJECTS = (None, "shop", "blog", "bank")
RULES = ("Always run the linter before a commit.", "Never push to the main branch.", "Always write dates in UTC.")


class Person:
    """Each text has a word of its own, by which it is found again."""

    def __init__(self, fleet, seed):
        self.fleet, self.random = fleet, random.Random(seed)
        self.machines = fleet.of("server", "laptop", "desktop")
        self.offline, self.backups, self.numbers = set(), {}, count()
        self.said = {}  # each word: the machine on which it was written, and its entry's key
        self.unsent = {machine: set() for machine in self.machines}
        self.ids = {}  # each entry's key, by every id that was given out
        self.forgotten, self.taken_back, self.bank = set(), set(), set()

    def word(self):
        return "zq" + "".join(self.random.choices("bcdfghjklmnpqrtvwxz", k=8))

    def pick(self, machine, tier="L2"):
        found = [each for each in machine.entries(tier) if not each.sealed]
        return self.random.choice(found) if found else None

    def note(self, machine, word, entry):
        self.said[word] = machine, entry.key
        self.unsent[machine].add(word)
        assert self.ids.setdefault(entry.id, entry.key) == entry.key

    def add(self, machine):
        word = self.word()
        entry = machine.add(
            f"The {word} service listens on port {next(self.numbers)}.", project=self.random.choice(PROJECTS)
        )
        self.note(machine, word, entry)

    def reword(self, machine):
        if entry := self.pick(machine):
            word = self.word()
            edit = self.random.choice((machine.change, machine.correct))
            self.note(machine, word, edit(entry.id, f"The {word} queue holds {next(self.numbers)} jobs."))

    def edit(self, machine):
        if (entry := self.pick(machine)) and (other := self.pick(machine)):
            store, author = machine.store, Author()
            self.random.choice(
                (
                    lambda: edits.set_pinned(store, author, entry.id, not entry.pinned),
                    lambda: edits.end(store, author, entry.id),
                    lambda: edits.revert(store, author, entry.id, 1),
                    lambda: edits.give_feedback(store, author, entry.id, "helped"),
                    lambda: entry.project == other.project and edits.merge(store, author, entry.id, other.id),
                    lambda: vault.save_own_part(store, entry.id, vault.OwnPart(f"Note {next(self.numbers)}")),
                )
            )()

    def night(self, machine):
        word, session = self.word(), f"s{next(self.numbers)}"
        turns = (f"Look at the {word} module. {self.random.choice(RULES)}", "Done.")
        machine.talk(session, *turns, project=self.random.choice(PROJECTS))
        machine.night()
        (key,) = machine.rows("SELECT key FROM entries JOIN sessions ON entry = id WHERE session = ?", session)[0]
        self.note(machine, word, entries.with_key(machine.store, key))

    def forget(self, machine):
        if entry := self.pick(machine, self.random.choice(("L1", "L2", "L2"))):
            plan = forgetting.preview(machine.store, Author(), entry.id)
            self.forgotten |= {machine.get(each.id).key for each in plan.entries}
            forgetting.apply(machine.store, plan)

    def seal(self, machine):
        machine.configure(sealed=[] if machine.settings.get("sealed") else ["bank"])

    def back_up(self, machine):
        self.backups[machine] = restoring.save_copy(machine.store, restoring.label_now("manual"))

    def restore(self, machine):
        """What was neither sent nor backed up is taken back, as the person asked."""
        if machine in self.backups:
            config = machine.store.config
            machine.close()
            restoring.restore(config, self.backups[machine])
            self.taken_back |= self.unsent[machine] | self.of_bank(machine)

    def of_bank(self, machine):
        return {word for word, (writer, key) in self.said.items() if writer is machine and key in self.bank}

    def toggle(self, machine):
        self.offline ^= {machine}

    def sync(self, machine):
        if machine not in self.offline:
            machine.sync()
            self.unsent[machine].clear()

    def live(self):
        weights = {"add": 6, "reword": 8, "edit": 8, "night": 5, "forget": 2, "seal": 1, "back_up": 1, "restore": 1}
        weights |= {"toggle": 2, "sync": 14}
        for action in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            machine = self.random.choice(self.machines)
            with suppress(RefusedError, NotFoundError):
                getattr(self, action)(machine)
            self.bank |= {key for (key,) in machine.rows("SELECT key FROM entries WHERE project = 'bank'")}


def keys_holding(machine, word):
    query = "SELECT key FROM entries WHERE id IN (SELECT entry FROM versions WHERE instr(text, ?1)"
    return {key for (key,) in machine.rows(f"{query} UNION SELECT entry FROM turns WHERE instr(text, ?1))", word)}


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_with_one_memory(fleet, seed):
    person = Person(fleet, seed)
    person.live()
    fleet.settle()
    for machine in person.machines:
        machine.cli("sync")
        assert upkeep.index_faults(machine.store) == []
    tombstones = forgetting.tombstones(person.machines[0].store)
    assert person.forgotten <= tombstones
    files = {machine: b"".join(machine.files().values()).decode(errors="ignore") for machine in person.machines}
    for word, (writer, key) in person.said.items():
        holders = {machine for machine in person.machines if word in files[machine]}
        entry = entries.with_key(writer.store, key)
        if key in tombstones:
            assert not holders, word
        elif entry and entry.sealed:
            # Each machine that made or reworded an entry keeps it, with its history.
            writers = {machine for machine, other in person.said.values() if other == key}
            assert {each.name for each in holders - writers} <= {entry.machine}, word
        elif word not in person.taken_back and not (
            entry and entry.tier == "L1" and "Look at" not in str(writer.turns(entry.id))
        ):
            assert all(key in keys_holding(machine, word) for machine in person.machines), word
    for entry_id, key in person.ids.items():
        for machine in person.machines:
            assert machine.rows("SELECT key FROM entries WHERE id = ?", entry_id) in ([], [(key,)])
