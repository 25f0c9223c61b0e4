"""A session's title and summary, without a model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, takewhile

from memory_tiered.prose import cues
from memory_tiered.prose.asks import Ask, opening_plan
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange, Step, exchanges
from memory_tiered.prose.loose_ends import loose_ends
from memory_tiered.prose.sentences import Sentence, finished, joined, plain, sentences, size, terms
from memory_tiered.prose.voice import error_message
from memory_tiered.text import outline
from memory_tiered.text.cleaning import language_of, one_line, shorten
from memory_tiered.text.splitting import split
from memory_tiered.transcript import Summary, Turn
from memory_tiered.words import words_for

_TITLE = 80
_SUMMARY = 600
_LABELS = 12  # characters that a line's label and break take at most
_SHARES = {"asked": 5, "done": 4, "corrected": 4, "failed": 3, "ended": 4, "open": 6}
_READ = 400  # characters of a closing reply
_ENDS = 2  # exchanges
_FILES = 4
_FAILURES = 20
_FEWEST_WORDS = 4
_STUMP = 2  # words at most, as in "Tests pass"
_WORTH_CUTTING = 70  # characters; a sentence that has less room is left out
_PASSED = ("✔", "✓", "ok ")  # a passing test may have "error" in its name

_Report = list[Sentence]  # what one reply tells


def summarise(turns: Sequence[Turn], name: str, files: Sequence[str], commits: Sequence[str]) -> Summary:
    session = exchanges(turns) or [Exchange(None, [Step(turn) for turn in turns])]
    prompts = [Ask(step) for exchange in session for step in exchange.steps if step.turn.role == "user"]
    language = _language(prompts)
    plan = opening_plan(turns)
    opening = None if plan else next((prompt for prompt in prompts if prompt.wording), None)
    asked = opening.wording if opening else joined(plan)
    tasks, corrections, unanswered = _follow_ups(prompts, opening, turns)
    reports = _reports(session)
    ended = _gist(reports[-1]) if reports else ""
    parts = {
        "asked": [asked, *tasks],
        "done": _done(reports, files, commits, language),
        "corrected": corrections,
        "failed": [_failure(turns, language)],
        "ended": [ended],
        "open": [*loose_ends(session), *unanswered],
    }
    headline = opening.headline if opening else "".join(plan[:1])
    verbatim = prompts[0].turn.text[:_SUMMARY] if prompts else ""
    brief = _brief_titles(headline, commits, reports)
    title = _title([_own_name(name, turns), *brief, headline, *commits[:1], asked, ended, verbatim])
    return Summary(title, outline.write(_fitted(parts) or {"asked": title}, language))


def _language(prompts: Sequence[Ask]) -> str:
    """That of most prompts. Pasted errors are English whatever the person speaks, so they have no vote."""
    spoken = [prompt.turn.text[:200] for prompt in prompts[:20] if not error_message(prompt.turn.text)]
    return Counter(map(language_of, spoken or [""])).most_common(1)[0][0]


def _brief_titles(headline: str, commits: Sequence[str], reports: Sequence[_Report]) -> list[str]:
    """Titles that need no cutting. The agent's report names the work better than a prompt that sets no task."""
    titles = [headline, *(subject for subject in commits[:1] if size(subject) > 2)]
    if not cues.marks(headline, Cue.TASK):
        titles += [each.text for report in reports for each in report if _names_work(each)][:1]
    return [title for title in titles if len(title) <= _TITLE]


def _names_work(sentence: Sentence) -> bool:
    is_apart = not sentence.is_item and not sentence.has(Cue.DANGLING)
    return is_apart and size(sentence.text) > _FEWEST_WORDS and sentence.after(Cue.APPLIED) is not sentence


def _title(candidates: Sequence[str]) -> str:
    tidied = (finished(one_line(each[:_SUMMARY])).rstrip(" .。?？") for each in candidates)
    return shorten(next(filter(None, tidied), "Session"), _TITLE)


