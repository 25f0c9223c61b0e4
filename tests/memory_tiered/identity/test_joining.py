"""One repository is one project, whatever is left of its folders."""

import shutil

import pytest

from memory_tiered.records import projects

PUSHED = "To github.com:acme/api.git\n   1a2b3c4..5d6e7f8  main -> main\n"
OWN_FILES = ("src/billing/invoices.py", "src/billing/refunds.py", "src/ledger/export.py")
STOCK_FILES = ("README.md", "src/index.ts", "src/routes/users.ts", "src/middleware/auth.ts", ".github/workflows/ci.yml")


def work(world, folder, *commands, files=(), says=None):
    """A session in a repository. A command comes with its output."""
    name = f"s{len(list(world.home.glob('.claude/projects/p/*')))}"
    calls = [("Bash", {"command": command}, output) for command, output in commands]
    calls += [("Edit", {"file_path": f"{folder}/{file}"}, "") for file in files]
    asked = {"role": "user", "content": says or f"Look into the report, part {name}."}
    records = [{"type": "user", "message": asked, "gitBranch": "main"}]
    for number, (tool, arguments, output) in enumerate(calls):
        records.append(
            ("assistant", [{"type": "tool_use", "id": f"{name}-{number}", "name": tool, "input": arguments}])
        )
        records.append(("user", [{"type": "tool_result", "tool_use_id": f"{name}-{number}", "content": output}]))
    world.claude(name, *records, cwd=folder)


def harvested(world):
    world.night("harvest")
    return projects.names(world.store)


@pytest.mark.parametrize("main_first", [True, False])
@pytest.mark.parametrize(
    "layout",
    [
        "conductor/workspaces/shop/{}",
        "conductor/workspaces/shop/{}/web",
        ".codex/worktrees/{}/shop",
        ".cursor/worktrees/shop/{}",
        ".superset/worktrees/shop/fix/{}",
        ".claude-worktrees/shop/{}",
        "worktrees/shop/{}",
        "code/shop/.claude/worktrees/{}",
        "code/shop.worktrees/{}",
        "code/shop__worktrees/{}",
    ],
)
def test_a_tools_worktrees_are_one_project_and_so_is_the_next(world, layout, main_first):
    folders = [f"/Users/me/{path}" for path in (layout.format("lisbon"), layout.format("oslo"), "code/shop")]
    for folder in folders[:: -1 if main_first else 1]:
        work(world, folder)
    assert harvested(world) == ["shop"]
    assert world.store.here(f"/Users/me/{layout.format('paris')}") == "shop"
    assert world.store.here(f"/Users/me/{layout.format('paris').replace('shop', 'blog')}") is None


def test_a_folder_of_worktrees_does_not_make_its_parent_a_repository(world):
    for path in ("code/blog", "code/worktrees/fix", ".claude/worktrees/a", ".claude-squad/worktrees/me/b"):
        work(world, f"/Users/me/{path}")
    assert harvested(world) == ["a", "b", "blog", "fix"]


def test_a_worktree_that_may_be_of_either_namesake_joins_neither(world):
    for path in ("acme/api", "zenith/api", ".codex/worktrees/0a1b/api"):
        work(world, f"/Users/me/{path}")
    assert len(harvested(world)) == 3


@pytest.mark.parametrize(
    "shown",
    [
        ("git push -u origin main", PUSHED),
        ("cd /home/me/prg/api && git add -A && git push 2>&1 | tail -3", PUSHED),
        ("git pull --rebase", "From https://github.com/Acme/api\n * branch  main -> FETCH_HEAD"),
        ("git remote -v", "fork\tgit@github.com:me/api.git (fetch)\norigin\thttps://github.com/acme/api (fetch)"),
        ("git remote get-url origin", "git@github.com:acme/api.git\n"),
        ("git remote add origin https://github.com/acme/api.git", ""),
    ],
)
def test_clones_that_show_one_remote_are_one_project(world, shown):
    work(world, "/Users/me/prg/acme/api", ("git push", PUSHED))
    work(world, "/home/me/prg/api", shown)
    assert harvested(world) == ["api"]


@pytest.mark.parametrize(
    "commands",
    [
        [("git clone git@github.com:acme/api.git /tmp/x", PUSHED)],
        [("cd /tmp/x && git push", PUSHED)],
        [("cd vendor/x; git pull", PUSHED)],
        [("git -C ../other push", PUSHED)],
        [("git push upstream main", PUSHED)],
        [("git fetch git@github.com:acme/api.git", PUSHED)],
        [("cat notes/git.txt", PUSHED)],
        [("git remote -v", "upstream\tgit@github.com:acme/api.git (fetch)")],
        [("git push", PUSHED), ("git remote set-url origin git@github.com:zenith/api.git", "")],
    ],
)
def test_a_repository_that_was_only_cloned_or_mentioned_is_not_the_remote(world, commands):
    work(world, "/Users/me/prg/acme/api", ("git push", PUSHED))
    work(world, "/home/me/prg/api", *commands)
    assert len(harvested(world)) == 2


