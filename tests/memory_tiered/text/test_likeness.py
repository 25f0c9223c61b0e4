import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.text import likeness
from tests.support.pairs import pairs

SAME = pairs("""
    Always use pnpm. | always use pnpm
    Use pnpm in this repo | Please always use `pnpm` in this repo!
    Never log the password | Don't log passwords.
    Run the tests before committing | Remember to run tests before you commit
    提交前先跑测试 | 记住，以后提交前都要先跑测试。
    Никогда не пушь в main | Не пушь в main!
    Запускай тесты перед коммитом | Всегда запускай тесты перед коммитом.
""")
CONFLICT = pairs("""
    Use Redis | Never use Redis
    Use pnpm, not npm | Use npm, not pnpm
    pnpm, not npm | npm, not pnpm
    Prefer httpx over requests | Prefer requests over httpx
    Squash commits before merging | Do not squash
    Squash commits when merging | Don't squash commits when merging into main, keep the history
    Mocks are allowed in unit tests | Mocks are forbidden in unit tests
    The API listens on port 8080 | The API listens on port 9090
    Staging runs Postgres 15 | The staging database is on Postgres 16 now
    Node 18 is required | Node 20 is required
    The request timeout is 30 seconds | Request timeout: 2 minutes
    The release is on 2026-03-01 | The release is on 2026-04-15
    We deploy on Tuesdays | We deploy on Thursdays
    Standup is at 9:30 | Standup is at 10am
    Use ruff for linting | Use flake8 for linting
    Indent with tabs | Indent with spaces
    The default branch is trunk | The default branch is develop
    Backups are stored in eu-west-1 | Backups are stored in us-east-2
    Alice owns the billing service | Bob owns the billing service
    Run lint before the tests | Run the tests before lint
    The blog is hosted on Netlify | We moved the blog from Netlify to Vercel
    The session token expires after 24 hours | Session tokens are valid for 12 hours
    The project targets Python 3.11 | We upgraded to Python 3.13 last week
    Images are stored in S3 | Store images in Cloudflare R2
    Always squash-merge pull requests | Never squash PRs; use merge commits to keep the history
    Squash commits before merging a PR | Never squash before merging
    Deploy without asking me | Never deploy without asking
    合并前先压缩提交 | 不要在合并前压缩提交
    Enable the query cache | Disable the query cache
    Never retry more than 3 times | Never retry more than 5 times
    飞书Token每分钟限500次 | 飞书Token每分钟限100次
    用 pnpm，不要用 npm | 用 npm，不要用 pnpm
    日志保留 30 天 | 日志只保留七天
    提交信息用中文写 | 提交信息用英文写
    周五可以发布 | 周五不要发布
    Используй Docker для тестов | Не используй Docker для тестов
    Таймаут запроса 30 секунд | Таймаут запросов — 60 секунд
    I live in Porto | I live in Ghent
    用户住在杭州 | 用户住在成都
    Я живу в Омске | Я живу в Твери
    王芳负责支付模块 | 刘洋负责支付模块
    Олег отвечает за склад | Мария отвечает за склад
    Релизы по вторникам | Релизы по четвергам
    В пятницу можно деплоить | В пятницу деплоить нельзя
""")
SIMILAR = pairs("""
    Run the tests before every commit | Before committing, run the test suite
    Use pnpm, not npm | Use pnpm instead of npm for installs
    Never push without running the tests | Run the tests before you push
    Never push before running the tests | Run the tests before pushing
    The timeout is 60 seconds | The timeout is 1 minute
    Store money as integer cents | Money amounts are stored in cents, as integers, never floats
    Commit messages are written in English | Сообщения коммитов пиши на английском
    数据库迁移前先备份 | 跑迁移之前一定要备份数据库
    Перед миграцией делай бэкап базы | Бэкап базы нужен перед каждой миграцией
""")
UNRELATED = pairs("""
    service 12 uses port 8012 | service 13 uses port 8013
    service 13 uses port 9 | service 9 uses port 8009
    Lane 3 holds 40 crates | Lane 4 holds 40 crates
    The staging API is on port 8080 | The production API is on port 443
    The billing service uses port 7001 | The search service uses port 7002
    Use ruff for linting | Use ruff for formatting
    Never force push to main | Force push is fine on feature branches
    Never log the password | Log every request
    Use tabs in Makefiles | Use spaces in Python files
    Access logs are kept for 30 days | Audit logs are kept for 365 days
    Delete a branch with git branch -d | Delete a branch with git branch -D
    Access tokens expire after 15 minutes | Refresh tokens expire after 30 days
    Do not use any in TypeScript | Use strict mode in TypeScript
    Пароли не логируем | Токены не логируем
    Paid orders cannot be edited | Draft orders can be edited
    The cache size is 200 | The cache runs Redis 7
    图标文件名以 icon 结尾 | 背景文件名以 bg 结尾
    Do not guess | My guess is that the cache was cold after the restart
    Clear the build cache before a release of the shop | Clear the page cache before a release of the blog
    发布新版本之前必须先清理构建缓存 | 发布新版本之前必须先清理图片目录
    Проверяй логи склада перед выкаткой новой версии | Проверяй метрики поиска перед выкаткой новой версии
    王芳负责支付模块 | 刘洋负责搜索模块
    Plan A is approved | Plan B is approved
    订单服务端口是 8001 | 支付服务端口是 8002
    Таймаут платежей 30 секунд | Таймаут поиска 5 секунд
    Use pnpm | The cat is called Miso
""")


