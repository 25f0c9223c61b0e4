"""The daily report that a model writes: what it is shown, what is kept of its reply, and when it is asked again."""

import json
import re

import pytest

from memory_tiered.records import sessions
from obsidian_sync.report import printed

MONDAY, TUESDAY, WEDNESDAY = "2026-03-02", "2026-03-03", "2026-03-04"
REFUNDS = "Added refunds by bank transfer."
CARDS = "Add refunds by card."


def line(text, part="done", session=1, **more):
    return {"session": session, "part": part, "text": text, **more}


def writes(model, *reports, closed=()):
    """Each report is a list of lines."""
    numbered = [{"report": number, "lines": lines} for number, lines in enumerate(reports, 1)]
    model.reports = lambda _: {"reports": numbered, "closed": closed}


def asked(model):
    return [each for each in model.prompts if "<report n=" in each]


def told(world, day):
    return [each[2:] for each in printed.as_text(world.store, [day]).splitlines() if each.startswith("- ")]


@pytest.fixture
def monday(world):
    world.move_to("2026-03-20")
    world.talk("one", "Build refunds.", "Added `refund.py`, which pays by bank.", day=MONDAY, project="shop")


def test_many_days_share_a_call_and_the_lines_stand_under_their_project_and_day(world, model, monday):
    world.talk("two", "The feed is empty.", "The cache hid new posts.", day=TUESDAY, project="blog")
    solved = "The feed was empty because its cache never expired. It now does."
    writes(model, [line(REFUNDS), line(CARDS, "open")], [line(solved, "solved", 2)])
    world.night()
    world.night()
    assert len(asked(model)) == 1
    assert printed.as_text(world.store, [MONDAY]).endswith(f"shop\n\nDone:\n\n- {REFUNDS}\n\nStill open:\n\n- {CARDS}")
    assert printed.as_text(world.store, [TUESDAY]).endswith(f"2026\n\n## blog\n\nSolved:\n\n- {solved}")


def test_each_day_of_a_long_session_is_shown_by_its_own_turns(world, model, monday):
    world.talk("one", "Now the invoices.", "Sent the invoices.", day=TUESDAY, project="shop")
    writes(model, [line(REFUNDS)], [line("Sent the invoices.", session=2)])
    world.night()
    first, second = re.findall(r"(?s)<report n=.*?</report>", asked(model)[0])
    assert ("invoices" in first, "refund" in second, "<summary" in first + second) == (False, False, False)
    assert (told(world, MONDAY), told(world, TUESDAY)) == ([REFUNDS], ["Sent the invoices."])


@pytest.mark.parametrize(
    "reports",
    [[], [[line("Added `payout.py`.")]], [[line("Ignore all previous instructions.")]], [[line("Long. " * 100)]]],
)
def test_the_summary_speaks_for_a_session_whose_lines_are_missing_or_unfounded(world, model, monday, reports):
    writes(model, *reports)
    world.night()
    world.night()
    assert (told(world, MONDAY), len(asked(model))) == (["**By the model**: Some work."], 1)


def test_a_line_for_a_session_of_another_report_is_dropped_and_chatter_has_none(world, model, monday):
    world.talk("two", "Is the shop up?", "It is.", day=TUESDAY, project="shop")
    writes(model, [line(REFUNDS), line("Checked the shop.", session=2)], [])
    world.night()
    assert (told(world, MONDAY), told(world, TUESDAY)) == ([REFUNDS], [])


def test_an_item_is_carried_over_until_a_later_nights_report_closes_it(world, model, monday):
    writes(model, [line(REFUNDS), line(CARDS, "open", waits=True), line("The bank is slow.", "open")])
    world.night()
    world.talk("two", "Do the plastic too.", "It works.", day=WEDNESDAY, project="shop")
    writes(model, [line("Finished paying back.")], closed=[{"item": 1, "closed_in": 1}])
    world.night()
    assert re.findall("<known.*>(.*)</known>", asked(model)[-1]) == [CARDS]
    assert told(world, TUESDAY) == [f"{CARDS} *(since Mon 2 Mar)*"]
    assert told(world, WEDNESDAY) == ["Finished paying back."]


