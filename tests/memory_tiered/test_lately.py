import sys

from memory_tiered import lately


def test_caches_are_emptied_only_once_the_night_itself_has_made_much():
    upper = lately.remembered(10)(str.upper)
    upper("word")
    callers = [[] for _ in range(400_000)]
    lately.make_room(sys.getallocatedblocks())
    assert upper.cache_info().currsize == 1
    lately.make_room(sys.getallocatedblocks() - len(callers))
    assert upper.cache_info().currsize == 0
