"""A way round in words. They are ours and the commands', so nothing that an error says can become an order."""

from collections.abc import Sequence

from memory_tiered.review.kinds import Words, in_language
from pipelines.promote.walls.ways import Change, Way, is_plain_word

_EXAMPLE = 6  # words

_TEXTS: dict[Change, Words] = {
    "program": (
        "`{word}` is not found here; `{cure}` works.",
        "这里找不到 `{word}`；`{cure}` 可用。",
        "`{word}` здесь не находится; работает `{cure}`.",
    ),
    "no_program": (
        "`{word}` is not found here; the command after it works without it.",
        "这里找不到 `{word}`；不加它，后面的命令可以运行。",
        "`{word}` здесь не находится; команда после него работает и без него.",
    ),
    "option": (
        "`{command}` does not take `{word}` here; `{command} {cure}` works.",
        "这里的 `{command}` 不支持 `{word}`；`{command} {cure}` 可用。",
        "`{command}` здесь не принимает `{word}`; работает `{command} {cure}`.",
    ),
    "no_option": (
        "`{command}` does not take `{word}` here; it works without it.",
        "这里的 `{command}` 不支持 `{word}`；不加它即可运行。",
        "`{command}` здесь не принимает `{word}`; без этого работает.",
    ),
    "argument": (
        "`{command}` does not take `{word}` here; the value works as a plain argument.",
        "这里的 `{command}` 不支持 `{word}`；把值直接作为参数即可。",
        "`{command}` здесь не принимает `{word}`; значение работает как обычный аргумент.",
    ),
    "quotes": (
        'The shell here stops with "no matches found" at an unquoted `?`, `*` or `[` in a URL or a pattern;'
        " in quotes it works.",
        "这里的 shell 遇到网址或模式中未加引号的 `?`、`*` 或 `[` 会报 no matches found；加上引号即可运行。",
        "Оболочка здесь выдаёт «no matches found» на `?`, `*` или `[` без кавычек в адресе или шаблоне;"
        " в кавычках работает.",
    ),
    "instead": (
        "`{command}` has failed here in several sessions with the same error; `{cure}` worked instead.",
        "`{command}` 在这里的多个会话中报过同一个错；改用 `{cure}` 成功了。",
        "`{command}` здесь в нескольких сессиях падала с одной ошибкой; вместо неё сработала `{cure}`.",
    ),
    "after": (
        "`{command}` has failed here in several sessions with the same error; it worked after `{cure}`.",
        "`{command}` 在这里的多个会话中报过同一个错；先运行 `{cure}` 后就成功了。",
        "`{command}` здесь в нескольких сессиях падала с одной ошибкой; после `{cure}` она сработала.",
    ),
}


def worded(sightings: Sequence[Way], language: str) -> str:
    """One way round, from each time that it was taken."""
    way = sightings[0]
    return in_language(_TEXTS[way.change], language).format(
        command=way.command, word=way.word, cure=" ".join([way.cure, *_shared_words(sightings)])
    )


def _shared_words(sightings: Sequence[Way]) -> list[str]:
    """What the command had every time. The rest belonged to one task."""
    shown: list[str] = []
    for word in sightings[0].example:
        is_shared = is_plain_word(word) and all(word in each.example for each in sightings)
        if is_shared or shown[-1:] != ["…"]:
            shown.append(word if is_shared else "…")
    return shown[:_EXAMPLE]
