import pytest

from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.lookup import entities
from memory_tiered.text.names import aliases_in, mentions, names_in


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        (
            "Рой",
            ["Рой отвечает за деплой.", "Передай отчёт Рою.", "Рою нравится чай."],
            ["Рою яму.", "Рою канал.", "Я рою."],
        ),
        ("Вера", ["Спроси у Веры.", "Вера — наш тестировщик."], ["Не принимай на веру.", "Проверка идёт."]),
        ("Анна", ["Анне нужен доступ.", "обсуди с анной"], ["Это аннотация."]),
        ("Павел", ["Спроси Павла."], ["Павлин."]),
        ("Пётр", ["Ключи у Петра."], ["Петрушка."]),
        ("Mark", ["Mark owns billing.", "Ask Mark first.", "Mark's laptop"], ["Mark the test as slow.", "a mark"]),
        ("go", ["The API is written in Go.", "后端用go写"], ["Go to the settings.", "Let it go.", "Google it."]),
        ("redis", ["缓存用Redis。", "redis-cli hangs"], ["Redistribute it."]),
        ("C", ["It is written in C."], ["It is written in C++."]),
        ("王芳", ["报表找王芳要。"], ["王方负责。"]),
        ("John_Smith", ["John Smith speaks Spanish."], ["John Smithson"]),
    ],
)
def test_mentions(name, yes, no):
    assert [text for text in yes + no if mentions(text, name)] == yes


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Priya prefers Postgres on Mondays.", {"Priya": "person", "PostgreSQL": "tool"}),
        ("Send invoices to Acme Holdings via Slack.", {"Acme Holdings": "name", "Slack": "service"}),
        ("李明负责飞书机器人。", {"李明": "person", "Feishu": "service"}),
        ("Рою яму.", {}),
        ("Always read README.md before you go.", {}),
    ],
)
def test_names(text, names):
    assert names_in(text) == names


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("Ask Robert Hale (aka Bob) about DNS.", ("Robert Hale", "Bob")),
        ("The service billing-core is also known as ledger.", ("billing-core", "ledger")),
        ("Александр, он же Саша, ведёт релизы.", ("Александр", "Саша")),
        ("张伟（又叫老张）负责发布。", ("张伟", "老张")),
    ],
)
def test_stated_aliases(text, pair):
    assert list(aliases_in(text)) == [pair]


def add(store, *texts, **options):
    return [adding.add_text(store, Author(), text, **options).entry.id for text in texts]


def found(store, name):
    return sorted(entry.id for entry in entities.about(store, name).entries)


def test_everything_about_a_name_follows_aliases_and_edits(world, store, cli):
    ids = add(store, "Robert owns the k8s cluster.", "Bobby prefers short reviews.", "Kubernetes restarts at noon.")
    assert found(store, "kubernetes") == [ids[0], ids[2]]
    shown = cli.json("entity", "Robert", "--alias", "Bobby")
    assert (shown["kind"], shown["aliases"], shown["related"]) == ("person", ["Bobby"], ["Kubernetes"])
    assert found(store, "bobby") == [*ids[:2], "L2-4"]
    assert {"name": "Robert", "kind": "person", "count": 3} in cli.json("entity")
    world.end("L2-4")
    world.forget(ids[0])
    assert "No entry names" in cli("entity", "Robert").stderr


def test_a_project_has_its_entries_and_a_sealed_one_keeps_them(store, cli):
    add(store, "Priya owns the checkout.", project="shop")
    (store.config.home / "config.yaml").write_text("sealed: [client]\n")
    cli("add", "Priya leads the audit of Initech.", "--project", "client")
    assert entities.about(store, "Shop").kind == "project"
    assert found(store, "Priya") == found(store, "shop") == ["L2-1"]
    assert entities.related(store, "L2-1") == []
    assert "Initech" not in str(entities.known(store))


def test_what_is_related_to_an_entry(world, cli):
    world.talk("one", "Flush Redis after a deploy.", "OK.")
    world.night("harvest")
    lesson, sibling = world.learn("Flush Redis after a deploy.", "L1-1.1"), world.learn("Warm the cache.")
    named, _ = add(world.store, "Сессии лежат в Redis.", "Lunch is at noon.")
    draft = world.draft(lesson, sibling)
    assert [(each["id"], each["reason"]) for each in cli.json("entity", lesson)] == [
        (draft, "rests on it"),
        ("L1-1", "where it was learned"),
        (sibling, "under the same principle"),
        (named, "also names Redis"),
    ]
