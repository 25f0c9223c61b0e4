"""A title and a category for a group of lessons, from their own words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from memory_query.tokens import STOP_WORDS, terms
from memory_tiered.records.entries import Entry
from memory_tiered.text.cleaning import shorten
from memory_tiered.text.related import Related, centre, cosine, is_link

_TITLE_WORDS = 3
_LONGEST_TITLE = 60
_WORD = re.compile(r"[一-鿿]+|[^\W一-鿿](?:[^\W一-鿿]|[.-](?=\w))+")
_FOUR_CHARACTERS = re.compile("(?=([一-鿿]{4}))")
_SIGNS = {
    "architecture": "architecture design interface module layer package api abstraction dependency component service"
    " 架构 接口 模块 设计 архитектура интерфейс модуль слой сервис",
    "code": "function variable naming style lint linter format comment type refactor import error exception"
    " 函数 变量 命名 代码 注释 类型 функция переменная стиль код комментарий тип",
    "testing": "test pytest jest vitest fixture mock assertion coverage flaky e2e 测试 用例 тест фикстура покрытие",
    "data": "database sql sqlite postgres migration schema query table index cache json csv backup"
    " 数据库 数据 迁移 缓存 база данные миграция схема запрос таблица",
    "performance": "performance slow fast latency memory cpu allocation throughput profile benchmark lock contention"
    " 性能 内存 延迟 производительность медленно память задержка",
    "security": "security secret token password permission auth authentication vulnerability credential injection"
    " 安全 权限 密码 密钥 безопасность пароль токен права",
    "delivery": "release deploy deployment commit branch merge rebase git ci pipeline changelog version tag publish"
    " 发布 部署 提交 分支 上线 релиз деплой коммит ветка сборка",
    "tools": "tool cli shell install npm pnpm pip uv docker editor config hook plugin script terminal"
    " 工具 安装 配置 脚本 инструмент установка настройка скрипт",
    "product": "ui page button layout screen colour css content customer display chart view"
    " 页面 界面 按钮 用户 展示 文章 страница кнопка экран пользователь",
    "collaboration": "ask answer reply explain review plan confirm language english chinese documentation readme"
    " 回答 回复 确认 文档 中文 спрашивай отвечай ревью план документация",
}


def title_of(lessons: Sequence[Entry], index: Related[str]) -> str:
    """The most telling words that at least half of the lessons share, or "" if they have nothing in common.

    Lessons that share a meaning and no word, as across languages, go by the start of the most typical one.
    """
    holders = Counter(term for lesson in lessons for term in index.vectors[lesson.id])
    weights = centre(index.vectors[lesson.id] for lesson in lessons)
    shared = {term: weights[term] for term, count in holders.items() if count >= max(2, len(lessons) / 2)}
    words = dict.fromkeys(word for lesson in lessons for word in _shared_words(lesson.text, shared))
    chosen: list[str] = []
    covered: set[str] = set()
    for word in sorted(words, key=lambda word: -max(shared[term] for term in terms(word) if term in shared)):
        if not covered.intersection(terms(word)):
            chosen.append(word)
            covered.update(terms(word))
    if not chosen and any(is_link(term) and holders[term] == len(lessons) for term in shared):
        return shorten(max(lessons, key=lambda lesson: cosine(index.vectors[lesson.id], weights)).text, _LONGEST_TITLE)
    return ", ".join(chosen[:_TITLE_WORDS])


def _shared_words(text: str, shared: dict[str, float]) -> list[str]:
    found = []
    for word in _WORD.findall(text):
        if "一" <= word[0] <= "鿿":
            # Chinese has no spaces, so a word is a stretch in which each pair of characters is shared.
            marks = "".join("x" if word[place : place + 2] in shared else " " for place in range(len(word) - 1))
            found += [word[run.start() : run.end() + 1] for run in re.finditer("x+", marks)]
        elif (parts := terms(word)) and all(term in shared for term in parts):
            found.append(word)
    return found


def subjects_of(lesson: Entry, index: Related[str]) -> set[str]:
    """The fields of work that it names, such as "migration", and each stretch that may be a Chinese name."""
    known = index.vectors[lesson.id].keys()
    # The words of tools and code are too ambiguous.
    fields = ("testing", "data", "performance", "security", "delivery")
    phrases = (phrase for phrase in _FOUR_CHARACTERS.findall(lesson.text) if STOP_WORDS.isdisjoint(phrase))
    return {*(term for name in fields for term in _signs()[name] & known), *phrases}


def category_of(lessons: Sequence[Entry]) -> str:
    votes = Counter(lesson.category for lesson in lessons if lesson.category)
    if not votes:
        found = [set(terms(lesson.text)) for lesson in lessons]
        votes.update({name: sum(len(signs & each) for each in found) for name, signs in _signs().items()})
    ((best, count),) = votes.most_common(1)
    return best if count else "general"


@cache
def _signs() -> dict[str, set[str]]:
    return {name: set(terms(words)) for name, words in _SIGNS.items()}