def _follow_ups(
    prompts: Sequence[Ask], opening: Ask | None, turns: Sequence[Turn]
) -> tuple[list[str], list[str], list[str]]:
    """Of the prompts after the opening one: further tasks, the latest corrections, and a task left unanswered."""
    if opening:
        prompts = [each for each in prompts if each.turn.n > opening.turn.n and each.turn.text != opening.turn.text]
    tasks, corrections, unanswered = [], [], []
    for prompt in prompts:
        if correction := prompt.correction:
            corrections.append(correction)
        elif prompt.is_new_task and prompt.turn is turns[-1]:
            unanswered.append(prompt.wording)
        elif prompt.is_new_task:
            tasks.append(prompt.said[0].text)
    return _spread(tasks), list(dict.fromkeys(reversed(corrections)))[:2], unanswered


def _own_name(name: str, turns: Sequence[Turn]) -> str:
    """The agent's title, unless it is about something else: Claude Code files some under another session."""
    if " " not in name:
        name = name.replace("-", " ")
    wanted = terms(name)
    text = " ".join(turn.text[:600] for turn in turns[:40]).lower() if len(wanted) > 2 else ""
    return name if len(wanted) <= 2 or 3 * sum(term in text for term in wanted) > 2 * len(wanted) else ""


def _spread(requests: Sequence[str]) -> list[str]:
    """The fullest later request and the last one, in their order."""
    chosen = {max(requests[:-1], key=lambda text: min(len(text), 100), default=""), *requests[-1:]}
    return [text for text in dict.fromkeys(requests) if text in chosen]


def _reports(session: Sequence[Exchange]) -> list[_Report]:
    """How the agent closed the first exchanges and the last ones."""
    answered = [each for each in session if any(step.turn.role == "assistant" for step in each.work)]
    found: list[_Report] = []
    for exchange in answered[:_ENDS] + answered[_ENDS:][-_ENDS:]:
        replies = [step for step in exchange.work if step.turn.role == "assistant"]
        found += islice(filter(None, map(_telling, replies[:-4:-1])), 1)
    return found


def _telling(reply: Step) -> list[Sentence]:
    """The first sentences of a reply that report something. A remark such as "Much better" does not."""
    said = sentences(reply.turn, _READ)[:8]
    found = []
    for n, whole in enumerate(said):
        sentence = whole.after(Cue.FILLER, Cue.CONCESSION, Cue.MYSELF).before(Cue.ASIDE)
        words = size(sentence.text)
        is_full = words >= (2 * _FEWEST_WORDS if sentence.introduces else _FEWEST_WORDS)
        is_enough = is_full or (words > _STUMP and (len(said) == 1 or sentence.has(Cue.APPLIED)))
        if is_enough and not sentence.asks and not sentence.has(Cue.NARRATION, Cue.ECHO):
            found.append(_with_list(sentence, said[n + 1 :]) if sentence.introduces else sentence)
    return found


def _with_list(lead_in: Sentence, following: Sequence[Sentence]) -> Sentence:
    """A sentence that ends in a colon, with the first items or the line of code that complete it."""
    items = [each.text.rstrip(".:。：") for each in takewhile(lambda each: each.is_item, following[:2])]
    return lead_in._replace(text=f"{lead_in.text} {lead_in.snippet or '; '.join(items)}".rstrip())


def _gist(telling: Sequence[Sentence]) -> str:
    """A sentence or two, from the prose if there is any: the items of a list lean on their header."""
    prose = [each for each in telling if not each.is_item]
    if size(joined(each.text for each in prose)) > _FEWEST_WORDS:
        telling = prose
    enough = next((n for n in (1, 2) if size(joined(each.text for each in telling[:n])) >= 12), 3)
    return joined(each.text for each in telling[:enough])


