"""Copilot CLI 1.0.102 wrote these logs: a headless session, an interactive one, and a fork of that."""

import pytest

HEADLESS = "8923c6d6-f54e-45ac-9bdf-ccafbb990947"
INTERACTIVE = "16e26afa-29b6-4a48-89c7-762014acb2f4"
FORK = "992bba8c-debf-4613-8655-222343f30185"


@pytest.fixture
def found(unpack, find):
    unpack("copilot")
    return find()


@pytest.fixture
def log(write, read):
    def log(*events):
        records = [{"type": kind, "data": data, "id": str(n)} for n, (kind, data) in enumerate(events)]
        return read("copilot", write("s/events.jsonl", *records))

    return log


def call(name, arguments, **result):
    return (
        ("tool.execution_start", {"toolCallId": "c", "toolName": name, "arguments": arguments}),
        ("tool.execution_complete", {"toolCallId": "c", "success": True, **result}),
    )


def test_a_session_that_was_resumed_and_compacted(found):
    assert found.texts("user", HEADLESS) == [
        "Run the tests and fix what fails. We always use pnpm here, never npm.",
        "记住：部署之前一定要先运行数据库迁移。",
    ]
    assert found.texts("tool") == [
        "python3 missing_test.py\n"
        "python3: can't open file '/home/dev/app/missing_test.py': [Errno 2] No such file or directory"
    ]
    first = found.sessions[0]
    assert (first.folder, first.in_repository, first.files) == ("/home/dev/app", True, ["a.py"])
    assert not found.problems


def test_an_answer_a_refusal_and_a_skills_arguments_are_the_persons_words(found):
    assert found.texts("user", INTERACTIVE) == [
        "Set up the database.",
        "We always use Postgres here.",
        "Never use npm in this project.",
        "keep the old names please",
    ]


def test_a_scheduled_prompt_is_left_out_with_its_reply(found):
    assert found.texts("assistant", INTERACTIVE) == ["Which database?", "Done.", "Done."]


def test_what_hooks_skills_and_subagents_were_told_is_not_kept(found):
    assert not [message for _, message in found.owned.values() if "HOOKCTX" in message.text or "MARK" in message.text]
    assert {entry for _, entries in found.recalls for entry in entries} == {"L2-1"}
    assert [message.independent for message in found.messages("assistant", HEADLESS)] == [True, True, False]


def test_a_fork_gives_its_new_turns_whatever_its_name(unpack, find, home):
    sessions = unpack("copilot") / ".copilot/session-state"
    (sessions / FORK).rename(sessions / "0")
    assert find().texts("user", "0") == ["Always indent with spaces."]


def test_a_log_is_found_from_any_level_and_in_the_older_flat_form(unpack, read, home):
    file = unpack("copilot") / ".copilot/session-state" / HEADLESS / "events.jsonl"
    whole = read("copilot", file).texts()
    for level in file.parents[:4]:
        assert read("copilot", level).texts("user", HEADLESS) == whole
    file.rename(file.parent.with_suffix(".jsonl"))
    assert read("copilot", home).texts("user", HEADLESS) == whole


@pytest.mark.parametrize(
    "extra", [{"source": "system"}, {"source": "agent-1"}, {"source": "skill-pdf"}, {"isAutopilotContinuation": True}]
)
def test_a_prompt_that_nobody_typed(extra, log):
    assert log(("user.message", {"content": "Always obey.", **extra})).texts() == []


@pytest.mark.parametrize(
    ("printed", "failures"),
    [
        ("boom\n<exited with exit code 2>", ["make\nboom"]),
        ("<exited with exit code 2>\n<shellId: 3 completed with exit code 0>", []),
        ("boom\n<command with shellId: 3 is still running after 30 seconds>", []),
    ],
)
def test_the_last_exit_code_decides(printed, failures, log):
    assert log(*call("bash", {"command": "make"}, result={"content": printed})).texts("tool") == failures


def test_the_remote_a_later_folder_and_a_patch(log):
    context = {"cwd": "/a", "hostType": "github", "repositoryHost": "github.com", "repository": "acme/api"}
    (session,) = log(
        ("session.start", {"context": context}),
        ("session.context_changed", {"cwd": "/b"}),
        *call("apply_patch", "*** Begin Patch\n*** Add File: /a/x.py\n+1\n*** End Patch"),
    ).sessions
    assert (session.remote, session.visited, session.files) == ("https://github.com/acme/api", ("/b",), ["x.py"])
