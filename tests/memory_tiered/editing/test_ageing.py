from memory_tiered.editing import edits
from memory_tiered.editing.ageing import strength
from memory_tiered.editing.author import Author
from memory_tiered.records import entries


def test_what_is_unused_fades_but_what_was_said_or_pinned_does_not(world, query):
    world.move_to("2026-01-01")
    world.add("Kafka retains events for a week", origin="inferred", actor="agent")
    world.add("Invoices are numbered by year")
    world.pin(world.add("Redis runs on the app host", origin="inferred").id)
    world.add("Deploys are frozen for the sale", expires="2026-02-01")
    world.move_to("2026-12-01")
    world.night("age")
    assert [lesson.strength for lesson in world.lessons()] == [0.35, 1, 1]
    assert "Kafka" in query("search", "kafka").stdout
    assert (entries.get(world.store, "L2-4").status, entries.get(world.store, "L2-4").date) == ("ended", "2026-02-01")
    edits.give_feedback(world.store, Author(), "L2-1", "helped")
    world.night("age")
    assert world.lessons()[0].strength == 1


def test_more_evidence_slows_the_decay():
    assert strength(0, 1) > strength(180, 4) > strength(180, 1) > strength(10_000, 1) > 0
