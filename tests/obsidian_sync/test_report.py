"""The report at the top of a brief."""

import pytest

from memory_tiered.records import sessions, versions
from memory_tiered.transcript import Message, Session, Summary
from obsidian_sync.report import printed
from tests.support.stores import save_session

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
        (
            [
                "Highlight the news.",
                "The ReleaseNotes have been updated with a new 1.5.1 section that highlights:\n- speed",
            ],
            ["The ReleaseNotes have been updated with a new 1.5.1 section."],
        ),
        (["ok and ensure", "The new `load()` now checks that:\n- it is there"], []),
        (
            ["and the tool", "Added `migrate` to the release build, using the same flags as the others."],
            ["Added `migrate` to the release build."],
        ),
        (["ok and that", "Updated the code so that `load()` now:\n- retries"], []),
        (["Inspect the metadata too.", "Updated the script to inspect the `main` metadata."], []),
        (["and the guide", 'Added a "House Style" section.'], []),
        (["and there", "Created SHOP-42 with a high priority, linked to SHOP-41."], []),
        (["看下这个链接", "Stripe 已经在支付方式列表里了，链接也有。"], []),
        (["Write up owls.", "Created `owls.md` with an overview.", "Now delete it.", "I've deleted `owls.md`."], []),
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


def exchanged(world, title, summary, *turns):
    """A session that a model has read, of turns given as (day, role, text)."""
    messages = [Message(f"{title}{n}", role, text, f"{day}T10:0{n}:00Z") for n, (day, role, text) in enumerate(turns)]
    entry = save_session(world.store, Session("claude", title, messages), "shop", Summary(title, summary))
    versions.revise(world.store, entry, "refine", "model", title=title, text=f"{summary}\nEnded: It was over.")
    sessions.mark_read(world.store, entry, len(turns))
    return entry


@pytest.mark.parametrize(
    ("fix", "turn", "left", "is_told"),
    [
        ("The export fails on large invoices unless it streams.", 1, "", True),
        ("The export fails on large invoices unless it streams.", 3, "", True),
        ("The export fails on large invoices unless it streams.", 1, "\nOpen: Apply the change.", False),
        ("The export of large invoices fails in zsh without quotes.", 2, "", False),
        ("The linter fails outside the root folder.", 3, "", False),
    ],
)
def test_solved_holds_what_the_person_brought_and_is_over(world, report, fix, turn, left, is_told):
    turns = [(MONDAY, "user", "It breaks."), (MONDAY, "tool", "export\nno matches"), (MONDAY, "assistant", "Here.")]
    entry = exchanged(world, "Export", f"Asked: Find why the export fails on large invoices.{left}", *turns)
    world.learn(fix, f"{entry}.{turn}", kind="fix", project="shop", date=MONDAY)
    assert (fix in lines(report(MONDAY))) == is_told


@pytest.mark.parametrize(
    ("item", "later", "is_shown"),
    [
        ("The view must be dragged by hand.", {"files": ["/b/src/view.ts"]}, False),
        ("The view must be dragged by hand.", {"commits": ["Replace the order details"]}, False),
        ("The view must be dragged by hand.", {"files": ["/b/src/tax.ts"]}, True),
        ("The icons are not done yet.", {"files": ["/b/src/view.ts"]}, True),
    ],
)
def test_an_item_that_later_work_has_overtaken_is_only_in_the_full_brief(world, report, item, later, is_shown):
    summed_up(world, "Order details sidebar", f"Done: Moved.\nOpen: {item}", MONDAY, files=["/a/src/view.ts"])
    summed_up(world, "Tidy", "Done: Tidied.", TUESDAY, **later)
    assert (item in report(TUESDAY)) == is_shown
    assert item in printed.as_text(world.store, [TUESDAY], full=True)


def test_a_session_of_two_days_does_not_bring_the_second_into_the_first(world, report):
    first = [(MONDAY, "user", "Close the rows."), (MONDAY, "assistant", "Added `rows.Close()` to all the queries.")]
    exchanged(world, "Leaks and indexes", "Asked: Mend both.\nDone: Mended.", *first, (TUESDAY, "user", "The index."))
    assert lines(report(MONDAY)) == ["**Leaks and indexes**: Added `rows.Close()` to all the queries."]
    assert lines(report(TUESDAY)) == ["**Leaks and indexes**: Mended. *(begun Mon 4 May)*"]


