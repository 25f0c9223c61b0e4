from memory_app.mcp.reading import ReadingTools
from memory_app.mcp.workspace import Workspace

LESSON = "The bot needs the drive permission first."


def test_the_tool_finds_by_meaning_and_passes_on_the_note(world, server):
    world.add(LESSON)
    world.night("embed")
    assert ReadingTools(Workspace(None)).search("authorisation") == f"[L2-1] {LESSON}"
    server.play = lambda _: (500, {})
    assert ReadingTools(Workspace(None)).search("drive").startswith(f"[L2-1] {LESSON}\nBy words only.")
