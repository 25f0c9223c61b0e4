"""Drafts of principles, made with no model."""

from memory_tiered.records import entries
from tests.support.sayings import SQUASH, days

THEMED = [
    "Never use fixed sleeps in Playwright tests.",
    "Always select elements by role in Playwright tests.",
    "Always record a trace when Playwright tests fail.",
    "Always reset the database between Playwright tests.",
]


def test_a_theme_needs_two_sessions_keeps_its_id_and_ends_with_its_lessons(world):
    world.talk("a", THEMED[0], "Noted.", THEMED[1], "Noted.", THEMED[2], "Noted.", SQUASH)
    world.night()
    assert world.entries("L3") == []
    world.talk("b", THEMED[3], day="2026-03-03")
    world.night()
    (theme,) = world.entries("L3")
    assert (theme.kind, theme.category, len(theme.sources)) == ("draft", "testing", 4)
    assert "Playwright" in theme.title
    world.talk("c", "Never run Playwright tests against production.", day="2026-03-04")
    world.night()
    assert [(each.id, len(each.sources)) for each in world.entries("L3")] == [(theme.id, 5)]
    for lesson in theme.sources[:3]:
        world.end(lesson)
    assert entries.get(world.store, theme.id).flagged
    world.night()
    assert world.entries("L3") == []


def test_a_theme_that_the_person_ended_stays_ended(world):
    for number, text in enumerate(THEMED, 2):
        days(world, text, number)
    world.night()
    world.end("L3-1")
    days(world, SQUASH, 9)
    world.night()
    assert world.entries("L3") == []


def test_a_small_store_gets_a_theme_from_one_shared_subject(world):
    texts = [
        "Always announce a deploy in the team channel, with the ticket number and an owner.",
        "Never deploy on a Friday afternoon or before a public holiday weekend.",
        "Always drain the worker queue and warm every edge node ahead of a deploy.",
    ]
    for number, text in enumerate(texts, 2):
        days(world, text, number)
    world.night()
    assert [(each.title, each.category) for each in world.entries("L3")] == [("deploy", "delivery")]


def test_chinese_lessons_that_share_a_name_are_a_theme(world):
    texts = [
        "记住：企业微信推送消息之前一定要先刷新访问凭证。",
        "以后企业微信群公告一律由值班同事审核。",
        "记住：永远不要把客户名单导入企业微信通讯录，否则会触发风控。",
    ]
    for number, text in enumerate(texts, 2):
        days(world, text, number)
    world.night()
    assert [each.title for each in world.entries("L3")] == ["企业微信"]
