"""Each language has the same words, with the same blanks."""

from string import Formatter
from typing import get_args

import pytest

from memory_tiered.review.kinds import ALWAYS, KINDS
from memory_tiered.text import outline
from memory_tiered.text.categories import CATEGORIES
from memory_tiered.words import LANGUAGES, words_for
from pipelines.promote.walls.ways import Change
from tests.support.paths import ROOT

TOPICS = sorted({file.parent.name for file in ROOT.glob("memory_tiered/words/*/*.toml")} - {"messages"})


def blanks(text):
    names = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
    return names.count(""), set(names)


def shape(words, path=""):
    if isinstance(words, dict):
        return {key: value for name, inner in words.items() for key, value in shape(inner, f"{path}/{name}").items()}
    return {path: blanks(words) if isinstance(words, str) else len(words)}


@pytest.mark.parametrize("language", LANGUAGES[1:])
@pytest.mark.parametrize("topic", TOPICS)
def test_every_language_has_the_same_keys_and_blanks(topic, language):
    assert shape(words_for(topic, language)) == shape(words_for(topic, "en"))


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_language_has_the_same_messages_with_the_blanks_of_the_english(language):
    english = {name: {key: key for key in section} for name, section in words_for("messages", "zh").items()}
    assert shape(words_for("messages", language)) == shape(english)


def test_what_the_code_lists_has_its_words():
    review, entries = words_for("review", "en"), words_for("entries", "en")
    assert set(review["questions"]) == set(KINDS)
    assert set(review["answers"]) == {answer for each in (*KINDS.values(), ALWAYS) for answer in each}
    assert set(review["effects"]) == {effect for each in (*KINDS.values(), ALWAYS) for effect in each.values()}
    assert set(entries["walls"]) == set(get_args(Change))
    assert tuple(entries["categories"]) == CATEGORIES
    assert tuple(words_for("summary", "en")["labels"]) == outline.PARTS