def _done(reports: Sequence[_Report], files: Sequence[str], commits: Sequence[str], language: str) -> list[str]:
    """Commits say it best. Without them, the agent's first report does; its last is the ending."""
    commits = [subject for subject in commits if size(subject.rpartition(": ")[2]) > 1]  # "Init", "chore: wip"
    work = list(commits) if len(commits) <= 3 else [commits[0], *commits[-2:]]
    if not work:
        early = [each for report in reports[:-1] for each in report if not each.has(Cue.DANGLING)]
        changes = [each for each in early if each.has(Cue.APPLIED) and size(each.text) > _FEWEST_WORDS]
        # Where no file changed, the work was an answer.
        answers = [] if files else [each for each in early if size(each.text) >= 2 * _FEWEST_WORDS]
        work = [each.text for each in sorted(changes or answers, key=lambda each: each.is_item)[:1]]
    names = list(dict.fromkeys(file.rpartition("/")[2] for file in files if "/.claude/plans/" not in file))
    more = f" +{len(names) - _FILES}" if len(names) > _FILES else ""
    return (
        [*work, f"{words_for('summary', language)['remarks']['changed']} {', '.join(names[:_FILES])}{more}"]
        if names
        else work
    )


def _failure(turns: Sequence[Turn], language: str) -> str:
    """The last failed call that says what was wrong, by preference one that never came right."""
    failures = [turn for turn in turns if turn.role == "tool" and turn.independent][-_FAILURES:]
    if not failures:
        return ""
    failure = max(failures, key=lambda turn: (bool(_complaint(turn)), not turn.resolved, turn.n))
    command = shorten(failure.text.partition("\n")[0].replace(" 2>&1", ""), 40)
    if command.endswith("…") and not _complaint(failure):
        return ""
    passed = f" ({words_for('summary', language)['remarks']['later_passed']})" if failure.resolved else ""
    return f"`{command}`{passed}: {_complaint(failure)}"


def _complaint(failure: Turn) -> str:
    output = failure.text.partition("\n")[2]
    lines = [line for line in output[:1000].splitlines() if "<" not in line and not line.startswith(_PASSED)]
    troubled = (line for line in lines if cues.marks(line, Cue.TROUBLE))
    return error_message(output) or plain(next(troubled, lines[0] if len(lines) == 1 else ""))


def _fitted(parts: dict[str, list[str]]) -> dict[str, str]:
    """Each part cut to its share of the summary. What a short part leaves over goes to the others."""
    filled = {part: kept for part, texts in parts.items() if (kept := [finished(text) for text in texts if text])}
    room = _SUMMARY - _LABELS * len(filled)
    rooms = _shared(room, [(len(" ".join(texts)), _SHARES[part]) for part, texts in filled.items()])
    return {part: _cut(texts, own) for (part, texts), own in zip(filled.items(), rooms, strict=True)}


def _cut(texts: Sequence[str], room: int) -> str:
    """The first text matters most, and a later one is left out rather than cut to a stump."""
    texts = texts[: max(room // 55, 1)] if len(" ".join(texts)) > room else texts
    rooms = _shared(room - len(texts) + 1, [(len(text), 1 if n else 2) for n, text in enumerate(texts)])
    kept = [_within(text, own) for text, own in zip(texts, rooms, strict=True)]
    return " ".join(filter(None, kept)).replace("。 ", "。") or shorten(texts[0], room)


def _within(text: str, room: int) -> str:
    """Its first sentences. The last of them is cut short only if enough of it is left to say something."""
    whole = max(takewhile(lambda start: len(start.rstrip()) <= room, accumulate(split(text))), key=len, default="")
    return shorten(text, room) if room - len(whole) >= _WORTH_CUTTING else whole.rstrip()


def _shared(room: int, wishes: Iterable[tuple[int, int]]) -> list[int]:
    """Divide room among (length, share) wishes, serving the modest ones first."""
    ordered = sorted(enumerate(wishes), key=lambda wish: wish[1][0] / wish[1][1])
    shares = sum(share for _, (_, share) in ordered)
    granted = [0] * len(ordered)
    for n, (length, share) in ordered:
        granted[n] = min(length, room * share // shares)
        room, shares = room - granted[n], shares - share
    return granted
