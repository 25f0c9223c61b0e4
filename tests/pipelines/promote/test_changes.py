"""Changes of mind. The proposals are made here, so that these tests hold whoever reads the sessions."""

import pytest

from memory_tiered.editing.author import Author
from memory_tiered.report import Report
from memory_tiered.review import answers, questions
from memory_tiered.transcript import Citation
from pipelines.promote import claims
from pipelines.promote.filing import Filer
from pipelines.promote.proposals import Proposal
from tests.support.pairs import pairs

TAG = "Always tag the docker images with the date."


@pytest.fixture
def filer(world):
    world.move_to("2026-03-20")
    return Filer(world.store, Report("promote"))


def claim(world, text, days_ago=0, **fields):
    citation = Citation(f"{world.say(text, days_ago, 'shop')}.1", text)
    proposal = Proposal(text, "rule", "said", (citation,), **{"lasting": True} | fields)
    return claims.claim_of(world.store, proposal, "model")


def file(world, filer, text, days_ago=0, **fields):
    said = claim(world, text, days_ago, **fields)
    with world.store.write():
        return filer.file(said)


def counted(world):
    return [(lesson.text, lesson.evidence_count) for lesson in world.lessons()]


@pytest.mark.parametrize(
    ("old", "new"),
    pairs(f"""
        {TAG} | Stop tagging the docker images with the date.
        {TAG} | Please quit tagging docker images with the date.
        {TAG} | Do not tag the docker images with the date.
        {TAG} | We no longer tag the docker images with the date.
        {TAG} | We don't tag the docker images with the date anymore.
        {TAG} | We stopped tagging images with the date.
        Always use Redis for sessions. | Stop using Redis for sessions.
        Stop tagging the docker images with the date. | {TAG}
        Our object store is MinIO. | Correction: our object store is Ceph, not MinIO.
        Our object store is MinIO. | Our object store is Ceph, not MinIO.
        以后镜像都要用日期打标签。 | 镜像不要再用日期打标签了。
        总是给镜像打上日期标签。 | 停止给镜像打日期标签。
        总是给镜像打上日期标签。 | 我们不再给镜像打日期标签了。
        总是给镜像打上日期标签。 | 别再给镜像打日期标签了。
        我们的对象存储是 MinIO。 | 更正：我们的对象存储是 Ceph，不是 MinIO。
        Всегда помечай образы датой. | Перестань помечать образы датой.
        Всегда помечай образы датой. | Прекрати помечать образы датой.
        Всегда помечай образы датой. | Хватит помечать образы датой.
        Всегда ставь дату в тег образа. | Мы больше не ставим дату в тег образа.
        Наше хранилище объектов — MinIO. | Поправка: наше хранилище объектов — Ceph, а не MinIO.
    """),
)
def test_a_withdrawal_reverses_the_lesson(world, filer, old, new):
    for days_ago in (9, 8, 7):
        file(world, filer, old, days_ago, short="As before", triggers=("command:docker build",))
    file(world, filer, new, lasting=False, overturns=True)
    (lesson,) = world.lessons()
    assert (lesson.id, lesson.text, lesson.evidence_count) == ("L2-1", new, 1)
    assert (lesson.date, lesson.short, lesson.triggers) == ("2026-03-20", "", ())


def test_an_order_for_one_task_reverses_nothing(world, filer):
    file(world, filer, TAG, 5)
    file(world, filer, "Do not tag the docker images with the date.", lasting=False)
    assert counted(world) == [(TAG, 1)]


@pytest.mark.parametrize(
    ("old", "new"),
    pairs("""
        I prefer short commit messages. | I prefer long commit messages.
        The checkout flag is on. | The checkout flag is off.
        The checkout flag is on in staging. | The checkout flag is off in staging.
        Always opt new users in. | Always opt new users out.
        Always round invoice totals up. | Always round invoice totals down.
        Keep the load above 5. | Keep the load below 5.
        Put the imports first in a module. | Put the imports last in a module.
        Keep the helpers at the top of the test file. | Keep the helpers at the very bottom of the test file.
        The team meets in the kitchen. | The team meets in the big hall.
        The nightly backups go to the office server. | The nightly backups go to the basement server.
        Copy the dump from alpha to beta. | Copy the dump from beta to alpha.
        The default branch is master. | The default branch is main.
        The gateway calls the scheduler. | The scheduler calls the gateway.
        我喜欢短的提交信息。 | 我喜欢长的提交信息。
        发票总额向上取整。 | 发票总额向下取整。
        结账开关是开着的。 | 结账开关是关着的。
        Я предпочитаю короткие сообщения коммитов. | Я предпочитаю длинные сообщения коммитов.
        Всегда округляй сумму счёта вверх. | Всегда округляй сумму счёта вниз.
        Сервер стоит в Казани. | Сервер стоит в Самаре.
    """),
)
def test_another_sense_replaces_the_lesson_or_is_asked_about(world, filer, old, new):
    file(world, filer, old, 5)
    file(world, filer, new)
    asked = [question.kind for question in questions.waiting(world.store)]
    assert (counted(world), asked) in (([(new, 1)], []), ([(old, 1), (new, 1)], ["conflict"]))


