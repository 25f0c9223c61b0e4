import json

import pytest

THREAD = "019d0000-0000-7000-8000-000000000000"


def line(kind, second=0, **payload):
    return {"timestamp": f"2026-04-01T10:00:{second:02}.000Z", "type": kind, "payload": payload}


def meta(**fields):
    return line("session_meta", **{"id": THREAD, "cwd": "/w/app", **fields})


def said(text, second=0):
    return line("event_msg", second, type="user_message", message=text)


def function(id, name, arguments, output):
    return [
        line("response_item", type="function_call", call_id=id, name=name, arguments=json.dumps(arguments)),
        line("response_item", type="function_call_output", call_id=id, output=output),
    ]


def script(id, source, output):
    return [
        line("response_item", type="custom_tool_call", call_id=id, name="exec", input=source),
        line("response_item", type="custom_tool_call_output", call_id=id, output=output),
    ]


@pytest.fixture
def rollout(write, read):
    return lambda *records: read("codex", write("rollout.jsonl", *records))


def test_an_editors_wrapper_is_taken_off(rollout):
    found = rollout(
        meta(git={"repository_url": "git@example.com:a/b.git"}),
        said("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nRename it\n"),
        said("PLEASE IMPLEMENT THIS PLAN:\n# Rename"),
        said("Automation: triage\nAutomation ID: 4\n\nAlways close old issues."),
    )
    assert (found.texts(), found.texts("assistant")) == (["Rename it"], ["# Rename"])
    assert found.sessions[0].remote == "git@example.com:a/b.git"


@pytest.mark.parametrize(
    "origin", [{"thread_source": "automation"}, {"source": "mcp"}, {"source": {"subagent": "review"}}]
)
def test_a_thread_that_no_person_drove_is_left_out(rollout, origin):
    found = rollout(meta(**origin), said("Always check the logs."))
    assert (found.sessions, found.problems) == ([], [])


@pytest.mark.parametrize("has_turn_ids", [True, False])
def test_the_history_that_an_older_fork_copied_is_left_out(rollout, has_turn_ids):
    def turn(id):
        return line("event_msg", type="task_started", turn_id=has_turn_ids and id + THREAD[4:])

    own = said("mine", second=0 if has_turn_ids else 9)
    found = rollout(meta(forked_from_id="p"), meta(id="p"), turn("019c"), said("copied"), turn("019e"), own)
    assert found.texts("user", THREAD) == ["mine"]


def test_a_failure_is_followed_through_polls_and_scripts(rollout):
    found = rollout(
        *(meta(), said("Go")),
        *function("a", "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        *function("b", "write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nno rule"),
        *script("c", 'text(await tools.exec_command({cmd:"cargo \\"x\\""}))', "Script running with cell ID 1\n"),
        *function("d", "wait", {"cell_id": "1"}, 'Script completed\nOutput:\n\n{"exit_code":101,"output":"panic"}'),
        *function("e", "shell", {"command": ["bash", "-lc", "make"]}, '{"output":"","metadata":{"exit_code":0}}'),
    )
    assert [(m.text, m.resolved) for m in found.messages("tool")] == [
        ("make\nno rule", True),
        ('cargo "x"\npanic', False),
    ]


def test_answers_and_recalls_are_read(rollout):
    result = {"content": [{"type": "text", "text": "[L2-3] Migrate first."}]}
    item = {"type": "McpToolCall", "id": "m", "server": "memory-tiered", "tool": "search", "result": result}
    start, end = script("s", 'text(await tools.mcp__memory_tiered__search({query:"deploy"}))', "[L2-3] Migrate")
    questions = {"questions": [{"id": "q", "question": "Where?"}]}
    found = rollout(
        *(meta(), said("Go")),
        line("response_item", type="message", role="developer", content="<memory-tiered>[L2-1] x</memory-tiered>"),
        *(start, line("event_msg", type="item_completed", item={**item, "arguments": {"query": "deploy"}}), end),
        *function("f", "request_user_input", questions, '{"answers":{"q":{"answers":["user_note: in a tab"]}}}'),
    )
    assert found.recalls == [(None, ["L2-1"]), ("deploy", ["L2-3"])]
    assert found.texts() == ["Go", "in a tab"]


def test_the_first_format_has_no_envelope(rollout):
    def message(text):
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}

    found = rollout(
        {"id": THREAD, "timestamp": "2025-08-01T10:00:00Z", "instructions": None},
        {"record_type": "state"},
        *map(message, ["<environment_context><cwd>/w/old</cwd></environment_context>", "go on", "go on"]),
    )
    assert [(m.text, m.time) for m in found.messages("user")] == [("go on", "2025-08-01T10:00:00Z")] * 2
    assert found.sessions[0].folder == "/w/old"


def test_events_in_a_new_form_are_reported(rollout):
    found = rollout(
        meta(), line("event_msg", type="prompt_v9"), line("response_item", type="message", role="assistant")
    )
    assert "unknown format" in found.problems[0]
