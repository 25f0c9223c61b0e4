import pytest

from memory_tiered.records import sessions
from pipelines.harvest import stage
from tests.support.shell import call, result, work

NO_PYTHON = ("python tally.py", "zsh: command not found: python", 127)


def harvested(world):
    world.night("harvest")
    return [(turn.text.partition("\n")[0], turn.sequel) for turn in sessions.failures(world.store)]


def test_the_next_try_is_kept_and_other_work_is_not(world):
    work(world, "a", NO_PYTHON, "which python3", "cat tally.py", "git status", "python3 tally.py")
    ((command, sequel),) = harvested(world)
    assert (command, sequel[0]) == ("python tally.py", "python3 tally.py")
    assert {"which python3", "git status"}.isdisjoint(sequel)


def test_a_call_sent_before_the_error_came_back_is_no_sequel(world):
    calls = [call("a", "crate list --wide"), call("b", "crate list")]
    results = [result("a", "unknown flag: --wide", 1), result("b")]
    world.claude("a", ("user", "List the crates."), ("assistant", calls), ("user", results))
    assert harvested(world) == [("crate list --wide", ())]


def test_the_failing_step_of_a_long_command_is_kept(world):
    start = f"cat > note.md <<'EOF'\n{'A long note; rm all. ' * 20}\nEOF\ncd docs && "
    work(
        world,
        "a",
        (f"{start}crate send -m note.md", "error: unexpected argument '-m' found", 2),
        f"{start}crate send note.md",
    )
    assert harvested(world) == [("… crate send -m note.md", ("… crate send note.md",))]


def test_a_flag_behind_a_long_value_is_kept(world):
    work(world, "a", (f'crate new "{"word " * 60}" --wide', "unknown flag: --wide", 1))
    assert harvested(world) == [('crate new "…" --wide', ())]


@pytest.mark.parametrize("ending", ["2>&1 | head", "|| true", "; echo done"])
def test_a_refusal_that_the_exit_code_hides_is_a_failure(world, ending):
    work(world, "a", (f"crate list --wide {ending}", "unknown flag: --wide", 0), "crate list")
    assert harvested(world) == [(f"crate list --wide {ending}", ("crate list",))]


def test_an_error_in_a_printed_log_is_no_failure(world):
    work(world, "a", ("cat build.log | tail", "zsh: command not found: python\nunknown flag: --wide", 0))
    assert harvested(world) == []


def test_when_the_same_command_works_later_the_sequel_is_what_cleared_the_way(world):
    work(world, "a", ("crate serve", "error: the bundle is stale", 1), "make bundle", "ls", "crate serve")
    assert harvested(world) == [("crate serve", ("make bundle",))]


def test_a_session_that_grows_gains_its_sequel(world):
    work(world, "a", NO_PYTHON)
    assert harvested(world) == [("python tally.py", ())]
    work(world, "a", NO_PYTHON, "python3 tally.py")
    assert harvested(world) == [("python tally.py", ("python3 tally.py",))]


def test_a_stored_session_gains_sequels_and_hidden_failures_and_is_not_promoted_again(world, monkeypatch):
    work(world, "a", NO_PYTHON, "python3 tally.py", ("crate list --wide | head", "unknown flag: --wide", 0))
    expected = harvested(world)
    with world.store.write() as conn:
        conn.execute("UPDATE turns SET sequel = '[]'")
        conn.execute("DELETE FROM turns WHERE text LIKE 'crate%'")
    revision = sessions.get(world.store, "L1-1").revision
    monkeypatch.setattr(stage, "READER_VERSION", stage.READER_VERSION + 1)
    assert harvested(world) == expected
    assert (len(world.turns("L1-1")), sessions.get(world.store, "L1-1").revision) == (4, revision)


def test_a_secret_in_a_sequel_is_redacted(world):
    work(world, "a", NO_PYTHON, "DB_PASSWORD=Zk81hq02LmPw77 python3 tally.py")
    ((_, (sequel,)),) = harvested(world)
    assert sequel.endswith("python3 tally.py")
    assert "Zk81hq02LmPw77" not in sequel


def test_a_forgotten_word_leaves_a_sequel_and_does_not_come_back(world, monkeypatch):
    work(world, "a", NO_PYTHON, "python3 tally.py --host quokkahost")
    assert "quokkahost" in str(harvested(world))
    world.forget(world.add("The ledger lives on quokkahost.").id)
    monkeypatch.setattr(stage, "READER_VERSION", stage.READER_VERSION + 1)
    assert harvested(world) == [("python tally.py", ())]
