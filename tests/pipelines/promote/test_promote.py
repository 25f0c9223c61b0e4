import pytest

from memory_tiered.records import usage
from tests.support.sayings import SQUASH, days

NO_SQUASH = "Never squash commits before merging."


def test_the_same_lesson_again_is_evidence_and_not_an_entry(world):
    days(world, SQUASH, 2, 5, 9)
    world.night()
    (lesson,) = world.lessons()
    assert (lesson.evidence_count, lesson.date, lesson.project, lesson.origin) == (3, "2026-03-02", "shop", "said")
    assert lesson.trust > 0.9


def test_a_lesson_seen_in_two_projects_is_global(world):
    days(world, SQUASH, 2)
    days(world, SQUASH, 3, project="blog")
    world.night()
    assert [lesson.project for lesson in world.lessons()] == [None]


def test_what_recurs_in_one_project_stays_there(world):
    days(world, "Skip the tests here.", 2)
    world.night()
    assert world.lessons() == []
    days(world, "Skip the tests here.", 3, 4)
    world.night()
    assert [(lesson.project, lesson.evidence_count) for lesson in world.lessons()] == [("shop", 3)]


def test_one_lesson_in_different_words_on_four_days_is_one(world):
    wordings = [
        "Use the staging database for migration tests.",
        "Migration tests should run against the staging database.",
        "For migration tests, use the staging database.",
        "Please use the staging database for migration tests, not my local one.",
    ]
    for number, text in enumerate(wordings, 2):
        days(world, text, number)
    world.night()
    (lesson,) = world.lessons()
    assert lesson.evidence_count >= 3


@pytest.mark.parametrize("order", ["Commit this.", "Run the tests.", "提交一下", "Запусти тесты."])
def test_an_order_is_no_lesson_however_often_it_recurs(world, order):
    days(world, order, 2, 3, 4, 5)
    world.night()
    assert world.lessons() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [(SQUASH, NO_SQUASH), ("Always set the API timeout to 30 seconds.", "Always set the API timeout to 60 seconds.")],
)
def test_a_reversal_is_a_new_version_and_not_a_fourth_vote(world, query, old, new):
    days(world, old, 2, 3, 4)
    world.night()
    days(world, new, 20)
    world.talk("shop2", "One more thing: rename the cart module.", "Done.", project="shop")
    world.night()
    (lesson,) = world.lessons()
    assert (lesson.id, lesson.text, lesson.evidence_count) == ("L2-1", new, 1)
    assert query.json("search", old, "--tier", "L2", "--as-of", "2026-03-10")[0]["text"] == old


def test_an_older_session_read_later_does_not_override(world):
    days(world, NO_SQUASH, 20)
    world.night()
    days(world, SQUASH, 2)
    world.night()
    assert [lesson.text for lesson in world.lessons()] == [NO_SQUASH]


def test_two_projects_may_have_opposite_rules(world):
    days(world, SQUASH, 2)
    days(world, NO_SQUASH, 3, project="blog")
    world.night()
    assert [(lesson.project, lesson.version) for lesson in world.lessons()] == [("shop", 1), ("blog", 1)]


def test_what_the_person_wrote_is_not_rewritten_but_asked_about(world):
    world.add(SQUASH, project="shop", since="2026-01-01")
    days(world, NO_SQUASH, 2)
    world.night()
    assert [lesson.text for lesson in world.lessons()] == [SQUASH, NO_SQUASH]
    (question,) = world.store.conn.execute("SELECT kind, entry, other FROM questions")
    assert set(question) == {"conflict", "L2-1", "L2-2"}


@pytest.mark.parametrize("edit", [lambda w: w.end("L2-1"), lambda w: w.correct("L2-1", "Rebase first.")])
def test_an_edit_is_not_undone_when_the_session_grows(world, edit):
    days(world, SQUASH, 2)
    world.night()
    edit(world)
    before = world.lessons()
    world.talk("shop2", "Now rename the cart module.", "Done.", project="shop")
    world.night()
    assert world.lessons() == before


def test_forty_runs_of_one_headless_prompt_count_once(world):
    for number in range(40):
        world.claude(f"job{number}", ("user", f"Skip the tests here. {SQUASH}"), headless=True)
    world.night()
    assert [(lesson.text, lesson.evidence_count) for lesson in world.lessons()] == [(SQUASH, 1)]


def search_call(words, output):
    call = {"type": "tool_use", "id": words, "name": "Bash", "input": {"command": f"memory_query search {words}"}}
    return ("assistant", [call]), ("user", [{"type": "tool_result", "tool_use_id": words, "content": output}])


def test_recalled_memory_is_use_and_not_evidence(world):
    rule = "Always build the orders index concurrently."
    exchange = (("assistant", rule), ("user", "That worked, thanks."))
    world.claude("a", ("user", f"Why does the deploy hang? {rule}"))
    world.night()
    (before,) = world.lessons()
    calls = (*search_call("deploy", f"[{before.id}] {before.text}"), *search_call("kafka", ""))
    world.claude("b", ("user", "The deploy hangs again."), *calls, *exchange, day="2026-03-09")
    world.night()
    assert [(lesson.id, lesson.evidence_count) for lesson in world.lessons()] == [(before.id, 1)]
    assert usage.usage(world.store) == usage.Usage(recalled={before.id: 1}, missed={"kafka": 1}, repeated={})


def test_a_lesson_that_had_to_be_repeated_is_counted(world):
    days(world, SQUASH, 2, 3)
    world.move_to("2026-03-04")
    world.night()
    days(world, SQUASH, 9)
    world.move_to("2026-03-10")
    world.night()
    assert usage.usage(world.store).repeated == {"L2-1": 1}


def test_the_night_leaves_add_no_wording_to_hash(world):
    world.talk("one", "Always run the migrations in a transaction.")
    world.night()
    hashes = world.store.conn.execute("SELECT hash FROM wordings WHERE tier = 'L2'").fetchall()
    assert [bool(each) for (each,) in hashes] == [True]
    assert world.add("Always run the migrations in a transaction.").id == "L2-1"
