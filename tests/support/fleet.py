"""Several machines of one person, each with a HOME of its own, and their hub."""

import os
import shutil

from memory_tiered.report import Report
from tests.support.commands import InProcess
from tests.support.world import World


class Machine(World):
    """Using it moves this process into its HOME. It syncs only when told to, unless `hub_auto_sync` is set again."""

    def __init__(self, home, monkeypatch):
        super().__init__(home)
        self.name, self._monkeypatch = home.name, monkeypatch
        self.settings = {"hub_auto_sync": False}

    def enter(self):
        for variable in ("HOME", "USERPROFILE"):
            self._monkeypatch.setenv(variable, str(self.home))
        os.chdir(self.home)

    @property
    def store(self):
        self.enter()
        return super().store

    def night(self, *names, **options):
        self.enter()
        return super().night(*names, **options)

    def cli(self, *arguments, **options):
        self.enter()
        return InProcess()(*arguments, **options)

    def json(self, *arguments, **options):
        self.enter()
        return InProcess().json(*arguments, **options)

    def sync(self, **options):
        """The store alone. `cli("hub", "sync")` also writes the vault and the rule files."""
        from memory_tiered.hub import syncing

        syncing.sync(self.store, report := Report("hub"), **options)
        return report

    def rows(self, query, *values):
        return [tuple(row) for row in self.store.conn.execute(query, values)]

    def history(self, entry_id):
        return [text for (text,) in self.rows("SELECT text FROM versions WHERE entry = ? ORDER BY version", entry_id)]

    def shared(self):
        """Every row that travels, outside sealed projects, with what is worked out from it."""
        from memory_tiered.hub import documents, privacy
        from memory_tiered.hub.tables import KINDS

        found, customs = {}, privacy.Customs(self.store)
        for table, kind in KINDS.items():
            for name in self.rows(f"SELECT {', '.join(kind.key)} FROM {table}"):
                row = documents.read(self.store, table, list(name))
                if row and customs.of_row(kind, row).may_go:
                    found[table, *name] = customs.without_private_past(row) if table == "entries" else row
        weights = "SELECT id, text, status, pinned, project, evidence_count, trust FROM entry_records"
        return found | {row[0]: row for row in self.rows(weights) if customs.of_entry(row[0]).may_go}


class Fleet:
    def __init__(self, postgres, home, monkeypatch):
        self.postgres, self.address = postgres, postgres.new_address()
        self.machines, self.code = [], None
        self._home, self._monkeypatch = home, monkeypatch

    def close(self):
        for machine in self.machines:
            machine.close()

    def machine(self, name, **settings):
        """One that has not joined."""
        (self._home / name).mkdir()
        self.machines.append(machine := Machine(self._home / name, self._monkeypatch))
        machine.configure(**settings)
        return machine

    def copy(self, original, name):
        original.close()
        shutil.copytree(original.home, self._home / name)
        self.machines.append(machine := Machine(self._home / name, self._monkeypatch))
        return machine

    def admit(self, machine):
        """The first makes the hub, and the others join it."""
        if self.code:
            return machine.cli("hub", "join", self.code, "--yes", "--name", machine.name)
        self.code = machine.json("hub", "create", self.address, "--name", machine.name)["code"]
        return None

    def of(self, *names):
        machines = [self.machine(name) for name in names]
        for machine in machines:
            self.admit(machine)
        for machine in machines[:-1]:
            machine.sync()
        return machines

    def ask(self, statement, values=None):
        return self.postgres.ask(self.address, statement, values)

    def settle(self, *machines):
        """Sync until nobody has anything to send, and check that all then hold the same."""
        machines = machines or self.machines
        for _ in range(6):
            reports = [machine.sync() for machine in machines]
            if not any(report.counts["sent"] for report in reports[1:]):
                break
        else:
            raise AssertionError("the machines go on sending")
        first, *others = (machine.shared() for machine in machines)
        for other in others:
            for key in first | other:
                assert first.get(key) == other.get(key), f"{key}:\n{first.get(key)}\n{other.get(key)}"
        for machine in machines:
            assert machine.rows("SELECT kind FROM hub_inbox UNION SELECT kind FROM hub_outbox") == []
            assert machine.rows("PRAGMA foreign_key_check") == []