def test_two_checkouts_that_no_remote_tells_apart_share_a_heading(world, report):
    for project in ("shop", "src/shop", "src/blog"):
        summed_up(world, f"Work in {project}", "Done: Built.", MONDAY, project=project)
    assert [line for line in report(MONDAY).splitlines() if line.startswith("## ")] == ["## shop", "## src/blog"]


def test_an_order_is_no_outcome_and_one_that_leans_on_the_sentence_before_is_not_told(world, report):
    order = "Add a timer around the JobStats call."
    world.talk("one", order, "Added.", day=MONDAY, project="shop")
    leaning = "The two query builders differ. Analyse the difference and evaluate if the code can be consolidated."
    world.talk("two", leaning, "Here is a plan.", day=MONDAY, project="shop")
    assert report(MONDAY).endswith(f"## shop\n\nWorked on:\n\n- {order}")


def test_beside_an_outcome_a_request_that_names_nothing_is_left_out(world, report):
    world.talk("one", "Close the rows.", "Added `rows.Close()` to all the queries.", day=MONDAY, project="shop")
    world.talk("two", "Add some more tests for the new functionality.", "Right.", day=MONDAY, project="shop")
    assert lines(report(MONDAY)) == ["Added `rows.Close()` to all the queries."]


def test_work_with_no_sentence_to_tell_is_told_by_its_files(world, report):
    world.session("and there", times=[f"{MONDAY}T10:00:00Z"], files=["/a/cart.py", "/a/.claude/plans/x.md"])
    assert lines(report(MONDAY)) == ["Edited `cart.py`."]


def test_a_prompt_is_no_line_and_the_title_of_a_plan_is(world, report):
    world.talk("one", "Check if the fixes are merged in nodes.go.", "They are.", day=MONDAY, project="shop")
    plan = "Implement the following plan:\n\n# Fix the memory leak in `load_cart`\n\nClose each cursor."
    talk = ("user", plan), ("assistant", "On it."), ("user", "Fix the other cursor too.")
    world.claude("two", *talk, day=MONDAY, cwd=world.repository("shop"))
    assert lines(report(MONDAY)) == ["Fix the memory leak in `load_cart`."]


def test_a_change_gives_way_to_a_later_one_to_the_same_thing(world, report):
    added, removed = "Added `retry: 1` to `ci.yml` for slow days.", "Removed the `retry: 1` line, as nothing reads it."
    other = "Raised the timeout in `ci.yml` to an hour."
    for name, reply in enumerate((added, other, removed)):
        world.talk(str(name), "Mend the release.", reply, day=MONDAY, project="shop")
    assert lines(report(MONDAY)) == [other, removed]


@pytest.mark.parametrize(("item", "is_shown"), [("Refund by card.", False), ("The icons are not done yet.", True)])
def test_after_a_week_only_what_was_put_off_stays_in_the_report(world, report, item, is_shown):
    summed_up(world, "Refunds", f"Done: Built.\nOpen: {item}", MONDAY)
    assert item in report("2026-05-11")
    assert (item in report("2026-05-12")) == is_shown
    assert [each["text"] for each in printed.as_data(world.store, ["2026-05-12"])["open"]] == [item]


@pytest.mark.parametrize(
    ("subject", "told"),
    [
        ("feat(cart): add a coupon field", ["Add a coupon field (cart)."]),
        ("fix: totals are rounded down", ["Fix: totals are rounded down."]),
        ("fix: add the missing tax", ["Add the missing tax."]),
        ("Address more review comments", []),
        ("chore: fix ci checks", []),
    ],
)
def test_a_commit_is_told_with_its_scope_and_a_fault_is_not_told_as_work(world, report, subject, told):
    world.session("and there", times=[f"{MONDAY}T10:00:00Z"], commits=[subject])
    assert lines(report(MONDAY)) == told
