"""A lesson's words in the other two languages, for the plain search, which loads no model.

A multilingual model's table of words puts translations side by side, so no text has to be run through it.
"""

import re
from collections.abc import Sequence

import numpy as np

from memory_query import tokens
from memory_tiered.text.cleaning import language_of
from pipelines.meaning import local
from pipelines.meaning.inference import Floats, unit

# Whole words in the model's vocabulary, where "▁" marks the start of one.
_WORD_OF = {"en": re.compile("▁([a-z]{3,})"), "ru": re.compile("▁([а-яё]{3,})"), "zh": re.compile("▁?([一-鿿]{2,4})")}
_MOST_WORDS = 30_000  # of a language; the vocabulary lists the commonest first
_LEAST_COSINE = 0.4
_TRANSLATIONS = 2  # of a word, into each language
_WORDS_AT_ONCE = 256


class Glossary:
    def __init__(self, name: str) -> None:
        model, _ = local.loaded(name)
        self._model = model
        self._token_of = model.vocabulary()
        vocabulary = sorted(self._token_of.items(), key=lambda item: item[1])
        self._words: dict[str, list[str]] = {}
        tables = {}
        for language, pattern in _WORD_OF.items():
            whole = [(found[1], token) for piece, token in vocabulary if (found := pattern.fullmatch(piece))]
            chosen = [(word, token) for word, token in whole if word not in tokens.STOP_WORDS][:_MOST_WORDS]
            self._words[language] = [word for word, _ in chosen]
            tables[language] = model.word_vectors([token for _, token in chosen])
        # What all words have in common would make each seem close to every other.
        self._centre = model.word_vectors([token for _, token in vocabulary[::20]]).mean(axis=0)
        self._tables = {language: unit(table - self._centre) for language, table in tables.items()}

    def translate(self, texts: Sequence[str]) -> list[list[str]]:
        """For each text, words of the languages that it is not written in."""
        own = [language_of(text) for text in texts]
        split = [self._words_of(text, language) for text, language in zip(texts, own, strict=True)]
        found: list[list[str]] = [[] for _ in texts]
        for target in _WORD_OF:
            places = [place for place, language in enumerate(own) if language != target]
            nearest = self._nearest(sorted({word for place in places for word in split[place]}), target)
            for place in places:
                found[place] += dict.fromkeys(other for word in split[place] for other in nearest[word])
        return found

    def _words_of(self, text: str, language: str) -> list[str]:
        if language == "zh":  # the model's own pieces are the best guess at where its words end
            return [found[1] for piece in self._model.pieces(text) if (found := _WORD_OF["zh"].fullmatch(piece))]
        return [word for word in tokens.words(text) if word.isalpha() and word[2:] and word not in tokens.STOP_WORDS]

    def _nearest(self, words: list[str], language: str) -> dict[str, list[str]]:
        nearest = {}
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = words[start : start + _WORDS_AT_ONCE]
            rows = [self._vector(word) for word in batch]
            for word, cosines in zip(batch, unit(np.stack(rows)) @ self._tables[language].T, strict=True):
                close = np.flatnonzero(cosines > _LEAST_COSINE)
                nearest[word] = [self._words[language][at] for at in close[np.argsort(-cosines[close])][:_TRANSLATIONS]]
        return nearest

    def _vector(self, word: str) -> Floats:
        # By itself, a Chinese word would be read as a space and then the word.
        is_one_token = _WORD_OF["zh"].fullmatch(word) and word in self._token_of
        parts = [self._token_of[word]] if is_one_token else self._model.tokens(word)
        total: Floats = (self._model.word_vectors(parts) - self._centre).sum(axis=0)
        return total
