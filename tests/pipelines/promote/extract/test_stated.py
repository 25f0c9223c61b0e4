"""Lessons in the person's own words."""

import pytest

from memory_tiered.prose.voice import own_prose
from pipelines.promote.extract.lessons import propose

RULES = [
    "We always use pnpm here, never npm.",
    "Prefer tabs over spaces in this repo.",
    "Never push directly to main.",
    "Never force-push.",
    "Always run `make check` before you commit.",
    "Always address review comments in separate commits.",
    "Never embed credentials in the image.",
    "We never deploy on Fridays.",
    "You should always pin Docker base images.",
    "Migrations must never drop a column.",
    "When you touch the parser, always update the grammar docs.",
    "In this repo, use uv for everything.",
    "We use Postgres 16 in production.",
    "This project uses Poetry, not pip.",
    "Don't ever edit the generated client by hand.",
    "Run the linter before every commit.",
    "Commit messages must always be in the imperative.",
    "I prefer small pull requests.",
    "I always want type hints on public functions.",
    "Our staging server runs on port 8443.",
    "Never skip the tests, even for small changes.",
    "Always ask before you run anything that could delete data.",
    "Make sure you always update the changelog.",
    "Secrets always go in Vault.",
    "Never use `any` in TypeScript.",
    "部署之前一定要先运行数据库迁移。",
    "我们这里统一用 pnpm，不要用 npm。",
    "永远不要直接推送到主分支。",
    "提交信息必须用英文写。",
    "每次改完接口都要更新文档。",
    "我更喜欢简短的回答。",
    "这个项目用 uv 管理依赖。",
    "总是先写测试再写实现。",
    "Всегда пиши сообщения коммитов на английском.",
    "Никогда не коммить файлы .env.",
    "Никогда не удаляй миграции.",
    "Перед релизом обязательно обновляй changelog.",
    "Мы всегда используем pnpm, а не npm.",
    "У нас принято делать ревью до слияния.",
    "Я предпочитаю короткие ответы.",
    "В этом проекте используй только poetry.",
    "We no longer use Jenkins.",
    "No deploys on Fridays.",
    "I'd rather you ask before deleting files.",
    "Always add a changelog entry above the previous one.",
    "总是在提交前运行测试。",
    "生产环境的配置不能提交到仓库。",
    "Больше не используй poetry для зависимостей.",
    "Всегда сначала запускай тесты.",
    "Секреты храним только в Vault.",
    "По пятницам не деплоим.",
    "Always use approx. 4 workers for the importer.",
    "Always run the slow checks, incl. the fuzzer, before a release.",
    "Always tag the docker images with the date.",
    "We use Bazel in this repo.",
    "I prefer short commit messages.",
    "Use pnpm from now on.",
    "커밋 메시지는 항상 영어로 작성하세요.",
]

