"""pi 1.11.0 wrote these files: a session that went back one prompt and was compacted, and a fork of it."""

import json

import pytest

FIRST, FORK = "01a2c3fa-26ab-76ee-884d-49df403f72f5", "01a2c3fa-6f9d-75c5-8e84-d231c90df0d3"


def rewound(found):
    keys = {key for session in found.sessions for key in session.rewound}
    return [message.text for _, message in found.owned.values() if message.key in keys]


def test_the_persons_words_without_files_skills_or_what_a_fork_copied(unpack, find):
    unpack("pi")
    found = find()
    assert found.texts("user", FIRST) == [
        "Run the tests and fix what fails. We always use pnpm here, never npm.",
        "记住：部署之前一定要先运行数据库迁移。",
        "keep the old names please",
        "Always indent with tabs.",
        "Always indent with spaces.",
    ]
    assert found.texts("user", FORK) == ["Нет, не так. Всегда пиши сообщения коммитов на английском."]
    assert found.texts("tool") == [
        "python3 missing_test.py\n"
        "python3: can't open file '/home/dev/app/missing_test.py': [Errno 2] No such file or directory"
    ]
    assert not [message for _, message in found.owned.values() if "MARK" in message.text]
    assert rewound(found) == ["Always indent with tabs.", "Done."]
    first = found.sessions[0]
    assert (first.folder, first.name, first.files, found.problems) == ("/home/dev/app", "Tests", ["a.py"], [])


def test_any_level_of_the_layout_and_keys_that_outlive_the_adding_of_ids(unpack, read, write, home):
    file = min(unpack("pi").rglob("*.jsonl"))
    whole = read("pi", file)
    for level in file.parents[:5]:
        assert read("pi", level).texts("user", FIRST) == whole.texts()
    head, *entries = map(json.loads, file.read_bytes().splitlines())
    oldest = read("pi", write("a.jsonl", head, *({**entry, "id": None, "parentId": None} for entry in entries)))
    assert (list(oldest.owned), rewound(oldest)) == (list(whole.owned), [])


@pytest.mark.parametrize(
    ("parents", "left"),
    [
        ({"a": None, "b": "a", "c": "a"}, ["b"]),
        ({"a": None, "b": "a", "c": "a", "d": "b"}, ["c"]),
        ({"a": None, "b": "a", "c": "lost", "d": "c"}, []),
        ({"a": "a", "b": "c", "c": "b"}, []),
    ],
)
def test_only_the_branch_that_was_taken_last_stands(parents, left, read, write):
    entries = [
        {"type": "message", "id": name, "parentId": parent, "message": {"role": "user", "content": name}}
        for name, parent in parents.items()
    ]
    assert rewound(read("pi", write("a.jsonl", *entries))) == left


def test_another_agents_file_is_a_problem(unpack, read):
    assert "unknown format" in read("pi", next(unpack("codex-0.114").rglob("*.jsonl"))).problems[0]