@pytest.mark.parametrize(
    ("relation", "a", "b"),
    [
        (relation, *pair)
        for relation, table in {"same": SAME, "conflict": CONFLICT, "similar": SIMILAR, "unrelated": UNRELATED}.items()
        for pair in table
    ],
)
def test_relation(relation, a, b):
    assert likeness.compare(a, b).relation == relation
    assert likeness.compare(b, a).relation == relation


@pytest.mark.parametrize(
    ("a", "b"),
    pairs("""
        Copy from staging to backup | Copy from backup to staging
        Keep x > 5 | Keep x < 5
        Write it in C | Write it in C++
        The offset is -5 | The offset is 5
        Anna reviews Boris | Boris reviews Anna
        Query the product database | Query the production database
        Use Redis | Use Redis?
        Status 👍 | Status 👎
    """),
)
def test_a_small_difference_in_meaning_is_not_the_same(a, b):
    assert likeness.compare(a, b).relation != "same"


def test_opposed_needs_no_shared_words():
    assert likeness.opposed("Squash on merge", "Never flatten the history")
    assert likeness.opposed("Wait 30 seconds", "The timeout is 2 minutes")
    assert not likeness.opposed("Use pnpm, not npm", "Install packages with pnpm")
    assert not likeness.opposed("Never log passwords", "Do not print credentials")


RULES = {
    ("Never ", "Don't ", "Do not ", "You must not "): (
        ["squash commits", "use Redis", "deploy", "retry 3 times", "write in English", "move files from a to b"],
        [
            "",
            " before merging",
            " without asking",
            " unless CI is red",
            " in tests, not in prod",
            " because it is slow",
        ],
    ),
    ("Не ", "Никогда не "): (
        ["сквошь коммиты", "используй Redis", "выкатывай релиз"],
        ["", " перед слиянием", " без спроса", " после тестов", ", если CI красный"],
    ),
    ("不要", "别", "禁止"): (["在合并前压缩提交", "用 Redis", "改日志级别"], ["", "，除非测试通过", "，因为太慢"]),
}


@given(st.data())
def test_a_rule_and_its_negation_always_conflict(data):
    negators, (orders, tails) = data.draw(st.sampled_from(list(RULES.items())))
    negator, order, tail = (data.draw(st.sampled_from(each)) for each in (negators, orders, tails))
    assert likeness.compare(order + tail, negator + order + tail).relation == "conflict"
    assert likeness.opposed(order + tail, negator + order + tail)


@given(st.text(), st.text(alphabet="ab 不要用1.-,не"))
def test_any_text_compares_the_same_both_ways(a, b):
    assert likeness.compare(a, a).relation == "same"
    assert likeness.compare(a, b) == likeness.compare(b, a)
    assert 0 <= likeness.compare(a, b).score <= 1