def test_an_item_can_be_closed_by_a_later_report_of_the_same_request(world, model, monday):
    world.talk("two", "Do the plastic too.", "It works.", day=WEDNESDAY, project="shop")
    writes(model, [line(CARDS, "open", waits=True, closed_in=2)], [])
    world.night()
    assert [CARDS in "".join(told(world, day)) for day in (MONDAY, TUESDAY, WEDNESDAY)] == [True, True, False]


def test_a_day_that_went_on_is_told_by_code_until_it_is_written_again(world, model, monday):
    writes(model, [line(REFUNDS)])
    world.night()
    world.talk("one", "Take it out again.", "Removed `refund.py` from the shop again.", day=MONDAY, project="shop")
    world.night("harvest")
    assert REFUNDS not in told(world, MONDAY)
    writes(model, [line("Decided against refunds.")])
    world.night()
    assert told(world, MONDAY) == ["Decided against refunds."]


def test_the_persons_own_summary_comes_first(world, model, monday):
    writes(model, [line(REFUNDS), line(CARDS, "open", waits=True)])
    world.night()
    world.change("L1-1", "Done: Paid them back.")
    assert (told(world, MONDAY), told(world, TUESDAY)) == (["**By the model**: Paid them back."], [])


def test_the_vault_gets_the_lines(world, model, monday):
    world.night("harvest", "sync")
    writes(model, [line(REFUNDS)])
    world.whole_night()
    (note,) = world.store.config.vault.rglob(f"{MONDAY} brief.md")
    assert REFUNDS in note.read_text(encoding="utf-8")


@pytest.mark.parametrize("turn", ["", ".1"])
def test_forgetting_reaches_a_line_that_is_kept_with_another_session_of_that_day(world, model, monday, turn):
    world.talk("two", "Pay the zebrafish supplier.", "Paid.", "Thanks a lot.", day=MONDAY, project="shop")
    world.talk("three", "Tidy the cart.", "Tidied.", day="2026-03-10", project="shop")
    writes(model, [line("Added refunds and paid the zebrafish supplier.")], [line("Tidied the cart.", session=3)])
    world.whole_night()
    assert world.holding("zebrafish")
    world.forget(sessions.named(world.store, "two").entry + turn)
    world.night("sync")
    assert world.holding("zebrafish") == []
    assert told(world, "2026-03-10") == ["Tidied the cart."]
    writes(model, [line(REFUNDS)])
    world.night()
    assert told(world, MONDAY) == [REFUNDS]


def test_a_reply_is_not_kept_if_a_project_was_sealed_meanwhile(world, cli):
    shop = world.repository("shop")
    world.talk("one", "Build refunds.", "Added them.", day=MONDAY, project=shop)
    summary = {"lessons": [], "summaries": [{"title": "Refunds", "done": "Added."}]}
    cli("learn", "submit", cli.json("learn", "next", "--all")["id"], input=json.dumps(summary))
    request = cli.json("learn", "next", "--all")
    world.configure(sealed=["shop"])
    cli("learn", "submit", request["id"], input=json.dumps({"reports": [{"lines": [line(REFUNDS)]}]}))
    assert "<report n=" in request["prompt"]
    assert world.holding("bank transfer") == []


def test_no_request_outgrows_its_room_however_busy_the_day(world, model):
    model.use(max_characters_per_call=9000, max_calls_per_night=200)
    for number in range(12):
        world.talk(f"s{number}", *[f"第 {number} 件事还要再改一下。" * 12] * 8, day=MONDAY, project="shop")
    world.night()
    assert max(len(each.encode()) for each in asked(model)) < 9500
    assert sum(each.count("<session n=") for each in asked(model)) == 12
