"""Asking the person, in their language, or taking the defaults."""

import re
import sys
from collections.abc import Sequence

import click

from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import printable
from memory_tiered.words import words_for
from memory_tiered.words.sentences import translated

_YES = ("y", "yes", "д", "да", "是", "好", "要")
_NO = ("n", "no", "н", "нет", "否", "不", "不要")


class Dialogue:
    def __init__(self, language: str, *, take_defaults: bool) -> None:
        self.words: dict[str, str] = words_for("first_run", language)
        self.language = language
        self.take_defaults = take_defaults

    @staticmethod
    def is_at_terminal() -> bool:
        return sys.stdin.isatty()

    def text(self, key: str, **values: object) -> str:
        return printable(self.words[key].format(**values))

    def say(self, key: str, **values: object) -> None:
        click.echo(self.text(key, **values))

    def ask(self, key: str, default: str = "", *, hidden: bool = False, **values: object) -> str:
        if self.take_defaults:
            return default
        try:
            question, hide = self.text(key, **values), hidden and sys.stdin.isatty()
            colon = translated(": ", self.language)
            typed = click.prompt(question, default, hide, prompt_suffix=colon, show_default=bool(default))
            return str(typed).strip()
        except click.Abort:
            if sys.stdin.isatty():
                raise
            click.echo()
            raise RefusedError(self.text("no_terminal")) from None

    def agrees(self, key: str, default: str = "y", **values: object) -> bool:
        while (answer := self.ask(key, default, hidden=False, **values).lower()) not in _YES + _NO:
            self.say("yes_or_no")
        return answer in _YES

    def show_list(self, options: Sequence[str]) -> None:
        for number, option in enumerate(options, 1):
            click.echo(printable(f"{number:>4}  {option}"))

    def pick_one(self, key: str, options: Sequence[str], default: str = "1") -> int:
        """The place of one option. With no default, Enter alone asks again."""
        self.show_list(options)
        while len(picked := self._numbers(self.ask(key, default), len(options)) or []) != 1:
            self.say("numbers", count=len(options))
        return picked[0]

    def pick_any(self, key: str, count: int) -> list[int]:
        """Places in the list that was last shown. The default is none."""
        while (picked := self._numbers(self.ask(key), count)) is None:
            self.say("numbers", count=count)
        return picked

    @staticmethod
    def _numbers(answer: str, count: int) -> list[int] | None:
        """From "1, 3 5-7". None if that is not what was typed."""
        places: list[int] = []
        for piece in filter(None, re.split(r"[\s,;，、]+", answer)):
            found = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", piece)
            if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= count:
                return None
            places += range(int(found[1]) - 1, int(found[2] or found[1]))
        return places
