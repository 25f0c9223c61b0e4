import re
from dataclasses import replace

import pytest

from memory_tiered.editing import edits
from memory_tiered.records import entries, evidence, runs
from memory_tiered.report import Report
from memory_tiered.review import answers, questions


def test_doubles_and_conflicts_are_asked_about_and_look_alikes_are_not(person):
    for text in (
        "Run the tests before every commit",
        "Before committing, run the test suite",
        "The API listens on port 8080",
        "The API listens on port 9090",
        "Access logs are kept for 30 days",
        "Audit logs are kept for 365 days",
    ):
        person.saves(text)
    person.saves("Indent with tabs", project="shop")
    person.saves("Indent with spaces", project="blog")
    assert person.is_asked() == [("conflict", "L2-4", "L2-3"), ("same", "L2-1", "L2-2")]


def test_a_projects_stated_exception_is_no_conflict(person):
    person.saves("Install packages with pnpm")
    person.saves("In shop, install packages with yarn", project="shop")
    assert person.is_asked() == []


def test_it_writes_only_questions_and_a_second_run_writes_nothing(person, store):
    for port in (80, 81, 82):
        person.saves(f"The API listens on port {port}", origin="inferred")
    person.says("I live in Lisbon.")
    before = entries.select(store)
    asked, written = person.night(), store.conn.total_changes
    assert asked
    assert person.night() == asked
    assert store.conn.total_changes == written
    assert entries.select(store) == before


def test_seven_at_a_time_and_one_fact(person, store):
    for n in range(9):
        person.saves(f"service {n} is never restarted")
        person.saves(f"service {n} is restarted")
    person.says("I live in Lisbon. My name is Ana Reis.")
    assert [question.kind for question in person.night()] == ["conflict"] * 7 + ["about_you"]
    assert store.conn.execute("SELECT count FROM waiting_questions").fetchone()[0] == 8


@pytest.mark.parametrize(
    ("lesson", "words"),
    [
        ("The blog is hosted on Netlify", "We moved the blog from Netlify to Vercel."),
        ("日志保留 30 天", "日志现在只保留 7 天。"),
        ("Релизы по вторникам", "Релизы теперь по четвергам."),
    ],
)
def test_later_words_that_contradict_a_lesson(person, lesson, words):
    person.saves(lesson)
    person.says(words)
    (question,) = person.night()
    assert (question.kind, question.quotes[0].text) == ("contradicted", words)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("Should we deploy on Thursdays?", {}),
        ("We deploy on Thursdays.", {"days_ago": 25}),
        ("We deploy on Thursdays.", {"project": "blog"}),
    ],
)
def test_questions_earlier_words_and_other_projects_contradict_nothing(person, words, options):
    person.saves("We deploy on Tuesdays", project="shop")
    person.says(words, **{"project": "shop"} | options)
    assert person.is_asked() == []


def test_a_recalled_lesson_that_was_corrected(person):
    lesson, bystander = person.saves("Seed the database with make seed"), person.saves("Sign every tag")
    person.says("No, make seed is gone, there is a fixture loader now.", recalled=[lesson, bystander])
    assert person.is_asked() == [("corrected", lesson.id)]


def test_said_on_three_days(person):
    lesson = person.saves("Keep answers short")
    for days_ago in (40, 5, 3, 3):
        person.says("Please keep answers short.", days_ago)
    assert person.is_asked() == []
    person.says("Keep your answers brief, ok?")
    assert person.is_asked() == [("pin", lesson.id)]


def test_reruns_of_a_headless_prompt_are_one_day(person):
    person.saves("Keep answers short")
    for days_ago in (1, 2, 3):
        person.says("Keep answers short.", days_ago, headless=True)
    assert person.is_asked() == []


def test_inferred_reported_and_faded(person, store):
    guess = person.saves("The person likes Go", origin="inferred", actor="agent")
    reported, faded = person.saves("Sign every tag"), person.saves("The printer jams on card", origin="observed")
    edits.give_feedback(store, reported.id, "outdated")
    store.conn.execute("UPDATE entries SET strength = 0.4 WHERE id = ?", [faded.id])
    assert person.is_asked() == [("reported", reported.id), ("inferred", guess.id), ("faded", faded.id)]


