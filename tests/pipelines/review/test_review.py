import re
from dataclasses import replace

import pytest

from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.records import evidence, runs
from memory_tiered.report import Report
from memory_tiered.review import answers, questions
from memory_tiered.text.related import Related
from pipelines.review.stage import review
from tests.support.stores import every_entry


def test_doubles_and_conflicts_are_asked_about_and_look_alikes_are_not(world):
    for text in (
        "Run the tests before every commit",
        "Before committing, run the test suite",
        "The API listens on port 8080",
        "The API listens on port 9090",
        "Access logs are kept for 30 days",
        "Audit logs are kept for 365 days",
    ):
        world.add_earlier(text)
    world.add_earlier("Indent with tabs", project="shop")
    world.add_earlier("Indent with spaces", project="blog")
    assert world.asked() == [("conflict", "L2-4", "L2-3"), ("same", "L2-1", "L2-2")]


def test_a_projects_stated_exception_is_no_conflict(world):
    world.add_earlier("Install packages with pnpm")
    world.add_earlier("In shop, install packages with yarn", project="shop")
    assert world.asked() == []


def test_it_writes_only_questions_and_a_second_run_writes_nothing(world, store):
    for port in (80, 81, 82):
        world.add_earlier(f"The API listens on port {port}", origin="inferred")
    world.say("I live in Lisbon.")
    before = every_entry(store)
    asked, written = world.review(), store.conn.total_changes
    assert asked
    assert world.review() == asked
    assert store.conn.total_changes == written
    assert every_entry(store) == before


def test_nothing_is_compared_again_until_an_entry_changes(world, monkeypatch):
    world.add_earlier("Deploy the shop on Fridays.")
    world.add_earlier("Never deploy the shop on Fridays.", days_ago=10)
    world.add_earlier("The staging port is 8080.")
    world.say("The staging port is 9090.")
    asked, looked_up, close_to = world.asked(), [], Related.close_to
    assert asked == [("conflict", "L2-2", "L2-1"), ("contradicted", "L2-3")]
    monkeypatch.setattr(Related, "close_to", lambda index, text: looked_up.append(text) or close_to(index, text))
    assert (world.asked(), looked_up) == (asked, [])
    world.change("L2-1", "Deploy the blog by hand.")
    assert (world.asked(), len(looked_up)) == (asked[1:], 4)


def test_what_was_compared_does_not_outlive_a_forget(world, store):
    world.add("The staging port is 8080.")
    world.review()
    assert store.state("review.compared")
    world.forget("L2-1")
    assert store.state("review.compared") is None


def test_seven_at_a_time_and_one_fact(world, store):
    for n in range(9):
        world.add_earlier(f"service {n} is never restarted")
        world.add_earlier(f"service {n} is restarted")
    world.say("I live in Lisbon. My name is Ana Reis.")
    assert [question.kind for question in world.review()] == ["conflict"] * 7 + ["about_you"]
    assert store.conn.execute("SELECT count FROM waiting_questions").fetchone()[0] == 8


@pytest.mark.parametrize(
    ("lesson", "words"),
    [
        ("The blog is hosted on Netlify", "We moved the blog from Netlify to Vercel."),
        ("日志保留 30 天", "日志现在只保留 7 天。"),
        ("Релизы по вторникам", "Релизы теперь по четвергам."),
    ],
)
def test_later_words_that_contradict_a_lesson(world, lesson, words):
    world.add_earlier(lesson)
    world.say(words)
    (question,) = world.review()
    assert (question.kind, question.quotes[0].text) == ("contradicted", words)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("Should we deploy on Thursdays?", {}),
        ("We deploy on Thursdays.", {"days_ago": 25}),
        ("We deploy on Thursdays.", {"project": "blog"}),
    ],
)
def test_questions_earlier_words_and_other_projects_contradict_nothing(world, words, options):
    world.add_earlier("We deploy on Tuesdays", project="shop")
    world.say(words, **{"project": "shop"} | options)
    assert world.asked() == []


def test_a_recalled_lesson_that_was_corrected(world):
    lesson, bystander = world.add_earlier("Seed the database with make seed"), world.add_earlier("Sign every tag")
    world.say("No, make seed is gone, there is a fixture loader now.", recalled=[lesson, bystander])
    assert world.asked() == [("corrected", lesson.id)]


def test_said_on_three_days(world):
    lesson = world.add_earlier("Keep answers short")
    for days_ago in (40, 5, 3, 3):
        world.say("Please keep answers short.", days_ago)
    assert world.asked() == []
    world.say("Keep your answers brief, ok?")
    assert world.asked() == [("pin", lesson.id)]


def test_reruns_of_a_headless_prompt_are_one_day(world):
    world.add_earlier("Keep answers short")
    for days_ago in (1, 2, 3):
        world.say("Keep answers short.", days_ago, headless=True)
    assert world.asked() == []


def test_inferred_reported_and_faded(world, store):
    guess = world.add_earlier("The person likes Go", origin="inferred", actor="agent")
    reported, faded = (
        world.add_earlier("Sign every tag"),
        world.add_earlier("The printer jams on card", origin="observed"),
    )
    edits.give_feedback(store, Author(), reported.id, "outdated")
    store.conn.execute("UPDATE entries SET strength = 0.4 WHERE id = ?", [faded.id])
    assert world.asked() == [("reported", reported.id), ("inferred", guess.id), ("faded", faded.id)]