@pytest.mark.parametrize(
    ("inside", "command", "output", "count"),
    [
        ("shop", "git worktree add -b fix ../shop-fix origin/main", "Preparing worktree", 1),
        ("shop", "git worktree remove --force /srv/shop-fix", "", 1),
        ("shop-fix", "git worktree list", "/srv/shop      1a2b3c4 [main]\n/srv/shop-fix  5d6e7f8 [fix]", 1),
        ("shop-fix", "git rev-parse --git-dir", "/srv/shop/.git/worktrees/shop-fix", 1),
        ("shop", "ls ../shop-fix && git status", "README.md", 2),
    ],
)
def test_a_removed_sibling_joins_when_the_transcript_ties_it(world, inside, command, output, count):
    for name in ("shop-fix", "shop-fix", "shop"):
        work(world, f"/srv/{name}", *[(command, output)] * (name == inside))
    assert harvested(world) == ["shop", "shop-fix"][:count]


@pytest.mark.parametrize(
    ("other", "files", "remote", "count"),
    [
        ("/home/me/api", OWN_FILES, "acme", 1),
        ("/srv/acme/api-fix", OWN_FILES, "acme", 1),
        ("/home/me/api", STOCK_FILES, None, 2),
        ("/home/me/api", OWN_FILES, "zenith", 2),
        ("/home/me/blog", OWN_FILES, None, 2),
    ],
)
def test_the_same_files_join_namesakes_unless_any_repository_has_them(world, other, files, remote, count):
    work(world, "/srv/acme/api", ("git push", PUSHED), files=files)
    work(world, other, *[("git push", PUSHED.replace("acme", "zenith"))] * (remote == "zenith"), files=files)
    assert len(harvested(world)) == count


@pytest.mark.parametrize(
    ("name", "file", "count"),
    [("kiwi-ledger", "fly.toml", 1), ("kiwi-ledger", "README.md", 2), ("shop", "fly.toml", 2)],
)
def test_one_file_is_enough_under_a_name_that_is_hardly_chosen_twice(world, name, file, count):
    work(world, f"/srv/acme/{name}", files=(file, *OWN_FILES))
    work(world, f"/home/me/{name}", files=[file])
    assert len(harvested(world)) == count


def test_one_persons_folder_on_two_systems_is_one_project(world):
    for folder in ("/Users/me/code/api", "/home/me/code/api", "/home/you/code/api"):
        work(world, folder)
    assert len(harvested(world)) == 2


@pytest.mark.parametrize("sealed", ["/Users/me/code/shop", "/Users/me/conductor/workspaces/shop/oslo", "shop"])
def test_joining_leaves_the_whole_sealed(world, query, sealed):
    world.configure(sealed=[sealed])
    for path in ("conductor/workspaces/shop/lisbon", "conductor/workspaces/shop/oslo", "code/shop"):
        work(world, f"/Users/me/{path}", says=f"Remember that the quokka ledger of {path} closes on Fridays.")
    world.whole_night()
    assert projects.names(world.store) == ["shop"]
    assert [entry.sealed for entry in world.entries("L1")] == [True] * 3
    assert {name.rpartition(".")[2] for name in world.holding("quokka")} == {"db"}
    assert world.store.here("/Users/me/conductor/workspaces/shop/paris") is None


def test_a_sealed_part_of_a_repository_stays_a_project_of_its_own(world):
    api = world.repository("api")
    world.configure(sealed=["~/api/private"])
    work(world, api, ("git push", PUSHED))
    work(world, api / "private", ("git push", PUSHED), ("git worktree list", f"{api}  1a2b3c4 [main]"))
    assert harvested(world) == ["api", "private"]
    assert not projects.is_sealed(world.store, "api")


def test_a_deleted_worktree_joins_the_checkout_that_is_still_there(world):
    shop = world.repository("code/shop")
    tree = world.home / "conductor/workspaces/shop/oslo"
    world.git(shop, "commit", "--allow-empty", "-m", "Begin")
    world.git(shop, "worktree", "add", tree)
    shutil.rmtree(tree)
    world.git(shop, "worktree", "prune")
    work(world, tree)
    work(world, shop)
    assert harvested(world) == ["shop"]
