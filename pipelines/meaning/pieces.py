"""What is embedded of a text."""

from memory_tiered.text.splitting import split

_SHORTEST = 60  # bytes, which hold about as much in Chinese as in English. Less is joined to what follows
_LONGEST = 400  # characters
_WHOLE = 1000  # characters; few models read further


def whole(text: str) -> str:
    return " ".join(text.split())[:_WHOLE]


def pieces(text: str) -> list[str]:
    """The whole text, and then its sentences if it has several: one vector blurs a text that makes many points."""
    found = [""]
    for sentence in map(str.strip, split(text)):
        for start in range(0, len(sentence), _LONGEST):
            if len(found[-1].encode()) >= _SHORTEST:
                found.append("")
            found[-1] = whole(f"{found[-1]} {sentence[start : start + _LONGEST]}")
    if len(found) > 1 and len(found[-1].encode()) < _SHORTEST:
        found[-2:] = [whole(" ".join(found[-2:]))]
    return [whole(text), *found] if len(found) > 1 else [whole(text)]