def test_what_would_waste_the_persons_time_is_not_asked(world, store):
    world.add_earlier("Leave the tests unlinted", origin="inferred", actor="extract")
    world.add_earlier("The build hung on a stale lock. Fix: delete it", kind="fix", origin="observed")
    world.add_earlier("The printer jammed. Fix: thinner card", 90, kind="fix", project="kiosk")
    world.add_earlier("Prefers large buttons", 90, kind="fix", origin="inferred", actor="agent", project="kiosk")
    store.conn.execute("UPDATE entries SET strength = 0.4")
    assert world.asked() == []


def test_a_principle_is_asked_about_after_each_change_under_it(world, store):
    lesson, principle = world.add_earlier("Sign every tag"), world.add_earlier("Make history verifiable", tier="L3")
    evidence.rest_on(store, principle.id, [lesson.id])
    for text in ("Sign release tags", "Sign nothing"):
        world.change(lesson.id, text)
        (question,) = world.review()
        assert (question.kind, question.entries[0].id) == ("principle", principle.id)
        answers.apply(store, Author(), question.id, "yes")
        assert world.asked() == []


def test_an_idle_project_until_it_is_mentioned(world):
    lesson = world.add_earlier("Build with Gradle", 60, project="kiosk")
    assert world.asked() == [("idle_project", lesson.id)]
    world.say("Borrow the login page of Kiosk.", project="shop")
    assert world.asked() == []


def test_partial_coverage_asks_no_still_current(world, store):
    world.add_earlier("Build with Gradle", 60, project="kiosk")
    runs.record_stage(store, Report("harvest", problems=["Cannot read a transcript."]), store.now())
    assert world.asked() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rule_file_that_disagrees_until_it_is_put_right(world, home, encoding):
    file = home / "shop" / "AGENTS.md"
    (file.parent / ".git").mkdir(parents=True)
    ours = "<!-- memory-tiered:begin x -->\n- Never sign tags\n<!-- memory-tiered:end -->\n"
    file.write_text(f"# Rules\n\n-\xa0Indent with  \n  **tabs**.\n{ours}", encoding=encoding, newline="\r\n")
    world.add_earlier("Sign tags", project=str(file.parent))
    world.add_earlier("Indent with spaces", project=str(file.parent))
    (question,) = world.review()
    assert question.quotes == (questions.Quoted("~/shop/AGENTS.md", "Indent with tabs."),)
    file.write_text("- Indent with spaces.")
    assert world.review() == []


def test_an_agents_notes_are_compared_and_never_edited(world, store, home):
    (home / "shop" / ".git").mkdir(parents=True)
    notes = home / ".claude" / "projects" / re.sub(r"[\W_]", "-", str(home / "shop")) / "memory" / "MEMORY.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("- The API listens on port 80\n")
    world.add_earlier("The API listens on port 81", project=str(home / "shop"))
    (question,) = world.review()
    answers.apply(store, Author(), question.id, "yes")
    assert notes.read_text() == "- The API listens on port 80\n"
    assert world.review() == []


def test_two_files_that_disagree_and_one_that_cannot_be_read(world, home):
    files = {".claude/CLAUDE.md": b"Reply in English.", ".codex/AGENTS.md": b"Reply in Russian."}
    for name, data in (files | {".gemini/GEMINI.md": "Пиши кратко".encode("cp1251")}).items():
        (home / name).parent.mkdir()
        (home / name).write_bytes(data)
    report = world.run(review)
    (question,) = questions.waiting(world.store)
    assert {quote.source for quote in question.quotes} == {f"~/{name}" for name in files}
    assert "GEMINI.md, line 1, is not UTF-8" in report.problems[0]


def test_a_sealed_project_is_asked_about_only_from_inside(world, store):
    world.add_earlier("The API listens on port 80", project="client")
    world.add_earlier("The API listens on port 81", project="client")
    world.add_earlier("We deploy on Tuesdays")
    world.say("We deploy on Thursdays. I work for Initech.", project="client")
    store.conn.execute("UPDATE projects SET sealed = 1")
    assert world.review() == []
    assert store.conn.execute("SELECT count FROM waiting_questions").fetchone()[0] == 0
    assert [question.kind for question in questions.waiting(store, inside="client")] == ["conflict"]


def test_it_speaks_the_persons_language(world, store):
    world.add_earlier("Релизы по вторникам", origin="inferred")
    assert "вывод агента" in world.review()[0].wording
    store.config = replace(store.config, language="zh")
    assert world.review()[0].choices[0].label == "是"


def test_a_doubtful_rule_is_asked_about_and_saved_with_its_evidence(world):
    rule = "Use snake_case for all table names."
    first, second = (world.say(f"Add a table for {name}. {rule}", project="shop") for name in ("carts", "refunds"))
    (question,) = world.review()
    assert (question.kind, question.quotes[0].text) == ("keep", rule)
    answers.apply(world.store, Author(), question.id, "yes")
    (lesson,) = world.lessons()
    assert (lesson.text, lesson.project, lesson.kind) == (rule, "shop", "rule")
    assert set(lesson.sources) == {f"{first}.1", f"{second}.1"}
    assert world.asked() == []


def test_a_doubtful_rule_that_was_declined_is_not_asked_about_when_said_again(world):
    world.say("Use snake_case for all table names.", days_ago=3)
    (question,) = world.review()
    answers.apply(world.store, Author(), question.id, "no")
    world.say("Use snake_case for all table names.")
    assert (world.asked(), world.lessons()) == ([], [])


def test_doubtful_rules_are_few_and_an_unmarked_one_has_to_recur(world):
    world.say("Skip the browser tests on draft branches.")
    assert world.asked() == []
    for things in ("table names", "queue topics", "feature flags", "metric labels"):
        world.say(f"Use snake_case for all {things}.")
    world.say("Skip the browser tests on draft branches.")
    first, _ = world.review()
    assert "browser tests" in first.quotes[0].text
