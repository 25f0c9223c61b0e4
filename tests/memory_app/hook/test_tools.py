"""What a command, an edit and a failure are given."""

import json

import pytest

from memory_app.hook import frame
from tests.support.hooks import ids
from tests.support.shell import work

DRAFTS = "Open pull requests as drafts: `gh pr create --draft`."
NO_PYTHON = "zsh: command not found: python"
LOCKED = "the index is locked by another user"


@pytest.fixture
def run(ask):
    def send(command, agent="claude", **fields):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        return ask("", agent, **event | fields)

    return send


@pytest.fixture
def fail(run):
    return lambda command, error, **fields: run(
        command, hook_event_name="PostToolUseFailure", error=f"Exit code 1\n{error}", **fields
    )


@pytest.fixture
def edit(ask):
    return lambda path, tool="Edit", **fields: ask(
        hook_event_name="PreToolUse", tool_name=tool, tool_input={"file_path": path}, **fields
    )


@pytest.fixture
def python_wall(world):
    work(world, "s", ("python tally.py", NO_PYTHON, 127), "python3 tally.py")
    world.night("harvest", "promote")
    return world.lesson_with("python3").id


@pytest.mark.parametrize(
    ("lesson", "command", "is_given"),
    [
        (DRAFTS, "gh pr create --title x", True),
        (DRAFTS, "cd web && GH_PAGER= /usr/bin/gh pr create | tail", True),
        (DRAFTS, "git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\" && gh pr create", True),
        (DRAFTS, "gh pr view 12", False),
        (DRAFTS, "gh issue list", False),
        (DRAFTS, "echo 'first; gh pr create'", False),
        (DRAFTS, "cat > notes <<EOF\ngh pr create\nEOF", False),
        ("Never git push before the review.", "git push origin main", True),
        ("Never git push before the review.", "git status", False),
        ("`pytest` needs the database up.", "uv run pytest -q", True),
        ("`npm run build` takes ten minutes.", "npm run lint", False),
        ("Перед `terraform apply` сделай резервную копию.", "terraform apply", True),
        ("执行 `docker compose up` 之前先登录。", "sudo docker compose up -d", True),
    ],
)
def test_a_command_brings_up_the_lesson_that_mentions_it(run, save, lesson, command, is_given):
    entry = save(lesson)
    assert ids(run(command)) == [entry.id] * is_given


@pytest.mark.parametrize(
    ("trigger", "command", "is_given"),
    [("crate list --wide", "crate list -a --wide=3", True), ("crate list --wide", "crate list", False)],
)
def test_a_lessons_own_command_needs_all_its_words(run, world, trigger, command, is_given):
    lesson = world.learn("Use `crate show` for details.", triggers=(f"command:{trigger}",))
    assert ids(run(command)) == [lesson] * is_given
    assert run("crate show") == ""


@pytest.mark.parametrize(
    ("lesson", "path", "is_given"),
    [
        ("Never edit db/migrations/ by hand.", "/work/shop/db/migrations/001.sql", True),
        ("Never edit db/migrations/ by hand.", r"C:\work\shop\DB\migrations\001.sql", True),
        ("Never edit db/migrations/ by hand.", "/work/shop/db/models.py", False),
        ("Bump the version in pyproject.toml last.", "pyproject.toml", True),
        ("Run the generator after changing *.proto files.", "/work/api/user.proto", True),
        ("Run the generator after changing *.proto files.", "/work/api/proto.py", False),
    ],
)
def test_an_edit_brings_up_the_lesson_about_that_file(edit, save, lesson, path, is_given):
    entry = save(lesson)
    assert edit(path, "Read") == ""
    assert ids(edit(path)) == [entry.id] * is_given


def test_a_mention_of_the_repository_is_about_no_file(edit, save):
    save("Releases are made from acme/shop only.")
    assert edit("/work/acme/shop/cart.py", cwd="/work/acme/shop") == ""


def test_a_patch_is_read_for_its_files_and_not_as_commands(run, save):
    entry, _ = save("Never edit db/migrations/ by hand."), save(DRAFTS)
    patch = "*** Begin Patch\n*** Update File: db/migrations/1.sql\n gh pr create\n*** End Patch"
    assert ids(run(patch, "codex", tool_name="apply_patch")) == [entry.id]


