"""The real embedding model and reranker, downloaded once and then used with no hub in reach."""

import math

import pytest

from tests.e2e.installs import CACHE, OUTER_ENVIRONMENT

pytest.importorskip("tokenizers", reason="needs the semantic extra")

PERMISSION = "The bot needs the drive permission before it can write to a shared folder."
UPLOAD = "上传大文件之前要先压缩。"
INVOICE = "Счета клиентам выставляем в конце месяца."
SETTINGS = {"backend": "local", "timeout_seconds": 120}


@pytest.fixture
def world(world, cli, monkeypatch):
    world.configure(embeddings=SETTINGS, reranker=SETTINGS)
    with monkeypatch.context() as online:
        for name, value in OUTER_ENVIRONMENT.items():
            if name.upper().startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT")) or name.upper().endswith("_PROXY"):
                online.setenv(name, value)
        online.setenv("HF_HOME", str(CACHE / "huggingface"))
        assert cli.json("embed", "--yes")["done"]
    monkeypatch.setenv("HF_HOME", str(CACHE / "huggingface"))
    monkeypatch.setenv("HF_ENDPOINT", "no-hub")  # any request would fail
    return world


def test_search_crosses_wordings_and_languages(world, cli, query):
    for text in (PERMISSION, UPLOAD, INVOICE, "Comments explain why, not what."):
        cli("add", text)
    assert "texts embedded: 4" in cli("promote").stdout
    asked = {"authorisation for team storage": PERMISSION, "shrink big files": UPLOAD, "什么时候给客户开发票": INVOICE}
    for question, wanted in asked.items():
        result = cli("search", question)
        assert (wanted in result.stdout.partition("\n")[0], result.stderr) == (True, "")
    assert cli.json("search", "penguins of the southern ocean") == []
    assert [hit["text"] for hit in query.json("search", "共享")] == [PERMISSION]


def test_a_translation_recurs_and_its_opposite_does_not(world, cli):
    world.talk("s1", "Always run the tests before a commit.", "Noted.", day="2026-03-02")
    world.talk("s2", "Всегда запускай тесты перед коммитом.", "Хорошо.", day="2026-03-03")
    world.talk("s3", "Always write comments in the code.", "Noted.", day="2026-03-04")
    world.talk("s4", "Никогда не пиши комментарии в коде.", "Хорошо.", day="2026-03-05")
    cli("run")
    counts = {lesson.text: lesson.evidence_count for lesson in world.lessons()}
    assert counts.pop("Always run the tests before a commit.") == 2
    assert set(counts.values()) == {1}


def test_the_forward_pass_gives_what_sentence_transformers_does(world):
    from pipelines.meaning import choice, local

    def folder(name):
        snapshots = CACHE / "huggingface" / "hub" / f"models--{name.replace('/', '--')}" / "snapshots"
        return str(next(snapshots.iterdir()))

    texts = ["Always run the tests before you commit.", "提交前一定要先跑测试。"]
    first, second = local.embed(folder(choice.EMBEDDER), texts)
    assert first @ second / math.sqrt((first @ first) * (second @ second)) == pytest.approx(0.6666, abs=0.002)
    assert local.rerank(folder(choice.RERANKER), "when to run tests", texts) == pytest.approx(
        [4.551, -11.010], abs=0.02
    )
