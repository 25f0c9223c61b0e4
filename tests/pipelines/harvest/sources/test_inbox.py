"""Inbox files as people save them, and through them the handling of bad lines."""

import json
import tracemalloc

import pytest

from pipelines.harvest.sources import records

TIME = "2026-03-31T14:05:00Z"


def turn(text="Всегда uv", **fields):
    return {"session": "s", "role": "user", "text": text, "time": TIME, **fields}


def line(*args, **fields):
    return json.dumps(turn(*args, **fields), ensure_ascii=False) + "\n"


@pytest.fixture
def inbox(write, find):
    def save(data, name="a.jsonl"):
        write(f".memory-tiered/inbox/{name}").write_bytes(data.encode() if isinstance(data, str) else data)
        return find()

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_any_encoding_and_line_end_reads_alike(inbox, encoding, line_end):
    text = line() + line("记住\u2028这个")
    clean = inbox(text)
    saved = inbox(text.replace("\n", line_end).encode(encoding))
    assert (saved.owned, saved.problems, len(saved.owned)) == (clean.owned, [], 2)


@pytest.mark.parametrize(
    "time",
    [
        *("2026-03-31T17:05:00+03:00", "2026-03-31 14:05", "2026/3/31 14:05:00", "2026-03-31 14:05:00 UTC"),
        *(1774965900, 1774965900123, "1774965900", "Tue, 31 Mar 2026 14:05:00 GMT"),
    ],
)
def test_times_in_any_clear_form(inbox, time):
    assert inbox(line(time=time)).messages("user")[0].time == TIME


def test_a_turn_with_no_time_takes_its_neighbours(inbox):
    assert [m.time for m in inbox(line("a", time=None) + line("b") + line("c", time="")).messages("user")] == [TIME] * 3


def test_the_agent_need_be_named_only_once(inbox):
    assert [(s.agent, len(s.messages)) for s in inbox(line("a", agent="aider") + line("b")).sessions] == [("aider", 2)]


def test_sessions_may_be_mixed_and_keys_outlive_a_move_and_a_rewrite(inbox, home):
    first, second = line(session=7, agent="Aider", project="shop"), line(session=8)
    before = inbox(first + second + first)
    assert [(s.agent, s.id, s.project, len(s.messages)) for s in before.sessions] == [
        ("aider", "7", "shop", 2),
        ("inbox", "8", None, 1),
    ]
    (home / ".memory-tiered/inbox/a.jsonl").unlink()
    assert inbox(second + first + first, "old/b.jsonl").owned == before.owned


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"text": private}\n', "not valid JSON"),
        (b'["private"]\n', "not a JSON object"),
        (line("private память").encode("cp1251"), "not UTF-8"),
        (b'{"a":' + b"[" * 200_000 + b"\n", "nested too deeply"),
        (line("private", role="private").encode(), '"role"'),
        (line("private", session=None).encode(), '"session"'),
        (line(None).encode(), '"text"'),
        (line("private", time="01/02/2026").encode(), "year first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_without_its_content_and_the_rest_is_read(inbox, bad, cause):
    found = inbox(line("a").encode() + bad + line("b").encode())
    (problem,) = found.problems
    assert found.texts() == ["a", "b"]
    assert "a.jsonl, line 2," in problem
    assert cause in problem
    assert "private" not in problem


def test_a_half_written_line_waits_for_the_next_run(inbox):
    whole = (line("a") + line("память")).encode()
    half = inbox(whole[: whole.index("память".encode()) + 3])
    assert (half.texts(), half.problems) == (["a"], [])
    assert set(half.owned) < set(inbox(whole).owned)


def test_two_records_on_one_line_are_both_read(inbox):
    assert inbox(line("a").strip() + line("b")).texts() == ["a", "b"]


def test_a_flood_of_bad_lines_gives_a_short_report(inbox):
    problems = inbox("?\n" * 1000).problems
    assert len(problems) == 21
    assert "980 more" in problems[-1]


def test_a_file_with_the_wrong_ending_is_reported(inbox):
    assert "ends in .jsonl" in inbox(line(), "a.json").problems[0]


def test_an_overlong_line_is_never_held_whole(write, read, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE", 2**16)
    path = write("a.jsonl", turn("a"), turn("x" * 2**23), turn("b"))
    tracemalloc.start()
    found = read("inbox", path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.texts() == ["a", "b"]
    assert "line 2, is longer" in found.problems[0]
    assert peak < 2**22


def test_images_do_not_count_towards_the_length_of_a_line(write, read, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE", 2**16)
    images = [{"data": "iVBO" * 2**18}, "data:image/png;base64," + "iVBO" * 2**17]
    found = read("inbox", write("a.jsonl", {"images": images, **turn("Make it look like this")}, turn("b")))
    assert (found.texts(), found.problems) == (["Make it look like this", "b"], [])


def test_an_endless_transcript_is_cut_off_by_name(inbox, monkeypatch):
    monkeypatch.setattr(records, "MAX_TRANSCRIPT", 1000)
    found = inbox(line() * 100)
    assert 0 < len(found.texts()) < 20
    assert "The rest was skipped" in found.problems[0]


def test_a_damaged_zstd_file_is_reported(inbox):
    assert "zstd" in inbox(b"not compressed", "a.jsonl.zst").problems[0]


def test_the_rest_of_a_half_written_line_is_not_taken_for_a_line(tmp_path):
    file = tmp_path / "live.jsonl"
    file.write_bytes(b'{"a": 1}\n{"b":')
    read = records.lines(file)
    assert [next(read), next(read)] == [(1, b'{"a": 1}\n'), (2, b'{"b":')]
    with file.open("ab") as writer:
        writer.write(b" 2}\n")
    assert list(read) == []
