"""Saying the same thing on several days."""

SQUASH = "Always squash commits before merging."


def days(world, text, *numbers, project="shop"):
    for number in numbers:
        world.talk(f"{project}{number}", text, "Noted.", day=f"2026-03-{number:02}", project=project)
