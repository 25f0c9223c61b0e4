import pytest

from memory_tiered.records import entries
from pipelines.distill import clusters, themes

THEMED = [
    "Never use fixed sleeps in Playwright tests.",
    "Always select elements by role in Playwright tests.",
    "Always record a trace when Playwright tests fail.",
    "Always reset the database between Playwright tests.",
]
ONE_WORD = ["Test the export on a phone.", "A test needs no docstring.", "Name each test after its ticket."]


def titles(world, texts, **fields):
    for text in texts:
        world.learn(text, **fields)
    world.night("distill")
    return [each.title for each in world.entries("L3")]


def test_a_theme_needs_two_sessions_keeps_its_id_and_ends_with_its_lessons(world):
    world.talk("a", THEMED[0], "Noted.", THEMED[1], "Noted.", THEMED[2], "Noted.", "Always squash a branch.")
    world.night()
    assert world.entries("L3") == []
    world.talk("b", THEMED[3], day="2026-03-03")
    world.night()
    (theme,) = world.entries("L3")
    assert (theme.kind, theme.title, theme.category, len(theme.sources)) == ("draft", "Playwright tests", "testing", 4)
    world.talk("c", "Never run Playwright tests against production.", day="2026-03-04")
    world.night()
    assert [(each.id, len(each.sources)) for each in world.entries("L3")] == [(theme.id, 5)]
    for lesson in theme.sources[:3]:
        world.end(lesson)
    assert entries.get(world.store, theme.id).flagged
    world.night()
    assert world.entries("L3") == []


def test_a_theme_of_old_lessons_is_read_again_only_when_one_of_them_ends(world, monkeypatch):
    monkeypatch.setattr(clusters, "MOST_LESSONS", 4)
    assert titles(world, THEMED) == ["Playwright tests"]
    grouped, index_of = [], clusters.index_of
    monkeypatch.setattr(clusters, "index_of", lambda store, some: grouped.append(len(some)) or index_of(store, some))
    assert titles(world, [*ONE_WORD, "Always squash a branch."]) == ["Playwright tests"]
    world.end("L2-1")
    world.night("distill")
    assert [(each.sources, each.flagged) for each in world.entries("L3")] == [(("L2-2", "L2-3", "L2-4"), False)]
    assert grouped == [4, 7]


def test_a_theme_that_the_person_ended_stays_ended(world):
    assert titles(world, THEMED) == ["Playwright tests"]
    world.end("L3-1")
    assert titles(world, ["Always squash a branch."]) == []


@pytest.mark.parametrize(
    ("title", "texts"),
    [
        (
            "commit messages",
            "Write commit messages in English. | No emoji in a commit message. | Wrap commit messages.",
        ),
        (
            "企业微信",
            "企业微信推送之前先刷新凭证。 | 以后企业微信群公告由值班同事审核。 | 不要把名单导入企业微信通讯录。",
        ),
        (
            "платёжный шлюз",
            "У платёжного шлюза лимит. | Не дёргай платёжный шлюз ночью. | Ключ к платёжному шлюзу у Иры.",
        ),
        (
            "Feishu",
            "Feishu limits uploads. | 飞书不收大图。 | Lark drops uploads of comments. | Feishu uploads are slow.",
        ),
        ("tsconfig.json", "Keep tsconfig.json strict. | tsconfig.json holds the aliases. | Never copy tsconfig.json."),
    ],
)
def test_the_title_is_a_phrase_or_a_name_that_the_lessons_hold(world, title, texts):
    assert titles(world, texts.split(" | ")) == [title]


@pytest.mark.parametrize(
    "texts",
    [
        " | ".join(ONE_WORD),
        "Each tag has its CSS class. | Put CSS in no style tag. | The tag cloud needs CSS grid.",
        "Make sure the cache is warm. | Make sure invoices add up. | Make sure logs rotate.",
        "User prefers tabs. | User prefers dark slides. | User prefers trains.",
        "Root cause: a stale lock. | Root cause: clock drift. | Root cause: full disk.",
        "Always validate incoming webhooks. | Always validate incoming dates. | Always validate incoming mail.",
        "一定不要使用全局变量。 | 一定不要使用旧域名。 | 一定不要使用红色。",
        "Сначала проверяй права. | Сначала проверяй почту. | Сначала проверяй сроки.",
        "У платёжного шлюза лимит. | Ключ к платёжному шлюзу у Иры. | В платёжном шлюзе нет возвратов.",
        "Logos: https://github.com/a/b | Fonts: https://github.com/c/d | Icons: https://github.com/e/f",
        "Acme wiki export batch seven: tabs. | Acme wiki export batch seven: VAT. | Acme wiki export batch seven: DNS.",
    ],
)
def test_shared_words_that_are_no_subject_make_no_theme(world, texts):
    assert titles(world, texts.split(" | ")) == []


def test_what_long_notes_name_in_passing_is_no_subject(world):
    assert (
        titles(world, [f"{word} is slow. " * 20 + "See the staging cluster." for word in ("VAT", "DNS", "Mail")]) == []
    )


def test_the_wording_of_walls_is_no_subject(world):
    walls = [f"Shell command `{name}` is missing; `{name}3` works." for name in ("python", "pip", "sqlite")]
    assert titles(world, walls, triggers=("error:command not found",)) == []


def test_an_older_draft_stands_only_if_most_of_its_lessons_share_a_subject(world):
    vague = world.draft(*map(world.learn, ONE_WORD))
    sound = world.draft(*map(world.learn, [*THEMED[:3], "Fixed prices are in cents."]))
    assert [themes.would_show(world.store, world.get(each)) for each in (vague, sound)] == [False, True]
    world.night("distill")
    assert (world.get(sound).title, len(world.get(sound).sources)) == ("Playwright tests", 3)