@pytest.mark.parametrize(
    ("old", "new"),
    pairs(f"""
        {TAG} | It is pointless to tag the docker images with the date.
        {TAG} | Skip tagging the docker images with the date.
        {TAG} | Rarely tag the docker images with the date.
        总是给镜像打上日期标签。 | 取消给镜像打上日期标签。
        Всегда помечай образы датой. | Бессмысленно помечать образы датой.
    """),
)
def test_a_word_that_no_table_knows_adds_no_evidence(world, filer, old, new):
    file(world, filer, old, 5)
    file(world, filer, new)
    assert counted(world) == [(old, 1), (new, 1)]
    assert [question.kind for question in world.review()] == ["conflict"]


@pytest.mark.parametrize(
    ("old", "new"),
    pairs(f"""
        {TAG} | Never stop tagging the docker images with the date.
        {TAG} | Tag all docker images with the date, because rollbacks need it.
        Never tag images with the date. | Stop tagging images with the date.
        Use the staging database for migration tests. | For migration tests, use the staging database.
        Use pnpm for installs. | Use pnpm for installs, not npm.
        Run the tests before every commit. | Before committing, run the tests.
        提交前先跑测试。 | 每次提交之前都要运行测试。
        Запускай тесты перед коммитом. | Перед каждым коммитом прогоняй тесты.
    """),
)
def test_a_sure_rewording_is_evidence(world, filer, old, new):
    file(world, filer, old, 5)
    file(world, filer, new)
    assert counted(world) == [(old, 2)]


def test_to_stop_a_thing_denies_nothing(world, filer):
    file(world, filer, "Always stop the worker before a migration.", 5)
    file(world, filer, "Never stop the worker before a migration.")
    assert counted(world) == [("Never stop the worker before a migration.", 1)]


@pytest.mark.parametrize("verdicts", [("oppose", "oppose"), ("oppose", "confirm"), ("oppose", "refine")])
def test_the_last_of_several_changes_in_one_day_is_current(world, filer, verdicts):
    first, second = "Start function names with a verb.", "Start function names with the module."
    lesson = file(world, filer, first)
    for hour, text, verdict in zip((13, 14), (second, first), verdicts, strict=True):
        world.move_to("2026-03-20", hour)
        said = claim(world, text)
        with world.store.write():
            lesson = (
                filer.refine(lesson, said, second) if verdict == "refine" else getattr(filer, verdict)(lesson, said)
            )
        assert counted(world) == [(text, 1)]


def test_a_change_that_is_said_twice_is_made_once(world, filer):
    lesson = file(world, filer, "Indent with tabs.", 2)
    for days_ago in (1, 0):
        said = claim(world, "Indent with spaces.", days_ago)
        with world.store.write():
            lesson = filer.oppose(lesson, said)
    assert (lesson.date, counted(world)) == ("2026-03-19", [("Indent with spaces.", 2)])


@pytest.mark.parametrize("short", ["", "Date and hash in tags"])
def test_a_refinement_joins_the_triggers_and_takes_no_stale_short_form(world, filer, short):
    lesson = file(world, filer, TAG, 2, short="Date in tags", triggers=("path:Dockerfile",))
    said = claim(world, "Put the hash in image tags.", triggers=("command:docker tag",))
    with world.store.write():
        lesson = filer.refine(lesson, said, "Tag the docker images with the date and the hash.", short)
    assert (lesson.short, lesson.triggers) == (short, ("path:Dockerfile", "command:docker tag"))


@pytest.mark.parametrize(
    "said",
    [
        "Remember that the billing freeze starts tomorrow.",
        "记住：账单系统的冻结期明天开始。",
        "Запомни: заморозка биллинга начинается завтра.",
    ],
)
def test_the_day_is_in_the_lesson(world, said):
    world.talk("a", said, "Noted.", day="2026-03-03")
    world.night()
    world.talk("a", "Now rename the cart module.", day="2026-03-09")
    world.night()
    (text,) = world.lesson_texts()
    assert "2026-03-04" in text


def test_a_day_that_a_model_left_relative_is_made_plain(world, filer):
    lesson = file(world, filer, "The freeze starts tomorrow.", 2, short="Freeze from tomorrow")
    assert (lesson.text, lesson.short) == ("The freeze starts on 2026-03-19.", "Freeze from 2026-03-19")


def test_a_correction_replaces_a_fact_in_search(world, query):
    world.talk("a", "Remember that our object store is MinIO.", "Noted.", day="2026-03-03")
    world.talk("b", "Correction: our object store is Ceph, not MinIO.", "Noted.", day="2026-03-09")
    world.night()
    (text,) = world.lesson_texts()
    assert "Ceph" in text
    assert "Ceph" in query.json("search", "object store")[0]["text"]


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("conflict", "yes"),
        ("conflict", "changed to Port 82."),
        ("contradicted", "no"),
        ("contradicted", "changed to Port 82."),
    ],
)
def test_a_change_holds_from_the_day_it_was_said(world, query, kind, answer):
    world.move_to("2026-12-25")
    old = world.add("The API is on port 80.", since="2026-12-01")
    session = world.say("The API is on port 81.", days_ago=7)
    if kind == "conflict":
        questions.ask(world.store, kind, old, world.get(world.learn_from(session, "The API is on port 81.")))
    else:
        questions.ask(world.store, kind, old, turn=f"{session}.1", detail={"text": "The API is on port 81."})
    answers.apply(world.store, Author(), questions.waiting(world.store)[0].id, answer)
    held = {
        day: [hit["text"] for hit in query.json("search", "port", "--tier", "L2", "--as-of", f"2026-12-{day}")]
        for day in (17, 18)
    }
    assert held[17] == [old.text]
    assert held[18] == {"yes": ["The API is on port 81."], "no": []}.get(answer, ["Port 82."])
