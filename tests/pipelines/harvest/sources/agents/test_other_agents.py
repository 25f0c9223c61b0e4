"""Gemini CLI's older form, Cursor and Antigravity."""

import hashlib
import os
import re

import pytest


@pytest.fixture
def gemini(write):
    def save(folder, *messages):
        digest = hashlib.sha256(folder.encode()).hexdigest()
        numbered = [{"id": str(n), "timestamp": "2026-01-05T10:00:00Z", **each} for n, each in enumerate(messages)]
        write(
            f".gemini/tmp/{digest}/chats/session-1.json",
            {"sessionId": "g", "projectHash": digest, "messages": numbered},
        )

    return save


def test_gemini_prompts_lose_attached_files_and_escaped_memory(gemini, find):
    hook = "<hook_context>&lt;memory-tiered&gt;\n[L2-4] Use tabs\n&lt;/memory-tiered&gt;</hook_context>"
    gemini(
        "/w/app",
        {"type": "user", "content": [{"text": "Fix @a.md"}, {"text": "--- Content from referenced files ---\nx"}]},
        {"type": "info", "content": "An update is available."},
        {"type": "user", "content": f"{hook}Thanks"},
    )
    found = find()
    assert (found.texts(), found.recalls, found.problems) == (["Fix @a.md", "Thanks"], [(None, ["L2-4"])], [])
    assert found.sessions[0].folder is None


@pytest.mark.parametrize(
    ("folder", "call"),
    [
        ("/w/my app", {"args": {"absolute_path": "/w/my app/src/a.py"}}),
        ("/w/app", {"args": {"command": "cat /etc/hosts /w/app/src/a.py"}}),
        ("C:\\w\\app", {"args": {"file_path": "C:\\w\\app\\a.py"}}),
    ],
)
def test_geminis_project_hash_is_matched_to_a_path_in_the_transcript(gemini, find, folder, call):
    gemini(folder, {"type": "gemini", "content": "Reading", "toolCalls": [call]})
    assert find().sessions[0].folder == folder


def test_an_edit_shows_the_folder_that_a_hash_does_not(gemini, find):
    edit = {"args": {"file_path": "src/a.py"}, "resultDisplay": {"filePath": "/real/app/src/a.py"}}
    gemini("/link/app", {"type": "gemini", "content": "Editing", "toolCalls": [edit]})
    assert find().sessions[0].folder == "/real/app"


def test_a_session_that_mentions_no_path_is_still_matched_to_a_sealed_project(gemini, find, home):
    (project := home / "clients" / "acme").mkdir(parents=True)
    gemini(str(project), {"type": "user", "content": "Hello"})
    assert find(sealed=("~/clients/*",)).sessions[0].folder == str(project)


def cursor(role, text, *blocks):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}, *blocks]}}


def test_cursor(write, find, home):
    (project := home / "my-app").mkdir()
    folder = f".cursor/projects/{re.sub('[^A-Za-z0-9]+', '-', str(project)).strip('-')}/agent-transcripts/c1"
    stamp = "<timestamp>Monday, Mar 2, 2026, 4:05 PM (UTC+3)</timestamp>"
    write(
        f"{folder}/c1.jsonl",
        cursor("user", f"{stamp}\n<attached_files>x</attached_files>\n<user_query>\nUse tabs.\n</user_query>"),
        cursor("assistant", "Done.", {"type": "tool_use", "name": "Write", "input": {"path": "a.py"}}),
        {"type": "turn_ended"},
    )
    write(f"{folder}/subagents/s1.jsonl", cursor("user", "Look round"), cursor("assistant", "Two files."))
    found = find()
    assert [(m.text, m.time) for m in found.messages("user")] == [("Use tabs.", "2026-03-02T13:05:00Z")]
    assert [(m.text, m.independent) for m in found.messages("assistant", "c1")] == [
        ("Done.", True),
        ("Two files.", False),
    ]
    assert (found.sessions[0].folder, found.sessions[0].files) == (str(project), ["a.py"])


def test_cursors_plain_text_is_dated_by_its_file(write, find):
    path = write(".cursor/projects/p/agent-transcripts/c2.txt")
    turn = "user:\n<user_query>\nagain\n</user_query>\n\nassistant:\n[Tool call] Read\n  path: a\n\nDone.\n\n"
    path.write_text(turn * 2)
    os.utime(path, (1_772_445_600, 1_772_445_600))
    found = find()
    assert (found.texts(), found.texts("assistant")) == (["again"] * 2, ["Done."] * 2)
    assert found.messages("user")[0].time == "2026-03-02T10:00:00Z"


def test_antigravity(write, find):
    def step(index, kind, source, content="", **more):
        return {"step_index": index, "type": kind, "source": source, "content": content, **more}

    root = ".gemini/antigravity-cli"
    prompt = "<USER_REQUEST>\nUse tabs.\n</USER_REQUEST>\n<ADDITIONAL_METADATA>x</ADDITIONAL_METADATA>"
    write(f"{root}/history.jsonl", {"display": "Use tabs.", "workspace": "/w/app"})
    write(f"{root}/brain/a1/.system_generated/logs/transcript.jsonl", step(0, "USER_INPUT", "USER_EXPLICIT", "Use…"))
    write(
        f"{root}/brain/a1/.system_generated/logs/transcript_full.jsonl",
        step(0, "USER_INPUT", "USER_EXPLICIT", prompt, created_at="2026-06-01T10:00:00Z"),
        step(1, "CHECKPOINT", "SYSTEM", "A summary"),
        step(
            2,
            "PLANNER_RESPONSE",
            "MODEL",
            "On it.",
            tool_calls=[{"name": "run_command", "args": {"CommandLine": "make"}}],
        ),
        step(3, "RUN_COMMAND", "MODEL", "Created At: x\nThe command failed with exit code: 2\nOutput:\nno rule"),
    )
    write(".gemini/antigravity/conversations/old.pb")
    write(".gemini/antigravity/brain/old/task.md")
    found = find()
    assert [message.text for _, message in found.owned.values()] == ["Use tabs.", "On it.", "make\nno rule"]
    assert (found.sessions[0].id, found.sessions[0].folder) == ("a1", "/w/app")
    assert "closed format" in found.problems[0]
