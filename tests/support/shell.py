"""Claude Code sessions in which the agent runs commands."""


def call(name, command):
    return {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}


def result(name, output="", code=0):
    content = f"Exit code {code}\n{output}" if code else output
    return {"type": "tool_result", "tool_use_id": name, "content": content, "is_error": bool(code)}


def work(world, session, *commands, asked="Please get on with the report.", **where):
    """A command is its text, if it worked, or else (text, output, exit code)."""
    records = [("user", asked)]
    for place, each in enumerate(commands):
        command, *outcome = (each,) if isinstance(each, str) else each
        records += [("assistant", [call(f"c{place}", command)]), ("user", [result(f"c{place}", *outcome)])]
    return world.claude(session, *records, ("assistant", "It is finished."), **where)
