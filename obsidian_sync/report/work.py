"""One session's part in a report: a model's lines, else a summary by a model or the person, and else its turns."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_tiered import lazy
from memory_tiered.clock import bounds, local_day
from memory_tiered.editing.reported import ReportedDay
from memory_tiered.prose import cues, outcomes
from memory_tiered.prose.asks import opening_plan
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange, exchanges
from memory_tiered.prose.sentences import finished
from memory_tiered.records import sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.sessions import StoredSession
from memory_tiered.text import outline
from obsidian_sync.catalog import Catalog

_TURNS = 400
_COMMITS = 4
_CHANGES = 2
_HIDDEN = lazy.regex(r"(?:^|/)\.[^/]+/")  # a folder in which some tool keeps its plans and prompts
_PERSON = lazy.regex(r"\b[Tt]he person(?:(['’]s)\b|(?= (?:\w+ed|had|was|said|chose|ran|did|will|must|can|would)\b))")


@dataclass(frozen=True)
class Work:
    """A session, as far as it belongs to the period."""

    entry: Entry
    parts: dict[str, str]  # of its summary; only what was asked, if the outcome came later
    since: str | None  # the day on which it began, if that was earlier
    until: str | None  # the day on which it ended, if that was later
    subject: str = ""  # its title, unless code took that from a prompt
    done: Sequence[str] = ()
    solved: Sequence[str] = ()
    topic: str = ""  # what it was about, if that is fit to show
    files: Sequence[str] = ()  # the names of those that it edited
    is_chatter: bool = False
    is_written: bool = False  # a model wrote its lines for the report, so code adds none


def work_in(catalog: Catalog, entry: Entry, days: Sequence[str]) -> Work:
    stored = catalog.session(entry.id)
    first, last = local_day(stored.started), local_day(stored.ended)
    since, until = first if first < days[0] else None, last if last > days[-1] else None
    parts = {part: text for part, text in outline.read(entry.text).items() if part == "asked" or not until}
    if written := _written_days(catalog, entry, days):
        done, solved = ([text for day in written for text in getattr(day, part)] for part in ("done", "solved"))
        return Work(entry, parts, since, until, done=done, solved=solved, is_written=True)
    talk = exchanges(sessions.last_turns(catalog.store, entry.id, bounds(days[0])[0], bounds(days[-1])[1], _TURNS))
    is_material = stored.files or stored.commits or "open" in parts or entry.actor not in ("extract", "model")
    if not is_material and outcomes.is_chatter(talk, in_project=bool(entry.project)):
        return Work(entry, parts, since, until, is_chatter=True)
    is_behind = entry.actor == "model" and stored.read_to < stored.last_turn
    # A summary tells of the whole session, so it would bring later days' work into this one.
    if entry.actor != "extract" and not is_behind and not until:
        return Work(entry, parts, since, until, entry.title.rstrip(".。"), _summed_up(parts))
    # A commit has no time of its own. In a session of several days, it belongs to the day that speaks of it.
    spoken = " ".join(reply.text for each in talk for reply in each.closings) if since or until else None
    commits = outcomes.committed([each for each in stored.commits if spoken is None or each in spoken])
    solved = outcomes.solutions(talk)[-1:]
    told = [] if commits else outcomes.changes(talk, in_project=bool(entry.project))
    changes = [each for each in told if not any(each in text for text in solved)]
    done = commits[-_COMMITS:] or changes[:1] + changes[1:][1 - _CHANGES :]
    order = outcomes.order_carried_out(talk)
    if not done and not entry.project and order == finished(entry.title):
        done = [order]  # it is the heading, and "Done" stands under that
    if until and entry.actor != "extract":
        # Its title says what the day's own words leave out, and a prompt from the middle of it would say less.
        return Work(entry, {}, since, until, entry.title.rstrip(".。"), [" ".join(done)] if done else [], solved)
    topic = _topic(catalog, entry, talk, is_start=not since) or (order if not since else "")
    files = [] if since or until else [name.rpartition("/")[2] for name in stored.files if not _HIDDEN.search(name)]
    return Work(entry, parts, since, until, done=done, solved=solved, topic=topic, files=files)


def _written_days(catalog: Catalog, entry: Entry, days: Sequence[str]) -> list[ReportedDay]:
    """None unless a model has written every day of the period on which the session went on."""
    written, worked = catalog.reported(entry), [day for day in days if entry.id in catalog.sessions_on(day)]
    return [written[day] for day in worked] if written.keys() >= set(worked) else []


def edited(stored: StoredSession) -> list[str]:
    """Each file with its folder only, so that it is the same in every checkout. A plan is the agent's own."""
    return ["/".join(file.split("/")[-2:]) for file in stored.files if "/.claude/plans/" not in file]


def _topic(catalog: Catalog, entry: Entry, talk: Sequence[Exchange], *, is_start: bool) -> str:
    """Its title, or that of the plan that it opens with. A long session has moved on from both by its later days."""
    if entry.actor != "extract":
        return finished(entry.title)
    if entry.project and not is_start:
        return ""
    for title in (entry.title, *opening_plan(sessions.turns(catalog.store, entry.id, 1, 1))[:1]):
        if (topic := outcomes.topic(title, talk)) and not (entry.project and outcomes.was_typed(title, talk)):
            return topic
    return ""


def _summed_up(parts: dict[str, str]) -> list[str]:
    """The ending is mostly "Tests passed". It is told where it is all there is, or where the trouble stayed."""
    done, ended = parts.get("done", ""), parts.get("ended", "")
    is_telling = not done or ("open" not in parts and cues.marks(ended, Cue.PERSISTS, Cue.UNFINISHED))
    told = " ".join(in_own_voice(text) for text in (done, ended if is_telling else "") if text)
    return [told] if told else []


def in_own_voice(text: str) -> str:
    """A model tells of "the agent" and "the person", and the report is the person's own."""
    for finder in cues.finders((Cue.AGENT,), cues.languages_in(text.lower())):
        if found := finder(text.lower()):
            text = text[found.end() :].lstrip()
    text = _PERSON.sub(lambda found: "my" if found[1] else "I", text)
    return finished(text)
