"""Through the installed commands."""

import json

RULES = {
    "Run the tests and fix what fails. We always use pnpm here, never npm.": "We always use pnpm here, never npm.",
    "记住：部署之前一定要先运行数据库迁移。": "部署之前一定要先运行数据库迁移。",
    "Нет, не так. Всегда пиши сообщения коммитов на английском.": "Всегда пиши сообщения коммитов на английском.",
    "Prefer tabs over spaces in this repo.": "Prefer tabs over spaces in this repo.",
}
HABIT = "Use the staging database for migrations."


def night(home, cli, prompts):
    inbox = home / ".memory-tiered" / "inbox"
    inbox.mkdir(parents=True, exist_ok=True)
    turns = [
        {"session": f"s{n}", "role": "user", "text": text, "time": f"2026-03-{n + 1:02}T10:00:00Z"}
        for n, text in enumerate(prompts)
    ]
    (inbox / "talk.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns), encoding="utf-8")
    cli("run")
    return {entry["text"] for entry in cli.json("list", "--tier", "L2")}


def test_rules_are_kept_at_once_habits_when_they_recur_and_orders_never(home, cli):
    prompts = [*RULES, HABIT, HABIT, *["commit this"] * 3]
    assert night(home, cli, prompts) == set(RULES.values())
    assert night(home, cli, [*prompts, HABIT]) == {*RULES.values(), HABIT}


def test_a_saved_prompt_that_is_sent_again_teaches_no_habit(home, cli):
    saved = "Review the open branch and list what you would change in each file. " * 6 + HABIT
    assert night(home, cli, [saved] * 4) == set()
