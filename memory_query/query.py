"""What a query asks of the index: its terms, how rare each is, and where to look for them."""

import _sqlite3 as sqlite3
import math
from itertools import accumulate

from memory_query import tokens

MOST_ROWS = 1200  # that one FTS5 query ranks, at about 2 µs each
_MOST_TERMS = 500  # of a longer query, the rarest are kept
_LOOSE = 0.6  # the worth of a root, of pinyin or of a respelling, beside the word itself
_HUMP = 0.3  # of a part that only a capital sets off, as in GitHub, which is also written github
_CHARACTER = 0.5  # and of one Chinese character out of a word, or of one beside a stop word


class Term:
    """A word of the query. `keys` holds the index terms that stand for it, each with its idf times its worth.

    `share` is how much of a typed word it is: "2345" is a third of TS2345, beside "ts" and "ts2345".
    """

    def __init__(self, conn: sqlite3.Connection, word: str, worths: dict[str, float], share: float = 1) -> None:
        asked = "SELECT coalesce((SELECT doc FROM index_vocabulary WHERE term = ?), 0), passages FROM index_totals"
        self.word, self.share, self.stem, self.count = word, share, next(iter(worths)), 0
        self.keys: dict[str, float] = {}
        for key, worth in worths.items():
            count, passages = conn.execute(asked, (key,)).fetchone()
            self.count = max(self.count, count)  # a looser key is never rarer than the word itself
            if count:
                self.keys[key] = worth * math.log((passages + 1) / (self.count + 0.5))
        self.idf = max(self.keys.values(), default=worths[self.stem] * math.log(2 * passages + 2))


def read_terms(conn: sqlite3.Connection, text: str) -> list[Term]:
    """Stop words count only when the query has nothing else."""
    shares: dict[str, float] = {}
    worths: dict[str, float] = {}
    for typed in dict.fromkeys(text.replace(",", " ").split()):
        for spelling, worth in {typed: _HUMP, typed.lower(): 1}.items():
            words = [word for word in tokens.words(spelling) if word not in tokens.STOP_WORDS]
            for word in words:
                shares[word] = max(shares.get(word, 0), 1 / len(words) if typed.isascii() else 1)
                worths[word] = max(worths.get(word, 0), worth)
    words = list({tokens.stem(word): word for word in shares}.values())
    terms = [Term(conn, word, _keys(conn, word, worths[word]), shares[word]) for word in words]
    characters = dict.fromkeys(c for word in shares if tokens.script_of(word) == "CJK" for c in word if c not in shares)
    terms += [Term(conn, character, {character: _CHARACTER}, 0) for character in characters]
    if len(terms) > _MOST_TERMS:
        terms = sorted(terms, key=lambda term: term.count or math.inf)[:_MOST_TERMS]
    return terms or [Term(conn, word, {word + tokens.STOP_MARK: 1}) for word in set(tokens.words(text[:400]))]


def respell(conn: sqlite3.Connection, terms: list[Term]) -> list[Term]:
    """The words of a short query, as rare words that differ by one letter dropped, added, changed or swapped."""
    rare = """SELECT term FROM index_vocabulary, index_totals
              WHERE term >= ?1 AND term < char(unicode(?1) + 1) AND doc <= 20 + passages / 50"""
    respelt = []
    unknown = [term.word for term in terms if not term.keys and 5 <= len(term.word) <= 30 and term.word.isalpha()]
    for word in unknown if len(terms) <= 4 else ():
        known = {row[0] for row in conn.execute(rare, (word[0],))}
        letters = [letter for letter in set("".join(known)) if tokens.script_of(letter) == tokens.script_of(word)]
        slips = []
        for head, tail in ((word[:cut], word[cut:]) for cut in range(1, len(word) + 1)):
            slips += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
            slips += [head + letter + rest for letter in letters for rest in (tail, tail[1:])]
        if meant := known.intersection(map(tokens.stem, slips)):
            respelt.append(Term(conn, word, dict.fromkeys(sorted(meant), _LOOSE)))
    return respelt


def short_cuts(terms: list[Term]) -> list[str]:
    """FTS5 queries that reach the best passages without ranking every one that has a common word."""
    terms = sorted(terms, key=lambda term: term.count)
    totals = list(accumulate(term.count for term in terms))
    cut = max(1, sum(total <= MOST_ROWS for total in totals))
    rare, common = any_of(terms[:cut]), terms[cut:]
    if not common:
        return [rare]
    rarest = any_of([term for term, total in zip(terms, totals) if total <= MOST_ROWS / 12])
    best = [f"({rare}) AND ({any_of(common[:8])})", rarest]
    together = " AND ".join(f"({any_of([term])})" for term in common) if 1 < len(common) <= 3 else ""
    return [match for match in (" OR ".join(filter(None, best)), together, rare) if match]


def any_of(terms: list[Term]) -> str:
    return " OR ".join(f'"{key}"' for term in terms for key in term.keys)


def _keys(conn: sqlite3.Connection, word: str, worth: float) -> dict[str, float]:
    if not tokens.is_unspaced(word):
        return {tokens.stem(word): worth, tokens.root(word): _LOOSE * worth, word + tokens.PINYIN_MARK: _LOOSE * worth}
    keys = {word: 1 if tokens.STOP_WORDS.isdisjoint(word) else _CHARACTER}
    reading = "SELECT syllable FROM index_pinyin WHERE instr(characters, ?)"
    syllables = [row[0] for c in word if tokens.script_of(c) == "CJK" for row in conn.execute(reading, (c,))]
    pinyin = "".join(syllables)
    if len(syllables) > 1 and len(pinyin) >= tokens.SHORTEST_PINYIN:
        keys[tokens.stem(pinyin)] = _LOOSE * (keys[word] + 2 * _CHARACTER)  # for the pair and its characters
    return keys
