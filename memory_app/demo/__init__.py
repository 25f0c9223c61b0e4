"""The demo's made-up week, written out as transcripts for the night to find."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from memory_tiered.files import write_if_changed

_MINUTES_A_TURN = 6


def write_week(inbox: Path, today: datetime) -> None:
    turns = (
        {
            "session": f"demo-{number}",
            "agent": session["agent"],
            "project": session.get("project"),
            "role": "assistant" if place % 2 else "user",
            "text": text,
            "time": _time(session, place, today),
        }
        for number, session in enumerate(_read("week.yaml"), 1)
        for place, text in enumerate(session["turns"])
    )
    _write(inbox / "week.jsonl", turns)


def write_command_sessions(home: Path, today: datetime) -> None:
    """As Claude Code's own transcripts, since the inbox holds no commands."""
    for number, session in enumerate(_read("commands.yaml"), 1):
        name = f"demo-commands-{number}"
        shared = {"sessionId": name, "cwd": str(home / "code" / session["project"]), "entrypoint": "cli"}
        records = (
            shared
            | {"type": role, "uuid": f"{name}-{place}", "timestamp": _time(session, place, today)}
            | {"message": {"role": role, "content": content}}
            for place, (role, content) in enumerate(_messages(session["steps"]))
        )
        _write(home / ".claude" / "projects" / session["project"] / f"{name}.jsonl", records)


def _messages(steps: list[dict[str, Any]]) -> Iterator[tuple[str, object]]:
    for place, step in enumerate(steps):
        if "run" not in step:
            yield from step.items()
            continue
        call, failed = f"call-{place}", "code" in step
        output = f"Exit code {step['code']}\n{step['output']}" if failed else step["output"]
        yield "assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": step["run"]}}]
        yield "user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]


def _read(name: str) -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_name(name).read_text(encoding="utf-8")))


def _time(session: dict[str, Any], place: int, today: datetime) -> str:
    start = today.replace(hour=session["hour"], minute=0, second=0) + timedelta(days=session["day"] - 7)
    return (start + timedelta(minutes=place * _MINUTES_A_TURN)).isoformat(timespec="seconds")


def _write(file: Path, records: Iterable[dict[str, Any]]) -> None:
    write_if_changed(file, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode())
