"""What travels, and what comes of a change on two machines at once."""

import sqlite3
from contextlib import closing
from fnmatch import fnmatch

from memory_tiered.editing import edits, reported
from memory_tiered.editing.author import Author
from memory_tiered.hub.tables import KINDS, LOCAL, PARTS
from memory_tiered.records import sessions, vault, versions
from memory_tiered.review import answers, questions

RULE = "Always run the migrations in a transaction."


def test_every_table_either_travels_or_is_local(store):
    tables = [row[0] for row in store.conn.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    places = {
        table: (table in KINDS) + (table in PARTS) + any(fnmatch(table, each) for each in LOCAL) for table in tables
    }
    assert {table for table, count in places.items() if count != 1} == set(), "class it in memory_tiered/hub/tables.py"


def test_a_session_and_its_lesson_reach_the_other_machine(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.talk("one", RULE, "Understood.", project="shop")
    server.night()
    (lesson,) = server.lessons()
    server.pin(lesson.id)
    edits.give_feedback(server.store, Author(), lesson.id, "helped")
    server.sync()
    laptop.cli("hub", "sync")
    assert laptop.get(lesson.id) == server.get(lesson.id)
    assert laptop.turns("L1-1") == [RULE, "Understood."]
    assert lesson.id in laptop.cli("search", "migrations").stdout
    assert laptop.json("search", "migrations")
    (note,) = (laptop.folder / "vault").rglob("*(L1-1).md")
    assert 'memory_machine: "server"' in note.read_text()
    assert laptop.rows("SELECT line FROM primer_lines WHERE entry = ?", lesson.id)
    assert sessions.awaiting_extraction(laptop.store) == []
    fleet.settle()


def test_show_says_which_machine_a_session_came_from(fleet, query):
    server, laptop = fleet.of("server", "laptop")
    session = server.say("Look at the queue.")
    fleet.settle()
    laptop.enter()
    assert "claude, server," in query("show", session).stdout


def test_ids_given_out_offline_stay(fleet):
    server, laptop = fleet.of("server", "laptop")
    made = [server.add("The queue holds ten jobs."), laptop.add("Deploys need a ticket.")]
    fleet.settle()
    assert [(each.id, each.text) for each in laptop.lessons()] == [("L2-1", made[0].text), ("L2-10001", made[1].text)]


def test_a_machine_takes_another_block_before_it_runs_short(fleet):
    server, _ = fleet.of("server", "laptop")
    server.store.conn.execute("UPDATE id_ranges SET next = last WHERE tier = 'L2'")
    server.sync()
    assert [server.add(text).id for text in ("The queue holds ten jobs.", RULE)] == ["L2-10000", "L2-20001"]
    fleet.settle()


def test_both_wordings_are_kept_and_the_review_asks(fleet):
    server, laptop = fleet.of("server", "laptop")
    entry = server.add("The port is 80.")
    fleet.settle()
    server.change(entry.id, "The port is 81.")
    laptop.move_to("2031-01-01")  # no clock decides
    laptop.correct(entry.id, "The port is 82.")
    laptop.sync()
    fleet.settle()
    assert server.history(entry.id) == ["The port is 80.", "The port is 82.", "The port is 81."]
    (question,) = questions.waiting(laptop.store)
    assert (question.kind, question.quotes[0].text) == ("two_wordings", "The port is 82.")
    answers.apply(laptop.store, Author(), question.id, "yes")
    fleet.settle()
    assert (server.get(entry.id).text, questions.waiting(server.store)) == ("The port is 82.", [])


def test_edits_of_different_things_both_hold(fleet):
    server, laptop = fleet.of("server", "laptop")
    pinned, ended = server.add("The port is 80."), server.add("Deploys need a ticket.")
    fleet.settle()
    server.pin(pinned.id)
    server.end(ended.id)
    laptop.change(pinned.id, "The port is 81.")
    laptop.pin(ended.id)
    for machine in (server, laptop):
        vault.save_own_part(
            machine.store, pinned.id, vault.OwnPart(f"Seen on the {machine.name}.", tags=(machine.name,))
        )
    fleet.settle()
    assert [(each.text, each.pinned) for each in server.lessons()] == [("The port is 81.", True)]
    note = vault.own_parts(server.store)[pinned.id]
    assert (note.text, note.tags) == ("Seen on the laptop.\n\nSeen on the server.", ("laptop", "server"))
    assert questions.waiting(server.store) == []


def test_the_night_gives_way_to_an_edit_that_it_had_not_heard_of(fleet):
    server, laptop = fleet.of("server", "laptop")
    lesson = server.learn("The port is 80.")
    fleet.settle()
    server.correct(lesson, "The port is 81.")
    versions.revise(laptop.store, lesson, "refine", "model", text="The web port is 80.")
    fleet.settle()
    assert laptop.get(lesson).text == "The port is 81."


def test_a_note_typed_in_one_vault_appears_in_the_other(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.cli("add", RULE)
    for machine in (server, laptop):
        machine.cli("hub", "sync")
    (note,) = (laptop.folder / "vault").rglob("*(L2-1).md")
    written = note.read_text()
    for addition in ("\nAsk Ana first.\n", "\nAsk Ben first.\n", ""):
        note.write_text(written + addition)
        for machine in (laptop, server):
            machine.cli("hub", "sync")
        assert (
            next((server.folder / "vault").rglob("*(L2-1).md")).read_text().rpartition("-->")[2].strip()
            == addition.strip()
        )


def test_a_lesson_that_recurs_on_two_machines_is_one_with_two_sessions(fleet):
    for machine in fleet.of("server", "laptop"):
        machine.talk(machine.name, RULE, "Understood.")
        machine.night()
    fleet.settle()
    assert [(each.id, each.evidence_count) for each in fleet.machines[1].lessons()] == [("L2-1", 2)]
    assert fleet.machines[0].get("L2-10001").merged_into == "L2-1"


def test_both_ids_of_a_session_that_two_machines_harvested_lead_to_it(fleet, query):
    server, laptop = fleet.of("server", "laptop")
    server.talk("one", RULE, "Understood.")
    laptop.talk("one", RULE, "Understood.", "Now look at the queue.", "It is empty.")
    for machine in (server, laptop):
        machine.night()
    fleet.settle()
    assert [each.id for each in server.entries()] == ["L1-1", "L2-1"]
    assert len(server.turns("L1-1")) == 4
    assert query.json("show", "L1-10001")["id"] == "L1-1"


def test_turns_that_two_machines_numbered_differently_are_all_kept(fleet):
    from memory_tiered.transcript import Message, Session
    from tests.support.stores import save_session

    server, laptop = fleet.of("server", "laptop")
    for machine, said in ((server, "ab"), (laptop, "bcad")):
        messages = [Message(each, "user", f"Look at {each}.", "2026-03-02T10:00:00Z") for each in said]
        session = save_session(machine.store, Session("claude", "one", messages))
    lesson = laptop.learn("Look at c first.", f"{session}.2")
    fleet.settle()
    assert sorted(server.turns("L1-1")) == [f"Look at {each}." for each in "abcd"]
    assert sessions.turn(server.store, server.get(lesson).sources[0]).text == "Look at c."


def test_two_entries_merged_each_into_the_other_leave_one(fleet):
    server, laptop = fleet.of("server", "laptop")
    first, second = server.add("The port is 80.").id, server.add("Deploys need a ticket.").id
    fleet.settle()
    edits.merge(server.store, Author(), first, second)
    edits.merge(laptop.store, Author(), second, first)
    fleet.settle()
    assert [each.id for each in laptop.lessons()] == [first]


def test_a_wall_about_a_machine_is_given_only_there(fleet):
    server, laptop = fleet.of("server", "laptop")
    session = server.say("Run the script.")
    wall = server.learn(
        "Use python3.", f"{session}.1", kind="fix", origin="observed", triggers=("error:python: not found",)
    )
    fleet.settle()
    assert [bool(each.rows("SELECT 1 FROM reaching WHERE id = ?", wall)) for each in (server, laptop)] == [True, False]


def test_the_hub_holds_no_readable_text_name_or_path(fleet):
    (server,) = fleet.of("server")
    server.talk("one", RULE, project=server.repository("code/shop", "git@example.com:acme/shop.git"))
    server.night()
    server.sync()
    dump = fleet.postgres.dump(fleet.address).decode()
    for word in ("migrations", "acme", "shop", "server", "hermes", "L2-1", "entries"):
        assert word.encode().hex() not in dump
        assert word not in dump


def test_followed_notes_stay_here_unless_they_are_shared(fleet):
    server, laptop = fleet.of("server", "laptop")
    (laptop.home / "Notes").mkdir()
    (laptop.home / "Notes" / "Queue.md").write_text("The queue is drained every night at three.\n")
    for shared, held in ((["model"], 0), (["hub"], 1)):
        laptop.configure(notes=[str(laptop.home / "Notes")], share_notes=shared)
        laptop.cli("run")
        fleet.settle()
        assert [len(each.rows("SELECT id FROM entries")) for each in (laptop, server)] == [1, held]


def test_a_stored_secret_stays_off_the_hub_until_it_is_erased(fleet):
    server = fleet.machine("server")
    entry = server.add("The deploy key is in the safe.")
    server.close()
    with closing(sqlite3.connect(server.folder / "memory.db")) as conn, conn:
        for table in ("entries", "versions"):
            conn.execute(f"UPDATE {table} SET text = 'The deploy key is ghp_' || ?", ["a1B2" * 9])
        conn.execute("DELETE FROM state WHERE name = 'secrets.looked'")
    fleet.admit(server)
    (laptop,) = fleet.of("laptop")
    assert laptop.entries() == []
    server.cli("forget", "--secrets", "--yes")
    fleet.settle()
    assert "ghp_" not in laptop.get(entry.id).text


def test_the_work_for_one_change_does_not_grow_with_the_store(fleet):
    server, laptop = fleet.of("server", "laptop")

    def sqlite_steps(more):
        with server.store.write():
            for number in range(more):
                server.learn(f"Queue {number} of {more} is slow.")
        server.sync()
        laptop.sync()
        server.change("L2-1", f"The port is {more}.")
        steps = []
        for machine in (server, laptop):
            machine.store.conn.set_progress_handler(lambda: steps.append(1), 10)
            machine.sync()
            machine.store.conn.set_progress_handler(None, 0)
        return len(steps)

    assert sqlite_steps(10) * 1.3 > sqlite_steps(500)


def test_a_days_report_travels_and_is_written_again_if_the_session_changed_on_both_sides(fleet):
    server, laptop = fleet.of("server", "laptop")
    first, second = server.say("Look at the queue."), server.say("Look at the cache.", days_ago=9)
    fleet.settle()
    for entry in (first, second):
        (day,) = sessions.last_turn_by_day(server.store, entry)
        reported.keep(server.store, entry, {day: reported.ReportedDay(1, done=["Drained it."])})
    laptop.change(second, "Done: Looked.")
    fleet.settle()
    kept = [
        [day.done for day in reported.days_of(sessions.get(laptop.store, each)).values()] for each in (first, second)
    ]
    assert kept == [[["Drained it."]], []]
    assert [sessions.get(server.store, each).reported for each in (first, second)] == [1, 0]
