"""The report at the top of a brief."""

import pytest

from memory_tiered.records import sessions, versions
from obsidian_sync.report import printed

MONDAY, TUESDAY, WEDNESDAY = "2026-05-04", "2026-05-05", "2026-05-06"


@pytest.fixture
def report(world, cli):
    def of(day):
        cli("harvest")
        return printed.as_text(world.store, [day])

    world.move_to("2026-05-12", hour=9)
    return of


def summed_up(world, title, summary, day, **about):
    """A session that a model has read."""
    entry = world.session(f"Write about {title}", times=[f"{day}T10:00:00Z"], **about)
    versions.revise(world.store, entry, "refine", "model", title=title, text=summary)
    sessions.mark_read(world.store, entry, 1)
    return entry


def lines(text):
    return [line[2:] for line in text.splitlines() if line.startswith("- ")]


def test_with_a_model_a_project_has_done_solved_and_open_in_the_persons_voice(world, report):
    summary = "Done: The agent built the person's design.\nFailed: Lint.\nEnded: Tests passed.\nOpen: Refund by card."
    entry = summed_up(world, "Refunds", summary, MONDAY)
    world.learn_from(entry, "The bank call failed without a key; set `BANK_KEY`.", "fix")
    world.learn_from(entry, "Keep amounts in cents.")
    assert report(MONDAY) == (
        "# Mon 4 May 2026\n\n## shop\n\nDone:\n\n- **Refunds**: Built my design.\n\n"
        "Solved:\n\n- The bank call failed without a key; set `BANK_KEY`.\n\n"
        "Still open:\n\n- **Refunds**: Refund by card."
    )
    assert "Keep amounts in cents" in printed.as_text(world.store, [MONDAY], full=True)


@pytest.mark.parametrize(
    ("talk", "told"),
    [
        (["Commit this.", "Commit created successfully!"], []),
        (["今天天气怎么样", "北京今天晴，最高气温 12 度，已经开始转暖。"], []),
        (["帮我查一下明天的天气", "已查到，明天有小雨。"], []),
        (["Какая сегодня погода?", "Сегодня солнечно, теперь до плюс пяти."], []),
        (["帮我添加一个每天备份相册的定时任务", "已添加，北京时间 3:00"], []),
        (
            ["Почини экспорт отчётов в CSV", "Исправил кодировку в `export.py`, файл открывается."],
            ["Исправил кодировку в `export.py`, файл открывается."],
        ),
        (
            ["Drop the start command.", "Done. Removed the `start` command:\n- its tests"],
            ["Removed the `start` command."],
        ),
        (["ok and that", "Updated the code so that `load()` now:\n- retries"], []),
        (["and there", "The check is now in `hooks.go`."], []),
        (["go on", "Renamed `name` to `full_name` in one step.", "No, that breaks old servers.", "Hm."], []),
    ],
)
def test_without_a_model_a_line_is_whole_and_is_no_chatter(world, report, talk, told):
    world.talk("one", *talk, day=MONDAY)
    assert lines(report(MONDAY)) == told


def test_a_bare_confirmation_is_told_by_the_order_and_a_commit_does_not_hide_it(world, report):
    world.talk("one", "帮我添加一个每天备份相册的定时任务", "已添加，北京时间 3:00", "提交", "提交成功！", day=MONDAY)
    assert report(MONDAY).endswith("## 添加一个每天备份相册的定时任务\n\n已完成")


def test_an_error_is_told_only_with_its_fix(world, report):
    cause, fix = "The root cause is that the index locks the table.", "The fix is to build it concurrently."
    world.talk("one", "Why does it hang?", f"{cause} {fix}", day=MONDAY, project="shop")
    world.talk("two", "Why does it stop?", "The root cause is that the disk is full.", day=MONDAY, project="shop")
    assert lines(report(MONDAY)) == [f"{cause} {fix}"]


@pytest.mark.parametrize(
    ("said", "item", "later"),
    [
        ("文章写完了，配图还没做 明天再弄", "配图还没做。", ["帮我把文章的配图做了", "已生成三张配图。"]),
        (
            "Ok. I'll do the screenshots tomorrow.",
            "I'll do the screenshots tomorrow.",
            ["Add the screenshots.", "Added."],
        ),
        ("Спасибо, скриншоты ещё не готовы", "Скриншоты ещё не готовы.", ["Добавь скриншоты в статью", "Добавил."]),
    ],
)
def test_what_the_person_put_off_is_carried_over_until_it_is_done(world, report, said, item, later):
    world.talk("one", "Write the post.", "Here.", said, "Ok.", day=MONDAY, project="blog")
    world.talk("two", *later, day=WEDNESDAY, project="blog")
    assert item in lines(report(MONDAY))
    assert any(line.startswith(f"{item} *(") for line in lines(report(TUESDAY)))
    assert item not in report(WEDNESDAY)


@pytest.mark.parametrize(
    "said", ["今天先到这，明天再弄", "We'll do it tomorrow.", "The docs still need to be written."]
)
def test_an_item_needs_a_subject_and_must_still_be_open(world, report, said):
    world.talk("one", said, "Wrote the docs.", day=MONDAY, project="blog")
    report(MONDAY)
    assert printed.as_data(world.store, [MONDAY])["open"] == []


def test_a_plan_is_closed_by_the_next_session_on_its_subject_and_only_in_its_project(world, report):
    summed_up(world, "Cache the price list", "Done: Planned it.\nOpen: Implement the plan.", MONDAY)
    summed_up(world, "Price list cache", "Done: Added it.", TUESDAY, project="other")
    summed_up(world, "Price list cache", "Done: Added it.", WEDNESDAY)
    assert "Implement the plan. *(since Mon 4 May)*" in report(TUESDAY)
    assert "Implement" not in report(WEDNESDAY)


def test_suggestions_and_the_working_tree_are_not_carried_over(world, report):
    summed_up(world, "Tidy", "Done: Tidied.\nOpen: The helpers could go. The rename was not yet committed.", MONDAY)
    assert lines(report(MONDAY)) == ["**Tidy**: Tidied.", "**Tidy**: The helpers could go."]
    assert report(TUESDAY) == "Nothing is recorded for 2026-05-05."


def test_work_outside_any_project_is_grouped_by_subject(world, report):
    for title, done in [("Lisbon trip flights", "Chose."), ("Tax return", "Filed."), ("Lisbon trip hotel", "Booked.")]:
        summed_up(world, title, f"Done: {done}", MONDAY, project=None)
    assert [line for line in report(MONDAY).splitlines() if line.startswith(("## ", "- "))] == [
        "## Lisbon trip flights",
        "- Chose.",
        "- **Lisbon trip hotel**: Booked.",
        "## Tax return",
        "- Filed.",
    ]


def test_the_vault_follows_an_open_item_into_later_briefs(world, vault):
    summed_up(world, "Search", "Done: Indexed.", WEDNESDAY)
    vault.sync()
    entry = summed_up(world, "Refunds", "Done: Built.\nOpen: Refund by card.", MONDAY)
    vault.sync()
    assert "Refund by card" in vault.read(f"{WEDNESDAY} brief")
    world.change(entry, "Done: Built.")
    vault.sync()
    assert "Refund by card" not in vault.read(f"{WEDNESDAY} brief")
