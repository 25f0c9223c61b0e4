"""Titles and summaries."""

import pytest

from memory_tiered.prose.summary import summarise
from memory_tiered.text import outline


def test_a_summary_tells_what_was_asked_done_failed_and_how_it_ended(talk):
    turns = talk(
        "P: hi",
        "P: Can you add rate limiting to the upload endpoint?",
        "A: Let me look at the router.",
        "R: pytest -q\nImportError: no module named limits",
        "P: No, count per user instead of per address.",
        "A: Done! Uploads are now limited to **ten a minute** for each user.\n\nWant me to document it?",
    )
    summary = summarise(turns, "", ["api/upload.py", "tests/test_upload.py"], ["Limit uploads"])
    assert summary.title == "Add rate limiting to the upload endpoint"
    assert outline.read(summary.text) == {
        "asked": "Add rate limiting to the upload endpoint.",
        "done": "Limit uploads. Changed upload.py, test_upload.py.",
        "corrected": "Count per user instead of per address.",
        "failed": "`pytest -q` (later passed): ImportError: no module named limits.",
        "ended": "Uploads are now limited to ten a minute for each user.",
    }


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (
            ["P: 帮我给登录页加上验证码", "A: 已给登录页加上验证码。", "P: 继续"],
            "需求：给登录页加上验证码。\n结果：已给登录页加上验证码。",
        ),
        (
            ["P: Почини экспорт в CSV", "A: Экспорт снова работает."],
            "Задача: Почини экспорт в CSV.\nИтог: Экспорт снова работает.",
        ),
    ],
)
def test_labels_are_in_the_language_of_the_session(talk, lines, text):
    assert summarise(talk(*lines), "", [], []).text == text


@pytest.mark.parametrize(
    "correction",
    [
        "Actually, the queue must be RabbitMQ.",
        "Correction: use RabbitMQ.",
        "I was wrong earlier, we run RabbitMQ.",
        "Switch to RabbitMQ instead of Kafka.",
        "不对，队列要用 RabbitMQ。",
        "Нет, очередь будет на RabbitMQ.",
    ],
)
def test_a_late_correction_is_in_the_summary(talk, correction):
    routine = [line for n in range(190) for line in (f"P: Add handler number {n} to the worker.", f"A: Added {n}.")]
    turns = talk("P: Build a worker on Kafka.", *routine, f"P: {correction}", *routine[:120])
    summary = summarise(turns, "", [f"file{n}.py" for n in range(200)], [f"Add handler {n}" for n in range(200)])
    assert "RabbitMQ" in outline.read(summary.text)["corrected"]
    assert len(summary.text) <= 600


def test_a_session_that_starts_from_a_plan_is_about_the_plan(talk):
    turns = talk("X: # Plan: Cache the price list\n\nPrices are fetched on every request.", "A: Cached.", "P: commit")
    summary = summarise(turns, "", [], [])
    assert summary.title == "Cache the price list"
    assert "fetched on every request" in summary.text


def test_a_subagents_report_is_not_the_ending(talk):
    turns = talk("P: Audit the cookie flags.", "A: Two cookies lack the Secure flag.", "X: I read forty files.")
    assert "forty" not in summarise(turns, "", [], []).text


def test_a_request_with_no_answer_is_left_open(talk):
    turns = talk("P: Add a health check.", "A: Added the health check.", "P: Write a runbook for the pager.")
    parts = outline.read(summarise(turns, "", [], []).text)
    assert (parts["asked"], parts["open"]) == ("Add a health check.", "Write a runbook for the pager.")


@pytest.mark.parametrize(
    ("name", "prompt", "commits", "title"),
    [
        ("speed-up-csv-export", "The CSV export needs more speed.", [], "Speed up csv export"),
        ("Kubernetes ingress certificate renewal", "Speed up the CSV export.", [], "Speed up the CSV export"),
        ("", "fix it", ["Stream the CSV export"], "Stream the CSV export"),
        ("", "hello", [], "Hello"),
    ],
)
def test_the_title_is_the_best_name_at_hand(talk, name, prompt, commits, title):
    assert summarise(talk(f"P: {prompt}"), name, [], commits).title == title


def test_a_sentence_that_ends_in_a_colon_keeps_its_list(talk):
    turns = talk("P: Write the release notes.", "A: Much better. Added a section with:\n- faster search\n- dark mode")
    assert outline.read(summarise(turns, "", [], []).text)["ended"].startswith("Added a section with: faster search")


def test_a_line_is_left_out_rather_than_printed_as_a_stump(talk):
    turns = talk("P: Set up the billing service.", "A: Done.", "P: No, this is fine.", "A: Tests pass.")
    assert summarise(turns, "", [], ["Init", "chore: wip"]).text == "Asked: Set up the billing service."


def test_a_summary_that_runs_out_of_room_ends_with_a_whole_sentence(talk):
    step = "Move the {} tables of the billing service to the new schema and keep their indexes."
    prose = " ".join(step.format(name) for name in ("invoice", "refund", "ledger"))
    turns = talk(f"P: {prose}", "T: make db\nError: " + "no room " * 11, f"P: No. {prose}", f"A: {prose}")
    parts = outline.read(summarise(turns, "", ["schema.sql"], [step.format("audit")]).text)
    assert parts["asked"] == step.format("invoice")
