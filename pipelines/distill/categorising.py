"""A category for a group of lessons, from their own words."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from memory_tiered.records.entries import Entry
from memory_tiered.text.index_text import terms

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
