"""The English messages in the code and their translations stay in step."""

import ast
import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.words import LANGUAGES, words_for
from memory_tiered.words.sentences import counted, translated
from tests.support.paths import ROOT

PACKAGES = ("memory_app", "cron", "pipelines", "obsidian_sync", "memory_tiered")
KEYS = [key for section in words_for("messages", "zh").values() for key in section]
# Every sentence in these files is shown by `init`, `status`, `doctor` or the night's table.
SHOWN = re.compile(
    r"memory_app/(health/|install/(checks|agents/(?!base))|night/scheduling"
    r"|cli/(running|outcomes|commands/(init|status|doctor|run|demo|review))\.)"
)
NOT_MESSAGES = {"Review.md: X", "You are Hermes Agent, a helpful and direct AI assistant."}
SHOWING_CALLS = ("Finding", "problem", "Stage", "ours", "tell", "print_problem")


@cache
def trees():
    files = [file for name in PACKAGES for file in (ROOT / name).rglob("*.py")]
    return {file.relative_to(ROOT).as_posix(): ast.parse(file.read_text(encoding="utf-8")) for file in files}


def texts(node):
    """The strings under a node, with X for what is filled in. Docstrings and help are left out."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else stand_in(part) for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif (
        not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)) and getattr(node, "arg", "") != "help"
    ):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def stand_in(part):
    return "`X`" if ast.unparse(part.value).endswith(".command") else "X"


def shown_texts():
    for name, tree in trees().items():
        if SHOWN.match(name):
            yield from (text for text in texts(tree) if re.search(r"[a-z] .*\.$", text))
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Subscript)
                and isinstance(node.ctx, ast.Store)
                and ast.unparse(node.value).endswith("counts")
            ):
                yield from texts(node.slice)
            elif isinstance(node, ast.Call) and (called := ast.unparse(node.func).split(".")[-1]) in SHOWING_CALLS:
                for argument in node.args[called == "Finding" :]:
                    yield from texts(argument) if isinstance(argument, ast.Constant | ast.JoinedStr) else ()


def is_english(text):
    prose = re.sub(r"`[^`]*`|\bX\b", "", text)
    return bool(re.search(r"[a-z]{2,} [a-z]{2,} [a-z]{2,}|^[\WX]*[A-Za-z]{3,}[ -~]*$", prose))


def test_every_finding_stage_count_and_problem_is_translated():
    # What is filled in before a capital is a sentence of its own.
    sentences = {re.sub(r"^X (?=[A-Z])", "", text.strip()) for text in shown_texts()}
    missing = [text for text in sorted(sentences - NOT_MESSAGES) if is_english(translated(text, "zh"))]
    assert not missing, "Add these to memory_tiered/words/messages/:\n" + "\n".join(missing)


def test_no_translation_outlives_its_english():
    source = "\n".join(
        node.value for tree in trees().values() for node in ast.walk(tree) if isinstance(getattr(node, "value", 0), str)
    ).replace("_", " ")
    runs = {key: re.findall(r"[A-Za-z]+(?: [A-Za-z]+){2,}", re.sub(r"\{\w+\}", "|", key)) for key in KEYS}
    assert [key for key, each in runs.items() if each and not any(run in source for run in each)] == []


def test_a_translated_command_prints_no_sentence_untranslated():
    said = [
        f"{name}:{node.lineno}"
        for name, tree in trees().items()
        if SHOWN.match(name)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "common.say"
        for argument in node.args
        if isinstance(argument, ast.Constant | ast.JoinedStr) and re.search(r"[A-Z][a-z]+ [a-z]", next(texts(argument)))
    ]
    assert not said, "use `common.tell`"


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_each_key_is_found_with_its_blanks_filled(language):
    for section in words_for("messages", language).values():
        for key, text in section.items():
            values = {name: f"<{name}>" for name in re.findall(r"\{(\w+)\}", key)}
            assert translated(key.format_map(values), language) == text.format_map(values)


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("The job lacks KEY. Run `memory-tiered sync`.", "定时任务缺少变量 KEY。请运行 `memory-tiered sync`。"),
        ("sync: /a/b is missing. (and 2 more)", "同步笔记库：/a/b 不存在。（另有 2 个）"),
        ("Nobody wrote this. /a is missing.", "Nobody wrote this. /a 不存在。"),
        ("The rule is missing from /v/01. Work/A.md.", "/v/01. Work/A.md 中缺少我们的规则。"),
        ("claude is not signed in (Bad key. Try: /login).", "claude 没有登录（Bad key. Try: /login）。"),
        (r"C:\a\{x}.yaml: unknown key 'vaul'.", r"C:\a\{x}.yaml：不认识设置项 'vaul'。"),
        ("created /a (hooks, MCP server)", "已创建 /a（钩子，MCP 服务）"),
        ("\nNothing is wrong.\nKeep one.\n", "\n一切正常。\n请只保留一处。\n"),
        ("The job lacks done.", "定时任务缺少变量 done。"),
    ],
)
def test_a_message_is_translated_sentence_by_sentence(english, chinese):
    assert translated(english, "zh") == chinese


@given(st.text("qz .?:,\n{}`é中"), st.sampled_from(LANGUAGES[1:]))
def test_what_is_not_ours_comes_back_whole(text, language):
    assert translated(f"q{text}", language) == f"q{text}"


def test_counts_take_the_languages_punctuation():
    counts = {"new sessions": 2, "expired": 0, "turns": 1200}
    assert counted(counts, "en") == "new sessions: 2, turns: 1,200"
    assert counted(counts, "zh") == "新会话：2，消息：1,200"
