"""What is forgotten or sealed leaves the other machines, and the hub."""

from memory_tiered.hub import link
from memory_tiered.hub.cipher import Cipher, HubRecord
from memory_tiered.records import vault

RULE = "Always feed the zebrafish before a deploy."


def on_hub(fleet):
    """All that the hub holds, as one who has the code would read it."""
    cipher = Cipher(link.read_code(fleet.code).key)
    records = fleet.ask("SELECT key, revision, data FROM memory_tiered_documents")
    return str([cipher.decrypt(HubRecord(*each)) for each in records]).lower()


def sync_with_files(*machines):
    for machine in machines:
        machine.cli("hub", "sync")


def test_forget_wins_over_edits_and_reaches_backups_and_the_vault(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.talk("one", "Look at the queue.", "It is empty.", RULE, "Understood.")
    server.night()
    sync_with_files(server, laptop)
    laptop.cli("backup")
    # What the server cannot know of: an edit, a note, the words said again, and the same lesson under another id.
    laptop.change("L2-1", "Always feed the zebrafish twice before a deploy.")
    vault.save_own_part(laptop.store, "L2-1", vault.OwnPart("The zebrafish are upstairs."))
    laptop.add(RULE, project="shop")
    laptop.talk("two", "Look at the logs.", "They are clean.", RULE)
    laptop.night("harvest")
    assert "have not heard yet: laptop" in server.cli("forget", "L2-1", "--yes").stdout
    server.sync()
    assert [each["has_heard"] for each in server.json("hub", "status")["machines"]] == [False, True]
    sync_with_files(laptop, server)
    assert laptop.holding("zebrafish") == server.holding("zebrafish") == []
    assert "zebrafish" not in on_hub(fleet)
    assert all(each["has_heard"] for each in server.json("hub", "status")["machines"])
    fleet.settle()


def test_an_edit_that_reached_the_hub_first_does_not_bring_it_back(fleet):
    server, laptop = fleet.of("server", "laptop")
    entry = server.add(RULE, project="aquarium")
    fleet.settle()
    laptop.change(entry.id, "Never feed the zebrafish.")
    vault.save_own_part(laptop.store, entry.id, vault.OwnPart("The zebrafish are upstairs."))
    laptop.add("The zebrafish tank is heated.", project="aquarium")
    laptop.sync()
    server.cli("forget", "--project", "aquarium", "--yes")
    sync_with_files(server)
    assert server.holding("zebrafish") == []
    assert "zebrafish" not in on_hub(fleet)
    sync_with_files(laptop)
    assert laptop.holding("zebrafish") == laptop.holding("aquarium") == []
    fleet.settle()


def test_a_project_that_a_joining_store_once_forgot_is_not_taken_from_the_others(fleet):
    (server,) = fleet.of("server")
    entry = server.add("The port is 80.", project="shop")
    server.sync()
    laptop = fleet.machine("laptop")
    laptop.add(RULE, project="shop")
    laptop.cli("forget", "--project", "shop", "--yes")
    fleet.admit(laptop)
    fleet.settle()
    assert [each.id for each in laptop.lessons()] == [entry.id]


def test_a_summary_that_only_the_origin_can_rewrite_is_rewritten_everywhere(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.talk("one", "Look at the queue.", "It is empty.")
    server.night()
    fleet.settle()
    server.talk("one", "Count the zebrafish.", "There are nine zebrafish.")
    server.night()
    server.sync()
    laptop.forget("L1-1.2")
    sync_with_files(laptop)
    laptop.cli("backup")
    server.forget("L1-1.3")
    sync_with_files(server, laptop, server)
    assert laptop.holding("zebrafish") == server.holding("zebrafish") == []
    fleet.settle()


def test_sealed_and_excluded_projects_never_leave(fleet):
    server = fleet.machine("server", sealed=["aquarium"])
    for project in ("aquarium", "terrarium"):
        server.talk(project, RULE, "Understood.", project=project)
    server.night()
    server.configure(exclude=["terrarium"])
    server.add("The port is 80.")
    fleet.admit(server)
    assert "port is 80" in on_hub(fleet)
    assert [word for word in ("zebrafish", "aquarium", "terrarium") if word in on_hub(fleet)] == []
    server.configure(exclude=[])
    server.sync()
    assert "terrarium" in on_hub(fleet)


def test_a_later_seal_travels_and_each_machine_keeps_its_own(fleet):
    server, laptop, desktop = fleet.of("server", "laptop", "desktop")
    for machine, word in ((server, "zebrafish"), (laptop, "axolotl")):
        machine.talk(word, f"Always feed the {word} before a deploy.", "Understood.", project="aquarium")
        machine.night()
    sync_with_files(server, laptop, desktop, server)
    for machine in fleet.machines:
        machine.cli("backup")
    laptop.add("The axolotl tank is cold.", project="aquarium")
    server.configure(sealed=["aquarium"])
    sync_with_files(server, laptop, desktop)
    assert server.holding("axolotl") == laptop.holding("zebrafish") == []
    assert [
        word for word in ("zebrafish", "axolotl", "aquarium") if word in on_hub(fleet) or desktop.holding(word)
    ] == []
    assert [[each.sealed for each in machine.entries()] for machine in (server, laptop)] == [[True] * 2, [True] * 3]
    server.configure(sealed=[])
    fleet.settle()
    assert [each.sealed for each in desktop.entries()] == [False] * 5


def test_a_seal_that_came_and_went_while_a_machine_was_away_loses_nothing(fleet):
    server, laptop = fleet.of("server", "laptop")
    laptop.talk("one", RULE, "Understood.", project="aquarium")
    laptop.night()
    fleet.settle()
    for sealed in (["aquarium"], []):
        server.configure(sealed=sealed)
        server.sync()
    fleet.settle()
    assert [each.evidence_count for each in server.lessons()] == [1]


def test_a_session_that_goes_into_a_seal_is_withdrawn_with_its_lesson(fleet):
    server, laptop = fleet.of("server", "laptop")
    repository = server.repository("shop")
    (repository / "private").mkdir()
    server.claude("one", ("user", RULE), cwd=repository / "private")
    server.night()
    sync_with_files(server, laptop)
    assert laptop.holding("zebrafish")
    server.configure(sealed=[str(repository / "private")])
    sync_with_files(server, laptop)
    assert laptop.holding("zebrafish") == []
    assert "zebrafish" not in on_hub(fleet)


def test_a_clone_that_is_met_later_is_sealed_too(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.configure(sealed=["aquarium"])
    for machine in (server, laptop):
        machine.talk(machine.name, RULE, project=machine.repository("aquarium", "git@example.com:acme/aquarium.git"))
        machine.night()
        machine.sync()
    assert "zebrafish" not in on_hub(fleet)
    assert all(each.sealed for each in laptop.entries())


def test_what_a_lost_machine_wrote_outlives_a_seal(fleet):
    server, laptop = fleet.of("server", "laptop")
    laptop.add(RULE, project="aquarium")
    fleet.settle()
    server.cli("hub", "leave", "laptop")
    server.configure(sealed=["aquarium"])
    server.sync()
    assert [(each.text, each.sealed) for each in server.lessons()] == [(RULE, True)]


def test_a_sealed_lesson_stays_where_it_was_learned_and_where_it_was_reworded(fleet):
    server, laptop, desktop = fleet.of("server", "laptop", "desktop")
    server.talk("one", RULE, "Understood.", project="aquarium")
    server.night()
    fleet.settle()
    laptop.change("L2-1", "Always feed the zebrafish twice.")
    desktop.pin("L2-1")
    fleet.settle()
    desktop.configure(sealed=["aquarium"])
    fleet.settle()
    assert [[each.id for each in machine.entries()] for machine in fleet.machines] == [["L1-1", "L2-1"], ["L2-1"], []]
