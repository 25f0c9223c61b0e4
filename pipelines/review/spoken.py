"""Doubts that arise from the person's own words of the last 30 days."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial

from memory_tiered.clock import local_day, to_time
from memory_tiered.lookup import similar
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.sentences import MAX_LESSON, Sentence, finished
from memory_tiered.prose.voice import own_sentences
from memory_tiered.records import entries, evidence, sessions, usage
from memory_tiered.records.entries import Entry
from memory_tiered.review import pairs
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness
from memory_tiered.text.likeness import Likeness
from memory_tiered.transcript import Turn
from pipelines.review.comparing import Comparisons

MONTH = 30  # days
_TURNS_READ = 3000
_TURNS_AFTER_RECALL = 3  # a correction follows closely on what it corrects
_ON_TOPIC = 0.3  # overlap at which an objection is about the lesson that was recalled
_DAYS_FOR_PIN = 3

_EXCEPTION = re.compile(
    r"\b(?:here|this (?:repo|project|codebase|one)\w*|exception|unlike|legacy"
    r"|здесь|тут|в этом|исключени\w+|в отличие)\b"
    r"|这个项目|本项目|这个仓库|这里|例外",
    re.IGNORECASE,
)
_OUTDATED = re.compile(
    r"\b(?:outdated|out of date|obsolete|no longer|any ?more|not true|устарел\w*|больше не|уже не\w*|неверно)\b"
    r"|过时|不再|已经不|不对|早就"
)
_TAG_QUESTION = re.compile(r"[,，] ?(?:ok|okay|remember|ок|ладно|хорошо|понял|好吗|行吗)[?？]$")
_ABOUT_ONESELF = re.compile(
    r"^(?:i(?:'m| am) (?:an? (?!bit|little|lot|fan)|based in|colou?r.?blind|dyslexic|left-handed|vegetarian|vegan"
    r"|allergic|new to|in (?:the )?\S+ time ?zone)|i (?:live in|work (?:at|as|for|from|remotely|part-time)|speak)\b"
    r"|my (?:name|time ?zone|native language|first language|role|job|pronouns) (?:is|are)\b|call me\b"
    r"|меня зовут|я (?:живу|работаю (?:из|удаленно|в компании|\w+(?:ом|ем)\b)|дальтоник|левша)"
    r"|мой (?:часовой пояс|родной язык)"
    r"|я (?:— )?[\w-]*(?:разработчи|инженер|программист|аналитик|дизайнер|тимлид|студент)"
    r"|我叫(?![你他她])|我住在|我的(?:名字|时区|母语)|我在.{1,12}(?:工作|上班)"
    r"|我是.{0,12}(?:工程师|程序员|设计师|经理|学生|色盲|色弱|新手))"
)


@dataclass(frozen=True)
class Saying:
    sentence: Sentence
    turn: Turn
    project: str | None
    sealed: bool
    objects: bool  # its turn opens by disagreeing

    @property
    def text(self) -> str:
        return self.sentence.text


def month_ago(store: Store) -> str:
    return to_time(store.clock() - timedelta(days=MONTH))


def is_exception(text: str, project: str | None) -> bool:
    """Whether a project's rule says that it is meant for that project, and so may differ from a global one."""
    return project is not None and (project.casefold() in text.casefold() or bool(_EXCEPTION.search(text)))


def recent_turns(store: Store) -> list[Turn]:
    return [turn for turn in sessions.said_since(store, month_ago(store), _TURNS_READ) if turn.independent]


def sayings(store: Store, turns: Sequence[Turn]) -> list[Saying]:
    """What the person stated, oldest first, without questions, guesses or pasted text."""
    said, session_of = [], cache(partial(sessions.get, store))
    for turn in turns:
        session = session_of(turn.entry)
        sentences = own_sentences(turn)
        objects = any(each.has(Cue.OBJECTION) or _OUTDATED.search(each.gist) for each in sentences[:2])
        said += [
            Saying(each.after(Cue.FILLER, Cue.REMEMBER, Cue.REMINDER), turn, session.project, session.sealed, objects)
            for each in sentences
            if len(each.text) <= MAX_LESSON and _states(each) and not each.has(Cue.HEDGE)
        ]
    return said


