import sys
import threading
from contextlib import closing
from datetime import date

import pytest

from memory_tiered import opening
from memory_tiered.config import load_config
from pipelines.meaning.searching import search
from tests.support.world import World

PERMISSION = "The bot needs the drive permission first."
UPLOAD = "飞书上传大文件要分片。"
INVOICE = "Счета выставляем в конце месяца."


@pytest.fixture
def remember(world):
    def add(*texts, embed=True, **options):
        ids = [world.add(text, **options).id for text in texts]
        if embed:
            world.night("embed")
        return ids

    return add


def find(text, **filters):
    with opening.for_search(load_config()) as store:
        return search(store, text, **filters)


def texts(text, **filters):
    found = find(text, **filters)
    assert found.notes == []
    return [hit.text for hit in found.hits]


def test_other_words_and_other_languages_find_a_lesson(remember):
    remember(PERMISSION, UPLOAD, INVOICE)
    assert texts("authorisation") == [PERMISSION]
    assert texts("how to upload") == [UPLOAD]
    assert texts("发票") == [INVOICE]
    assert texts("gardening") == []


def test_one_sentence_of_a_long_entry_is_enough(remember):
    long = (
        "An invoice has its own number, which is never given out a second time. "
        "Attach a screenshot of the page whenever you report that something is broken. "
        "Nobody is expected to read any messages at all while they are on holiday."
    )
    remember(long, "Take the screenshot of the upload before the bill is rounded.")
    assert texts("截图")[0] == long


def test_a_turn_is_found_by_meaning(world):
    world.talk("s1", "What now?", "The upload stops at the proxy.", "And then?", "It is mended.")
    world.night("harvest", "embed")
    assert "L1-1.2" in [hit.id for hit in find("上传").hits]


def test_what_has_no_vector_yet_is_found_by_its_words(remember):
    remember(PERMISSION)
    remember("Authorisation headers are stripped by the proxy.", embed=False)
    assert texts("authorisation") == ["Authorisation headers are stripped by the proxy.", PERMISSION]


def test_filters_and_endings_hold_for_hits_by_meaning(world, remember):
    (lesson,) = remember(PERMISSION, project="shop", since="2026-03-02")
    assert texts("authorisation", project="shop", tier="L2", since="2026-03-01") == [PERMISSION]
    for name, value in {"project": "blog", "tier": "L3", "since": "2026-03-03", "as_of": "2026-03-01"}.items():
        assert texts("authorisation", **{name: value}) == []
    remember(UPLOAD)
    world.end(lesson)
    assert texts("authorisation") == []


def test_an_old_wording_does_not_come_back_through_a_turn(world):
    world.talk("s1", "Always round totals down to whole cents.", "Noted.")
    world.night()
    world.change(world.lessons()[0].id, "Totals are rounded half up.", since=date.today().isoformat())
    world.night("embed")
    assert not any("down" in text for text in texts("取整"))


def test_a_project_sealed_after_it_was_embedded_stays_hidden(world, remember):
    remember(PERMISSION, project="acme")
    world.configure(sealed=["acme"])
    remember(UPLOAD)
    assert texts("authorisation") == []


@pytest.mark.parametrize("setting", ["sealed", "exclude"])
def test_no_query_leaves_a_private_project(world, server, remember, monkeypatch, setting):
    remember(PERMISSION)
    world.configure(**{setting: ["~/clients/*"]}, reranker=server.settings)
    monkeypatch.chdir(world.repository("clients/acme"))
    found = find("drive merger")
    assert [hit.text for hit in found.hits] == [PERMISSION]
    assert "sealed or excluded" in found.notes[0]
    assert "merger" not in server.sent


def test_a_query_is_redacted_before_it_is_sent(world, server, remember):
    remember(PERMISSION)
    world.configure(reranker=server.settings)
    assert texts(f"authorisation ghp_{'a1B2' * 9}") == [PERMISSION]
    assert "a1B2" not in server.sent


@pytest.mark.parametrize(
    "answer",
    [
        (500, {"error": "down"}),
        (200, {"data": []}),
        (200, {"data": [{"embedding": "base64"}]}),
        (200, {"data": [{"embedding": [float("nan"), 1]}]}),
        (200, {"data": [{"embedding": [1, 0]}]}),
    ],
)
def test_a_faulty_endpoint_leaves_the_words_and_a_note(server, remember, answer):
    remember(PERMISSION)
    server.play = lambda _: answer
    found = find("drive")
    assert [hit.text for hit in found.hits] == [PERMISSION]
    assert found.notes[0].startswith("By words only.")


def test_a_slow_endpoint_is_not_waited_for_and_holds_up_no_writer(world, server, remember):
    remember(PERMISSION)
    world.configure(embeddings=server.settings | {"timeout_seconds": 1})
    over, saved = threading.Event(), threading.Event()

    def stall(_):
        with closing(World(world.home)) as in_this_thread:
            in_this_thread.add(UPLOAD)
        saved.set()
        over.wait(30)

    server.play = stall
    found = find("drive")
    assert saved.wait(30)
    over.set()
    assert [hit.text for hit in found.hits] == [PERMISSION]
    assert "took over 1 s" in found.notes[0]


def test_a_missing_model_or_extra_leaves_the_words_and_a_note(world, remember, monkeypatch):
    remember(PERMISSION)
    world.configure(embeddings={"backend": "local", "name": "~/no-model"})
    assert "embed --yes" in find("drive").notes[0]
    monkeypatch.setitem(sys.modules, "numpy", None)
    found = find("drive")
    assert [hit.text for hit in found.hits] == [PERMISSION]
    assert "memory-tiered[semantic]" in found.notes[0]


def test_the_reranker_reorders_and_drops_only_english(world, server, remember):
    chance, chinese, good = "Permission slips are blue.", "权限在后台开。", "Permission is given in the console."
    remember(good, chinese, chance)
    assert len(texts("authorisation")) == 3
    world.configure(reranker=server.settings)
    server.judge = lambda text: 0.9 if text == good else 0.0
    assert texts("authorisation") == [good, chinese]
    server.judge = lambda _: 0.0
    assert len(texts("authorisation")) == 3


def test_a_reranker_sees_nothing_excluded_and_may_fail(world, server, remember):
    remember(PERMISSION)
    remember("Permission for the diary.", project="diary")
    world.configure(reranker=server.settings, exclude=["diary"])
    server.play = lambda body: (503, {}) if "documents" in body else None
    found = find("authorisation")
    assert server.seen[-1]["documents"] == [PERMISSION]
    assert len(found.hits) == 2
    assert found.notes[0].startswith("Not reranked.")


def test_the_command_prints_what_memory_query_prints(world, remember, cli, query):
    remember(PERMISSION, UPLOAD)
    assert cli("search", "authorisation").stdout == query("search", "drive").stdout == f"[L2-1] {PERMISSION}\n"
    assert cli.json("search", "上传", "--tier", "l2") == query.json("search", "上传")
    world.configure(embeddings={})
    result = cli("search", "authorisation")
    assert (result.stdout, "memory-tiered embed" in result.stderr) == ("", True)
