"""What holds for any text at all, and for every cue table."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.summary import summarise
from memory_tiered.records.entries import LESSON_KINDS
from pipelines.promote.extract.lessons import propose

PIECES = [
    *("Always use ", "Remember: ", "No, ", "The problem is that ", "Fix: ", "fails because ", "Tests pass. ", "`x`"),
    *("记住：", "因为", "。", "Всегда пиши ", "İ", "```", "\n", "\n\n", "- ", "# ", "**", '"', ". ", ": ", "?", " "),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), min_size=1, max_size=25).map("".join)
LINES = st.lists(st.tuples(st.sampled_from("PPAATRX"), TEXTS).map(": ".join), max_size=6)
FLOODS = [
    "a",
    "a ",
    "`",
    "[",
    "[a](",
    "*",
    "a.",
    "a-",
    "'",
    " ",
    "\n",
    "Error",
    "no, ",
    "ok ",
    "any ",
    "每次",
    "и ",
    "1",
]


@given(LINES)
def test_every_lesson_is_short_and_quotes_independent_turns(talk, lines):
    turns = talk(*lines)
    texts = {turn.id: turn.text for turn in turns if turn.independent}
    for lesson in propose(turns):
        assert 0 < len(lesson.text) <= 400
        assert lesson.kind in LESSON_KINDS
        assert lesson.origin in ("said", "observed", "inferred")
        assert lesson.citations
        assert all(cited.quote and cited.quote in texts[cited.turn] for cited in lesson.citations)


@given(LINES, TEXTS)
def test_every_session_has_a_title_and_a_short_summary(talk, lines, name):
    summary = summarise(talk(*lines), name, [], [])
    assert 0 < len(summary.title.strip()) <= 80
    assert 0 < len(summary.text) <= 600


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_of_one_token_is_read_to_the_end(talk, flood):
    text = flood * 200_000
    turns = talk(f"P: {text}", f"T: {text}", f"A: {text}", "P: Never push to main.")
    assert propose(turns)[-1].text == "Never push to main."
    assert summarise(turns, text, [], []).title


@pytest.mark.parametrize("language", ["en", "zh", "ru", "ko"])
def test_phrases_are_lower_case_patterns_that_match_something(language):
    for phrases in cues.table(language).values():
        for phrase in phrases:
            assert not re.compile(phrase).match(""), phrase
            assert not re.search(r"(?<!\\)[A-ZА-ЯЁё]", phrase), phrase


@pytest.mark.parametrize("language", ["en", "zh", "ru"])
def test_the_main_languages_have_every_cue(language):
    assert set(Cue) - set(cues.table(language)) == set()