def _states(sentence: Sentence) -> bool:
    return not sentence.asks or (bool(_TAG_QUESTION.search(sentence.gist)) and not sentence.has(Cue.QUESTION))


def about_lessons(store: Store, compared: Comparisons, said: Sequence[Saying]) -> Iterator[Doubt]:
    lessons = compared.known
    recalled = usage.recalled_before_turns(store, month_ago(store), _TURNS_AFTER_RECALL)
    agreed: defaultdict[str, list[Turn]] = defaultdict(list)
    disputed: dict[str, Doubt] = {}
    for saying in said:
        in_mind = [each for each in recalled.get(saying.turn.id, ()) if each in lessons]
        like = compared.like(saying.text, saying.project, saying.sealed)
        for entry in (lessons[each] for each in dict.fromkeys([*in_mind, *like])):
            if not pairs.meet(entry, saying.project, saying.sealed):
                continue
            found = like.get(entry.id) or likeness.compare(saying.text, entry.text)
            if doubt := _dispute(store, entry, saying, found, entry.id in in_mind):
                disputed.setdefault(entry.id, doubt)
            elif found.relation in ("same", "similar"):
                agreed[entry.id].append(saying.turn)
                disputed.pop(entry.id, None)  # the person has come back to it
    yield from disputed.values()
    yield from _pins(store, lessons.values(), agreed)


def _dispute(store: Store, entry: Entry, saying: Saying, found: Likeness, was_recalled: bool) -> Doubt | None:
    text, turn = saying.text, saying.turn
    if local_day(turn.time) < entry.date or turn.time <= (entry.confirmed or "") or saying.sentence.has(Cue.MOMENT):
        return None
    corrects = was_recalled and saying.objects and found.score >= _ON_TOPIC and found.relation == "unrelated"
    contradicts = found.relation == "conflict" and (entry.project or not is_exception(text, saying.project))
    if not (corrects or contradicts) or turn.time < usage.last_vouched(store, entry):
        return None
    # If the words became a lesson of their own, the question about the two lessons covers it.
    heirs = entries.with_ids(store, (entry_id for entry_id, *_ in evidence.citing(store, turn.id)))
    if any(
        heir.status == "current" and likeness.compare(heir.text, entry.text).relation == "conflict" for heir in heirs
    ):
        return None
    kind, priority = ("corrected", 0.9) if was_recalled else ("contradicted", 0.75)
    return Doubt(kind, entry, turn=turn.id, detail={"text": saying.sentence.citation.quote}, priority=priority)


def _pins(store: Store, known: Iterable[Entry], agreed: dict[str, list[Turn]]) -> Iterator[Doubt]:
    since = month_ago(store)
    voices, cited = sessions.headless_voices(store), evidence.said_since(store, since)
    said_again = usage.said_again(store, since)
    for entry in known:
        if entry.pinned or entry.tier != "L2" or not (entry.sources or entry.id in agreed):
            continue
        times = [(turn.entry, turn.time) for turn in agreed.get(entry.id, ())]
        times += cited.get(entry.id, ())
        # Reruns of one headless prompt count once.
        days = {voices.get(session, time): local_day(time) for session, time in times if time >= since}
        if entry.id in said_again or len(set(days.values())) >= _DAYS_FOR_PIN:
            yield Doubt("pin", entry, priority=0.45)


def about_person(store: Store, said: Sequence[Saying]) -> Iterator[Doubt]:
    """Newest first: what the person said about themselves, and no lesson holds or once held."""
    for saying in reversed(said):
        if saying.sealed or not _ABOUT_ONESELF.match(saying.sentence.gist) or saying.sentence.has(Cue.MOMENT):
            continue
        text = finished(saying.text)
        near = similar.nearest(store, text, ended=True)
        is_known = any(likeness.compare(text, each.text).relation != "unrelated" for each in near) or any(
            saying.turn.id in each.sources for each in near
        )
        if not is_known and not guard.objection(text):
            yield Doubt("about_you", turn=saying.turn.id, detail={"text": text}, priority=0.2)