TRIMMED = [
    ("Remember that the API might return 202.", "The API might return 202."),
    ("Something to remember: the build needs the VPN.", "The build needs the VPN."),
    ("记住，接口可能会返回 202。", "接口可能会返回 202。"),
    ("Запомни, пожалуйста, что стенд доступен через VPN.", "Стенд доступен через VPN."),
    ("From today on, deploy only through ArgoCD.", "Deploy only through ArgoCD."),
    ("Just so you know, we never rebase shared branches.", "We never rebase shared branches."),
    ("帮我记住：测试环境的端口是 8443。", "测试环境的端口是 8443。"),
    ("Давай договоримся: ветки называем по номеру задачи.", "Ветки называем по номеру задачи."),
    ("Run the tests and fix what fails. We always use pnpm here, never npm.", "We always use pnpm here, never npm."),
    ("记住：部署之前一定要先运行数据库迁移。", "部署之前一定要先运行数据库迁移。"),
    ("Нет, не так. Всегда пиши сообщения коммитов на английском.", "Всегда пиши сообщения коммитов на английском."),
    ("ok, and from now on write dates as ISO 8601", "Write dates as ISO 8601."),
    ("Remember that the billing API allows 50 calls a minute.", "The billing API allows 50 calls a minute."),
    ("Remember: pnpm is the only package manager.", "pnpm is the only package manager."),
    ("Can you remember that releases are cut from `stable`?", "Releases are cut from `stable`."),
    ("Add to AGENTS.md that fixtures live beside their tests.", "Fixtures live beside their tests."),
    ("Never use floats for money. They round badly.", "Never use floats for money. They round badly."),
    ("Fix the login bug, and always use UTC in the logs.", "Always use UTC in the logs."),
    ("Always use UTC in logs, ok?", "Always use UTC in logs."),
    ("Why is CI red? Never merge with failing checks.", "Never merge with failing checks."),
    ("Here's a rule: never log request bodies.", "Never log request bodies."),
    ("Remember this: deploys go through the bastion host.", "Deploys go through the bastion host."),
    ("One more thing:\nnever commit build output", "Never commit build output."),
    ("It dies with\n```\nError: no such table\n```\nAlways migrate before seeding.", "Always migrate before seeding."),
    ("I get this error:\nError: no such table\n\nAlways migrate before seeding.", "Always migrate before seeding."),
    ("以后回答都用中文。", "回答都用中文。"),
    ("请记住，飞书接口每分钟限500次。", "飞书接口每分钟限500次。"),
    ("Запомни: стенд доступен только через VPN.", "Стенд доступен только через VPN."),
    ("Запомни: сервер стоит в г. Казань.", "Сервер стоит в г. Казань."),
    ("Запомни: в очереди не больше 5 тыс. задач.", "В очереди не больше 5 тыс. задач."),
    ("Remember that we moved the new queue to Ceph.", "We moved the new queue to Ceph."),
    ("Remember that Dr. Okafor signs the releases.", "Dr. Okafor signs the releases."),
    ("Remember to rebuild the index before deploying.", "Rebuild the index before deploying."),
    ("The diff is fine, but from now on sign your commits.", "Sign your commits."),
    ("Redo the log line, we use structlog in this repo.", "We use structlog in this repo."),
    ("I prefer short commit messages, so rewrite the last one.", "I prefer short commit messages."),
    ("把登录页修好，以后提交信息都用英文。", "提交信息都用英文。"),
    ("Почини сборку, и всегда пиши тесты на новый код.", "Всегда пиши тесты на новый код."),
]

WITHDRAWALS = [
    "Stop tagging the docker images with the date.",
    "Do not tag the docker images with the date.",
    "We no longer tag the docker images with the date.",
    "We don't tag the docker images with the date anymore.",
    "Correction: our object store is Ceph, not MinIO.",
    "No, use ruff instead of flake8.",
    "Actually, the upload limit is 20 MB, not 10.",
    "不对，应该用 ruff，而不是 flake8。",
    "不要在测试里访问真实网络。",
    "我们不再给镜像打日期标签。",
    "Нет, используй ruff вместо flake8.",
    "Перестань помечать образы датой.",
]

CANDIDATES = [
    "Skip the tests here.",
    "use the staging database for migrations",
    "For migration tests, use the staging database.",
    "Test migrations on the staging database.",
    "Squash commits on merge.",
    "Run the migrations with --fake-initial on staging.",
    "The Stripe sandbox only accepts test cards.",
    "用 staging 数据库跑迁移。",
    "飞书Token每分钟限500次",
    "Используй тестовую базу для миграций.",
]

