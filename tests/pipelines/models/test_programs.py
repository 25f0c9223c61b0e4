import os
import sys
from types import SimpleNamespace

import pytest

from pipelines.models import programs
from pipelines.models.backends import available
from pipelines.models.programs import find_program
from tests.support.backends import REQUEST, backend, failure


def test_nothing_is_used_that_was_not_chosen(program, home, monkeypatch):
    program("claude", "open(os.path.expanduser('~/ran'), 'w')")
    monkeypatch.setenv("OPENAI_API_KEY", "at-hand")
    assert backend() is None
    error = failure(backend(backend="codex"))
    assert not error.retry
    assert "Cannot find the program codex" in str(error)
    assert [choice.name for choice in available(os.environ)] == ["claude"]
    assert not (home / "ran").exists()


def test_each_choice_says_where_the_text_goes(program, home):
    codex = program("codex")
    gemini = program("gemini", folder=home / ".npm-global/bin")
    program("hermes").chmod(0o644)
    first, second = available(os.environ)
    assert [find_program(each.name, os.environ) for each in (first, second)] == [codex, gemini]
    assert (first.title, second.title) == ("Codex", "Gemini CLI")


def test_path_comes_first_and_then_the_newest_version(program, home):
    copies = [program("codex", folder=home / f".nvm/versions/node/v{n}.1.0/bin") for n in (9, 22, 18)]
    assert find_program("codex", os.environ) == copies[1]
    on_path = program("codex")
    assert find_program("codex", os.environ) == on_path


def test_the_current_folder_is_never_searched(program, home):
    program("codex", folder=home)
    assert find_program("codex", {"HOME": str(home), "PATH": f"{os.pathsep}."}) is None


def test_only_the_accounts_own_home_reaches_the_system_folders(program, home, tmp_path, monkeypatch):
    installed = program("codex", folder=tmp_path / "system")
    monkeypatch.setattr(programs, "_SYSTEM_FOLDERS", [str(installed.parent)])
    assert find_program("codex", os.environ) is None
    assert find_program("codex", {}) is None
    monkeypatch.setattr("pwd.getpwuid", lambda _: SimpleNamespace(pw_dir=str(home)))
    assert find_program("codex", os.environ) == installed


@pytest.mark.parametrize("line", ["/usr/bin/env fake-node", "/usr/bin/env -S fake-node -B"])
def test_under_a_bare_path_the_interpreter_is_found_or_named(program, home, line):
    program("hermes", "print('{}')", home / ".npm-global/bin", interpreter=line)
    error = failure(backend(backend="hermes"))
    assert not error.retry
    assert "needs fake-node" in str(error)

    (home / ".volta/bin").mkdir(parents=True)
    (home / ".volta/bin/fake-node").symlink_to(os.path.realpath(sys.executable))
    assert backend(backend="hermes")(REQUEST, 60).text == "{}\n"