def test_what_would_waste_the_persons_time_is_not_asked(person, store):
    person.saves("Leave the tests unlinted", origin="inferred", actor="extract")
    person.saves("The build hung on a stale lock. Fix: delete it", kind="fix", origin="observed")
    person.saves("The printer jammed. Fix: thinner card", 90, kind="fix", project="kiosk")
    person.saves("Prefers large buttons", 90, kind="fix", origin="inferred", actor="agent", project="kiosk")
    store.conn.execute("UPDATE entries SET strength = 0.4")
    assert person.is_asked() == []


def test_a_principle_is_asked_about_after_each_change_under_it(person, store):
    lesson, principle = person.saves("Sign every tag"), person.saves("Make history verifiable", tier="L3")
    evidence.rest_on(store, principle.id, [lesson.id])
    for text in ("Sign release tags", "Sign nothing"):
        edits.change(store, lesson.id, text)
        (question,) = person.night()
        assert (question.kind, question.entries[0].id) == ("principle", principle.id)
        answers.apply(store, question.id, "yes")
        assert person.is_asked() == []


def test_an_idle_project_until_it_is_mentioned(person):
    lesson = person.saves("Build with Gradle", 60, project="kiosk")
    assert person.is_asked() == [("idle_project", lesson.id)]
    person.says("Borrow the login page of Kiosk.", project="shop")
    assert person.is_asked() == []


def test_partial_coverage_asks_no_still_current(person, store):
    person.saves("Build with Gradle", 60, project="kiosk")
    runs.record_stage(store, Report("harvest", problems=["Cannot read a transcript."]), store.now())
    assert person.is_asked() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rule_file_that_disagrees_until_it_is_put_right(person, home, encoding):
    file = home / "shop" / "AGENTS.md"
    (file.parent / ".git").mkdir(parents=True)
    ours = "<!-- memory-tiered:begin x -->\n- Never sign tags\n<!-- memory-tiered:end -->\n"
    file.write_text(f"# Rules\n\n-\xa0Indent with  \n  **tabs**.\n{ours}", encoding=encoding, newline="\r\n")
    person.saves("Sign tags", project=str(file.parent))
    person.saves("Indent with spaces", project=str(file.parent))
    (question,) = person.night()
    assert question.quotes == (questions.Quoted("~/shop/AGENTS.md", "Indent with tabs."),)
    file.write_text("- Indent with spaces.")
    assert person.night() == []


def test_an_agents_notes_are_compared_and_never_edited(person, store, home):
    (home / "shop" / ".git").mkdir(parents=True)
    notes = home / ".claude" / "projects" / re.sub(r"[\W_]", "-", str(home / "shop")) / "memory" / "MEMORY.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("- The API listens on port 80\n")
    person.saves("The API listens on port 81", project=str(home / "shop"))
    (question,) = person.night()
    answers.apply(store, question.id, "yes")
    assert notes.read_text() == "- The API listens on port 80\n"
    assert person.night() == []


def test_two_files_that_disagree_and_one_that_cannot_be_read(person, home):
    files = {".claude/CLAUDE.md": b"Reply in English.", ".codex/AGENTS.md": b"Reply in Russian."}
    for name, data in (files | {".gemini/GEMINI.md": "Пиши кратко".encode("cp1251")}).items():
        (home / name).parent.mkdir()
        (home / name).write_bytes(data)
    (question,) = person.night()
    assert {quote.source for quote in question.quotes} == {f"~/{name}" for name in files}
    assert "GEMINI.md, line 1, is not UTF-8" in person.report.problems[0]


def test_a_sealed_project_is_asked_about_only_from_inside(person, store):
    person.saves("The API listens on port 80", project="client")
    person.saves("The API listens on port 81", project="client")
    person.saves("We deploy on Tuesdays")
    person.says("We deploy on Thursdays. I work for Initech.", project="client")
    store.conn.execute("UPDATE projects SET sealed = 1")
    assert person.night() == []
    assert store.conn.execute("SELECT count FROM waiting_questions").fetchone()[0] == 0
    assert [question.kind for question in questions.waiting(store, inside="client")] == ["conflict"]


def test_it_speaks_the_persons_language(person, store):
    person.saves("Релизы по вторникам", origin="inferred")
    assert "вывод агента" in person.night()[0].wording
    store.config = replace(store.config, language="zh")
    assert person.night()[0].choices[0].label == "是"