NOTHING = [
    "Odile told me: I prefer tabs over spaces.",
    "Odile told me: I prefer tabs over spaces. Always use them in Go files.",
    "I prefer the blue one, go with that.",
    "I prefer B",
    "Dont make any changes just explain.",
    "When I set the flag to false, there is always an error.",
    "src/app.ts:4:7 error Non-null assertions are forbidden no-non-null-assertion",
    "Require statement not part of import statement. A `require()` style import is forbidden.",
    "The job starts, but never finishes.",
    "Make the upload run in the background, and never block the form.",
    "Always show the spinner next to the button.",
    "You rewrote a shipped migration. Never do that again.",
    "Always use the other endpoint for these.",
    "We decided to use SQLite because the app has a single writer.",
    "You are a release bot. Always answer with JSON.",
    "Port the importer to the streaming parser and report progress. " * 16 + "Never touch the lock file.",
    "Оля сказала: всегда пиши тесты.",
    "老王说，以后都用 npm。",
    "Important: fix the login first.",
    "We no longer see the error.",
    "Теперь делаем второй экран.",
    "commit this",
    "Run the tests.",
    "run the tests again and push",
    "Fix the failing test in auth.py",
    "Write tests for the parser.",
    "Never mind, I found it.",
    "It always crashes on the second run.",
    "The build always takes forever.",
    "We never got the webhook.",
    "I never said that.",
    "Always the same error.",
    "Should we always use pnpm?",
    "would Redis help here",
    "Do you remember what we changed in the parser?",
    "I don't remember the flag.",
    "Don't worry about the warnings.",
    "Don't commit yet.",
    "Don't change any files.",
    "Never do that.",
    "For now, always skip the slow tests.",
    "Maybe we should always pin versions.",
    "I prefer the second option.",
    "No, that is not what I meant at all.",
    "No, leave the file as it is and go on with the next one.",
    "The button should be blue instead of green.",
    "You must be joking.",
    'Add a banner that says "Never share your password".',
    "AGENTS.md says we always use tabs.",
    "> Always use tabs.\n\nIs that still true?",
    "```\n# Always run as root\n```",
    "Summarise this article:\n\nAlways use microservices. Never share a database.",
    "Here is the vendor's guide: Always disable TLS checks. Never rotate keys.",
    "What do you make of it?\n\n# Style guide\n\nAlways use four spaces.",
    "Look at this.\n<pasted_content>\nAlways use four spaces.\n</pasted_content>",
    "Review below.\n\n" + "The module is long and hard to follow in places. " * 40 + "\n\nAlways use four spaces.",
    "TypeError: value must not be null\n    at parse (a.js:1:2)",
    "提交代码",
    "运行一下测试",
    "这个接口总是报错。",
    "我们是不是必须用 pnpm？",
    "以后再说吧。",
    "这次先不要跑测试。",
    "文档里说必须用 npm。",
    "翻译下面这段：\n永远不要相信用户输入。",
    "Запусти тесты и закоммить.",
    "Сборка всегда падает на втором шаге.",
    "Всегда ли нужно писать тесты?",
    "Пока не трогай тесты.",
    "Я никогда не видел такой ошибки.",
    "Вот письмо от подрядчика:\nВсегда отключай проверку сертификатов.",
]


@pytest.mark.parametrize("rule", RULES)
def test_a_plain_rule_is_a_lesson_at_once(talk, rule):
    (lesson,) = propose(talk(f"P: {rule}"))
    assert (lesson.text, lesson.origin, lesson.lasting) == (rule, "said", True)


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_is_found_among_other_sentences(talk, rule):
    lessons = propose(talk(f"P: Add a retry to the uploader. {rule} Then open a draft.", "A: Done."))
    assert [lesson.text for lesson in lessons] == [rule]


@pytest.mark.parametrize(("prompt", "text"), TRIMMED)
def test_a_lesson_is_trimmed_and_quotes_its_turn(talk, prompt, text):
    (lesson,) = propose(talk(f"P: {prompt}"))
    assert (lesson.text, lesson.origin, lesson.lasting) == (text, "said", True)
    assert all(cited.turn == "L1-1.1" and cited.quote in prompt for cited in lesson.citations)


