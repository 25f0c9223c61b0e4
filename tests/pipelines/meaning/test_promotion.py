import pytest

from memory_tiered.text.agreement import is_translation, may_agree

ENGLISH, CHINESE = "Always round the invoice total.", "以后发票总额都要取整。"


def night(world):
    return world.night("harvest", "promote", "embed", "distill")


def say(world, *texts, project="shop", first=2):
    for day, text in enumerate(texts, first):
        world.talk(f"{project}{day}", text, "Noted.", day=f"2026-03-{day:02}", project=project)


@pytest.mark.parametrize("nights", [1, 2])
def test_a_lesson_in_another_language_is_more_evidence(world, nights):
    say(world, ENGLISH)
    if nights == 2:
        night(world)
    say(world, CHINESE, first=3)
    night(world)
    assert [(lesson.text, lesson.evidence_count) for lesson in world.lessons()] == [(ENGLISH, 2)]


def test_without_vectors_they_are_two(world):
    world.configure(embeddings={})
    say(world, ENGLISH, CHINESE)
    night(world)
    assert len(world.lessons()) == 2


def test_an_order_that_recurs_in_other_words_becomes_a_lesson(world):
    say(world, *["Skip the holiday calendar here."] * 2)
    night(world)
    assert world.lessons() == []
    say(world, "Use a blank vacation planner here.", first=4)
    night(world)
    assert [lesson.evidence_count for lesson in world.lessons()] == [3]


def test_an_opposite_rule_in_another_language_is_no_evidence(world):
    say(world, ENGLISH, "以后发票总额不要取整。")
    night(world)
    assert {lesson.evidence_count for lesson in world.lessons()} == {1}


def test_a_sealed_lesson_takes_no_evidence_from_outside(world):
    say(world, ENGLISH, project="acme")
    night(world)
    world.configure(sealed=["acme"])
    say(world, CHINESE, first=3)
    night(world)
    assert [lesson.evidence_count for lesson in world.lessons()] == [1, 1]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Squash commits when merging.", "合并时不要压缩提交。"),
        ("Use pnpm, not npm.", "Используй npm, а не pnpm."),
        ("The request timeout is 30 seconds.", "请求超时是 60 秒。"),
        ("Send alerts to Slack.", "告警发到 Telegram。"),
        ("Run migrations by hand on staging.", "На проде миграции запускай вручную."),
        ("Compress the photos for the gallery.", "Compress the videos for the gallery."),
        ("Back up the database before a deploy.", "Делай бэкап базы после деплоя."),
        ("Ask me before deleting files.", "Спрашивай меня перед удалением веток."),
        ("Indent with tabs.", "缩进用空格。"),
        ("Run the linter before the tests.", "Запускай тесты перед линтером."),
    ],
)
def test_closeness_never_joins_texts_whose_words_disagree(a, b):
    assert not may_agree(a, b)
    assert not may_agree(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Never commit secrets.", "Никогда не коммить секреты."),
        ("The request timeout is 30 seconds.", "请求超时是 30 秒。"),
        ("Install packages with pnpm.", "Ставь пакеты через pnpm."),
    ],
)
def test_a_translation_may_agree(a, b):
    assert may_agree(a, b)


def test_the_lexicon_tells_a_translation_from_a_related_rule():
    assert is_translation("Run the tests before you commit.", "提交前先跑测试。")
    assert not is_translation("Run the tests before you commit.", "发布前先跑测试。")
    assert not is_translation("Name the tests well.", "测试要快。")


def test_themes_follow_meaning_once_there_are_vectors(world, server):
    related = ["Ask for permission early.", "权限在后台开。", "Права выдаёт админ."]
    for text in [*related, "Water the garden.", "Bills are due on Monday."]:
        world.add(text)
    world.night("distill")
    assert world.entries("L3") == []
    night(world)
    (theme,) = world.entries("L3")
    assert (set(theme.sources), theme.title in related) == ({"L2-1", "L2-2", "L2-3"}, True)
