"""What is in a transcript and yet is not the person's standing word."""

import json

import pytest

SQUASH, NO_SQUASH = "Always squash commits before merging.", "Never squash commits before merging."
UTC_RULE = "Always store timestamps in UTC."


def record(role, text, own, parent, **fields):
    return {"type": role, "message": {"role": role, "content": text}, "uuid": own, "parentUuid": parent, **fields}


def exchange(text, name, parent):
    return record("user", text, name, parent), record("assistant", "Noted.", f"{name}.", name)


def claude(world, rule, rewinds):
    talk = [*exchange(UTC_RULE, "a", None), *exchange(rule, "b", "a."), *exchange("Rename the cart.", "c", "b.")]
    world.claude("s", *talk, *(exchange("Look at the invoices.", "d", "a.") if rewinds else ()), day="2026-03-05")


def codex(world, rule, rewinds):
    events = []
    for text in (UTC_RULE, rule, "Rename the cart."):
        events += [{"type": "user_message", "message": text}, {"type": "agent_message", "message": "Noted."}]
    events += [{"type": "thread_rolled_back", "num_turns": 2}] * rewinds
    records = [("session_meta", {"id": "t", "cwd": str(world.home)}), *(("event_msg", each) for each in events)]
    file = world.home / ".codex" / "sessions" / "rollout-t.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(
        "".join(
            json.dumps({"timestamp": f"2026-03-05T10:00:{second:02}Z", "type": kind, "payload": payload}) + "\n"
            for second, (kind, payload) in enumerate(records)
        )
    )


@pytest.fixture(params=[claude, codex])
def write(request):
    return request.param


@pytest.mark.parametrize("read_before", [False, True])
@pytest.mark.parametrize("rule", [SQUASH, "记住：合并前必须 squash 提交。", "Всегда делай squash перед слиянием."])
def test_a_rewound_rule_is_searchable_and_no_lesson(world, query, write, rule, read_before):
    if read_before:
        write(world, rule, rewinds=False)
        world.night()
        assert len(world.lessons()) == 2
    write(world, rule, rewinds=True)
    world.night()
    assert world.lesson_texts() == [UTC_RULE]
    assert [hit["tier"] for hit in query.json("search", "squash")] == ["L1"]
    assert "squash" not in world.get("L1-1").text
    assert query.json("search", "squash", "--tier", "L2", "--as-of", "2026-03-06") == []


@pytest.mark.parametrize("rule", [SQUASH, NO_SQUASH])
def test_a_rewind_leaves_an_older_lesson_as_it_was(world, write, rule):
    for day in ("2026-03-01", "2026-03-02"):
        world.claude(day, ("user", SQUASH), day=day)
    write(world, rule, rewinds=False)
    world.night()
    write(world, rule, rewinds=True)
    world.night()
    lesson = world.lesson_with("squash")
    assert (lesson.text, lesson.evidence_count, lesson.date) == (SQUASH, 2, "2026-03-01")


def test_a_pinned_lesson_outlives_a_rewind(world, write):
    write(world, SQUASH, rewinds=False)
    world.night()
    world.pin(world.lesson_with("squash").id)
    write(world, SQUASH, rewinds=True)
    world.night()
    assert set(world.lesson_texts()) == {UTC_RULE, SQUASH}


@pytest.mark.parametrize(
    ("between", "parent", "kept"),
    [
        ([], None, [UTC_RULE]),
        ([{"type": "system", "subtype": "compact_boundary", "uuid": "x", "parentUuid": None}], "x", [SQUASH, UTC_RULE]),
        (exchange(SQUASH, "a", None), "a.", [SQUASH, UTC_RULE]),
        ([], "not in the file", [SQUASH, UTC_RULE]),
    ],
    ids=["the first prompt is rewound", "compacted", "written again", "unknown parent"],
)
def test_only_a_return_to_an_earlier_record_is_a_rewind(world, between, parent, kept):
    world.claude("s", *exchange(SQUASH, "a", None), *between, *exchange(UTC_RULE, "b", parent))
    world.night()
    assert sorted(world.lesson_texts()) == kept


def test_a_rewind_in_a_fork_leaves_the_original_alone(world):
    talk = [*exchange(UTC_RULE, "a", None), *exchange(SQUASH, "b", "a.")]
    world.claude("original", *talk)
    world.night()
    world.claude("fork", *talk, *exchange("Look at the invoices.", "c", "a."))
    world.night()
    assert set(world.lesson_texts()) == {UTC_RULE, SQUASH}


def through_sdk(world, *prompts, cwd=None):
    records = [record("user", text, str(n), str(n - 1), entrypoint="sdk-ts") for n, text in enumerate(prompts)]
    world.claude("s", *records, cwd=cwd)
    world.night()


@pytest.mark.parametrize(
    "opening",
    [
        "You are a note-taking observer of another session. Always answer with XML.",
        "You are Acme-Mem, a specialized observer tool.\n" + "Record what was built. " * 20,
        "You are a librarian. Always respond with one JSON object.",
        "你是一个负责记笔记的观察者。始终用 XML 回答。",
        "Ты — наблюдатель, который ведёт заметки. Всегда отвечай в XML.",
    ],
)
def test_an_observer_is_not_the_person(world, opening):
    through_sdk(world, opening, SQUASH)
    assert world.entries() == []


def test_nothing_in_the_observers_folder_is_the_person(world):
    through_sdk(world, SQUASH, cwd=world.home / ".claude-mem" / "observer-sessions")
    assert world.entries() == []


@pytest.mark.parametrize(
    "opening",
    [
        "Fix the observer in the cart.",
        "You are a senior engineer. Fix the observer in the cart.",
        "You are wrong, the API must respond with JSON.",
        "Ты сломал наблюдатель в корзине.",
        "你是不是把观察者删了？",
    ],
)
def test_a_session_that_an_editor_starts_is_the_person(world, opening):
    through_sdk(world, opening, SQUASH, cwd=world.home / "code" / "claude-mem")
    assert SQUASH in world.lesson_texts()


@pytest.mark.parametrize("read_before", [False, True])
def test_a_transcript_from_the_future_yields_to_a_correction_of_today(world, read_before):
    world.move_to("2026-03-05")
    world.claude("future", ("user", SQUASH), day="2041-01-01")
    if read_before:
        world.night()
    world.claude("today", ("user", NO_SQUASH), day="2026-03-05")
    world.night()
    assert world.lesson_texts() == [NO_SQUASH]
    assert {entry.date for entry in world.entries()} == {"2026-03-05"}