def test_a_command_that_many_lessons_mention_picks_none(run, save):
    for thing in ("fonts", "icons", "themes"):
        save(f"The {thing} are only copied by `make site`.")
    assert run("make site") == ""


def test_once_a_session_and_again_after_compaction_or_for_a_subagent(ask, run, save):
    save(DRAFTS)
    assert ask(hook_event_name="SessionStart")
    assert [bool(run("gh pr create")) for _ in range(2)] == [True, False]
    assert run("gh pr create", agent_id="helper")
    ask(hook_event_name="SessionStart", source="compact")
    assert run("gh pr create")


def test_a_tool_call_gets_600_characters_at_most(run, world):
    for number in range(5):
        world.learn(f"Step {number} of a release. " + "It has many parts. " * 12, triggers=("command:make release",))
    assert 300 < len(run("make release")) <= frame.TOOL_BUDGET == 600


def test_a_failure_is_followed_by_its_way_round_once(fail, python_wall):
    assert ids(fail("./report.sh", NO_PYTHON)) == [python_wall]
    assert fail("./report.sh", NO_PYTHON) == ""
    assert fail("./report.sh", "3 tests failed", session_id="other") == ""
    assert fail("./report.sh", NO_PYTHON, session_id="other", is_interrupt=True) == ""


def test_each_agent_shows_a_failure_in_its_own_way(run, python_wall):
    def gemini(text):
        return run("./go.sh", "gemini", hook_event_name="AfterTool", tool_response={"llmContent": text})

    def codex(command):
        return run(command, "codex", hook_event_name="PostToolUse", tool_response=NO_PYTHON)

    assert gemini(f"Output: {NO_PYTHON}") == codex("cat old.log") == ""
    assert ids(gemini(f"Output: {NO_PYTHON}\nExit Code: 127")) == ids(codex("./go.sh")) == [python_wall]


def test_an_error_finds_a_lesson_that_only_tells_of_it(fail, save):
    entry = save("If the install stops with ERR_OUTDATED_LOCKFILE, run the lock script first.")
    assert ids(fail("make deps", "ERR_OUTDATED_LOCKFILE Cannot install with a frozen lockfile")) == [entry.id]


@pytest.mark.parametrize(
    ("signature", "sealed", "is_given"), [(LOCKED, [], True), ("is locked", [], False), (LOCKED, ["shop"], False)]
)
def test_another_projects_way_round_needs_a_close_match_and_no_seal(world, fail, signature, sealed, is_given):
    project = world.add("The shop opens at nine.", project="shop").project
    world.learn("Wait for the cron job.", kind="fix", project=project, triggers=(f"error:{signature}",))
    world.configure(sealed=sealed)
    assert world.store
    assert ("(a fix from shop) Wait" in fail("crate sync", f"error: {LOCKED}")) == is_given


def test_another_projects_commands_and_ended_lessons_give_nothing(run, save, world):
    save(DRAFTS, project="shop")
    world.end(save("Never git push before the review.").id)
    assert run("git push && gh pr create") == ""


def test_a_risky_way_round_is_held_back(world, fail):
    for name in ("one", "two"):
        work(world, name, ("crate sync", f"error: {LOCKED}", 1), "sudo crate sync", asked=f"Sync number {name}.")
    world.night("harvest", "promote")
    lesson = world.lesson_with("sudo")
    assert fail("crate sync", f"error: {LOCKED}") == ""
    world.pin(lesson.id)
    assert ids(fail("crate sync", f"error: {LOCKED}")) == [lesson.id]


def test_the_answer_adds_context_and_decides_nothing(hook, save, rested, cli):
    save(DRAFTS)
    answer = json.loads(hook("claude", hook_event_name="PreToolUse", tool_input={"command": "gh pr create"}))
    assert list(answer) == ["hookSpecificOutput"]
    assert list(answer["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]
    assert [record["reason"] for record in cli.json("why")] == ["command"]
