"""Regular expressions that are compiled when they are first used.

One with a range of Chinese characters takes milliseconds to compile, and a command uses few of those that it imports.
"""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Asked only once for each name, since the answer is kept as an attribute."""
        found = self.__dict__[name] = getattr(re.compile(*self._source), name)
        return found


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use its methods. It is no real pattern, so the functions of `re` refuse it, and it is not a match's `re`."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
