"""The shape of a session's summary: a few labelled lines, in the language of the session."""

import re
from collections.abc import Mapping

PARTS = ("asked", "done", "corrected", "failed", "ended", "open")
_LABELS = {
    "en": ("Asked: ", "Done: ", "Corrected: ", "Failed: ", "Ended: ", "Open: "),
    "zh": ("需求：", "完成：", "纠正：", "失败：", "结果：", "待办："),
    "ru": ("Задача: ", "Сделано: ", "Поправка: ", "Сбой: ", "Итог: ", "Осталось: "),
}
_PART_OF = {label[:-1].rstrip(":"): part for row in _LABELS.values() for label, part in zip(row, PARTS, strict=True)}


def write(parts: Mapping[str, str], language: str) -> str:
    """A line for each of PARTS that has text."""
    labelled = zip(_LABELS[language], PARTS, strict=True)
    return "\n".join(label + " ".join(parts[part].split()) for label, part in labelled if parts.get(part))


def read(summary: str) -> dict[str, str]:
    """The parts of a summary. A line with no label, as a person may write, counts as "done"."""
    parts: dict[str, str] = {}
    for line in filter(str.strip, summary.splitlines()):
        label, *rest = re.split("[:：]", line, maxsplit=1)
        part, text = (_PART_OF[label], rest[0]) if rest and label in _PART_OF else ("done", line)
        parts[part] = f"{parts.get(part, '')} {text.strip()}".strip()
    return parts