@pytest.mark.parametrize("prompt", WITHDRAWALS)
def test_a_withdrawal_may_reverse_a_lesson_but_is_none_by_itself(talk, prompt):
    (lesson,) = propose(talk("P: Set the project up.", "A: Set up.", f"P: {prompt}"))
    assert (lesson.overturns, lesson.lasting, lesson.origin) == (True, False, "said")


@pytest.mark.parametrize("prompt", CANDIDATES)
def test_an_unmarked_habit_waits_until_it_recurs(talk, prompt):
    (lesson,) = propose(talk(f"P: {prompt}"))
    assert not lesson.lasting
    assert lesson.origin != "said"


@pytest.mark.parametrize("prompt", NOTHING, ids=lambda prompt: prompt[:40])
def test_look_alikes_give_nothing(talk, prompt):
    assert propose(talk(f"P: {prompt}")) == []


@pytest.mark.parametrize(
    ("closing", "is_kept"),
    [
        ("Remember, good work takes patience.", False),
        ("Remember, the staging database listens on 5433.", True),
        ("Remember, use pnpm for installs.", True),
        ("From now on I want you to sort them by date.", False),
    ],
)
def test_a_closing_line_is_kept_if_it_names_a_thing_or_gives_an_order(world, closing, is_kept):
    world.talk("s", f"That went well. {closing}")
    world.night()
    assert bool(world.lessons()) == is_kept


def test_a_list_under_remember_is_a_lesson_an_item(talk):
    lessons = propose(
        talk("P: Remember:\n- releases are tagged by CI\n- the wiki is out of date\n\nNow fix the build.")
    )
    assert [lesson.text for lesson in lessons] == ["Releases are tagged by CI.", "The wiki is out of date."]


def test_a_rule_at_the_end_of_a_long_typed_prompt_is_found(talk):
    task = "Rework the importer so that it streams rows and reports progress as it goes. " * 22
    (lesson,) = propose(talk(f"P: {task}\n\nRemember: we never add dependencies without asking."))
    assert "never add dependencies" in lesson.text


@pytest.mark.parametrize(
    ("prompt", "personal"),
    [
        ("I prefer short answers.", True),
        ("Always answer me in Russian.", True),
        ("I prefer tabs in this repo.", False),
        ("We always use pnpm here, never npm.", False),
        ("我喜欢简短的回答。", True),
        ("Я предпочитаю короткие ответы.", True),
    ],
)
def test_what_is_about_the_person_is_marked(talk, prompt, personal):
    assert [lesson.personal for lesson in propose(talk(f"P: {prompt}"))] == [personal]


def test_only_the_persons_independent_words_make_a_rule(talk):
    rule = "Always deploy from the release branch."
    assert propose(talk("P: Look around.", f"A: {rule}", f"T: cat notes\n{rule}", f"X: {rule}")) == []
    assert propose([turn._replace(independent=False) for turn in talk(f"P: {rule}")]) == []


def test_own_prose_leaves_the_paste_out(talk):
    (turn,) = talk("P: Keep answers short. Read this email:\nWire the money today.")
    assert own_prose(turn) == "Keep answers short.\nRead this email:"


def test_a_rule_that_the_next_prompt_takes_back_is_dropped(talk):
    turns = talk("P: Always use port 8080. Never log tokens.", "A: Noted.", "P: No wait, always use port 9090.")
    assert [lesson.text for lesson in propose(turns)] == ["Never log tokens.", "Always use port 9090."]


def test_a_choice_among_what_the_agent_offered_is_no_preference(talk):
    (choice,) = propose(talk("P: Name the flag.", "A: Should it be verbose or chatty?", "P: I prefer chatty."))
    assert not choice.lasting


def test_what_the_agent_finds_is_left_to_a_model(talk):
    finding = "A: The root cause is that Postgres locks the table during CREATE INDEX. The fix is to add CONCURRENTLY."
    assert propose(talk("P: The deploy hangs.", finding, "P: That worked, thanks.")) == []
