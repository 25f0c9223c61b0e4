"""`projects`, and what becomes of a project whose folder or name changes."""

import json
import shutil

import pytest

from memory_tiered.records import projects
from tests.support.commands import Command

RULE = "Always run the quokka migrations in a transaction."


def started(world, path, remote=None, commit=True):
    folder = world.repository(path, remote)
    if commit:
        world.git(folder, "commit", "--allow-empty", "-m", f"Begin {path}")
    return folder


def names(cli):
    return [each["name"] for each in cli.json("projects")]


def given(folder):
    call = {"hook_event_name": "UserPromptSubmit", "session_id": folder.name, "cwd": str(folder), "prompt": RULE}
    return "quokka" in Command("memory_hook")("claude", input=json.dumps(call)).stdout


@pytest.fixture
def shop(world, cli):
    folder = started(world, "code/shop")
    cli("add", RULE, "--project", folder)
    return folder


def test_the_list_gives_folders_and_counts(cli, shop):
    about = {"name": "shop", "sealed": False, "sessions": 0, "lessons": 1, "remote": None, "former_names": []}
    assert cli.json("projects") == [about | {"folders": [shop.as_posix()]}]
    assert cli("projects").stdout.splitlines()[1].split() == ["shop", "0", "1", shop.as_posix()]


def test_a_merge_moves_entries_and_both_remotes_keep_their_meaning(world, cli):
    for name in ("api", "fork"):
        cli("add", f"The {name} ships on Fridays.", "--project", started(world, name, f"git@host.test:me/{name}"))
    cli("projects", "merge", "fork", "api", "--dry-run")
    assert names(cli) == ["api", "fork"]
    assert cli.json("projects", "merge", "fork", "api")["lessons"] == 2
    clone = started(world, "elsewhere", "https://host.test/me/fork.git")
    assert cli.json("add", "Tag each release.", "--project", clone)["project"] == "api"


def test_a_rule_that_both_projects_were_told_becomes_one_with_all_its_evidence(world, cli):
    for name in ("oslo", "shop"):
        world.learn_from(world.say(RULE, project=name, days_ago=len(world.lessons()) + 1), RULE)
    cli("projects", "merge", "oslo", "shop")
    assert [(each["text"], each["evidence_count"]) for each in cli.json("list", "--tier", "L2")] == [(RULE, 2)]


def test_every_former_name_works_in_project(cli, query, shop):
    for old, new in (("shop", "store"), ("shop", "Market"), ("market", "market")):
        cli("projects", "rename", old, new)
    for name in ("shop", "STORE", "market"):
        assert [hit["project"] for hit in query.json("search", "quokka", "--project", name)] == ["market"]
    assert cli.json("add", "Tag each release.", "--project", "store")["project"] == "market"
    cli("run")
    assert names(cli) == ["market"]
    assert given(shop)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("merge", "shpo", "blog"), "Did you mean shop?"),
        (("merge", "shop", "SHOP"), "two different"),
        (("rename", "shop", "Blog"), "another project"),
        (("rename", "shop", " "), "1 to 100"),
        (("rename", "shop", "~/shop"), "like a path"),
        (("link", "~", "shop"), "top folder"),
        (("link", "code/shop/src", "blog"), "top folder"),
        (("link", "code/shop", "nothing"), "no project"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, shop, args, said):
    (shop / "src").mkdir()
    cli("add", "Posts go out on Mondays.", "--project", "blog")
    assert said in cli("projects", *args, code=1).stderr
    assert names(cli) == ["blog", "shop"]


@pytest.mark.parametrize("args", [("merge", "shop", "blog"), ("merge", "blog", "shop"), ("link", "blog", "shop")])
def test_an_open_folder_is_not_let_into_a_seal(world, cli, shop, args):
    cli("add", "Posts go out on Mondays.", "--project", started(world, "blog"))
    world.configure(sealed=["shop"])
    assert "shop is sealed" in cli("projects", *args, code=1).stderr
    assert cli.json("projects")[1]["folders"] == []
    world.configure(sealed=["shop", "blog"])
    assert cli.json("projects", *args)["sealed"]


def test_a_seal_by_name_outlasts_a_rename_until_it_is_taken_out(world, cli, query, shop):
    world.configure(sealed=["shop"])
    cli("projects", "rename", "shop", "market")
    for sealed, hits in ((["shop", "other"], 0), (["other"], 1)):
        world.configure(sealed=sealed)
        cli("sync")
        assert len(query.json("search", "quokka")) == hits


def test_a_linked_folder_need_not_be_a_repository(world, cli, shop):
    notes = world.home / "notes"
    notes.mkdir()
    cli("projects", "link", "notes", "shop")
    world.claude("s", ("user", "Look into the report."), cwd=notes)
    world.night("harvest")
    assert [each.project for each in world.entries("L1")] == ["shop"]
    assert given(notes)


def test_a_renamed_repository_is_found_by_the_next_night(world, cli, shop):
    market = shop.rename(shop.with_name("market"))
    world.git(market, "commit", "--allow-empty", "-m", "Go on")
    assert f"projects link {market.as_posix()} shop" in cli("doctor", code=1).stdout.replace("'", "")
    world.night("harvest")
    assert names(cli) == ["shop"]
    assert given(market)


def test_a_repository_that_moved_far_is_known_at_its_first_session(world, cli, shop):
    world.claude("s", ("user", "Look into the report."), cwd=shop.rename(world.home / "market"))
    world.night("harvest")
    assert names(cli) == ["shop"]


def test_copies_of_one_template_stay_apart(world, cli):
    template = started(world, "code/template")
    first, second = (shutil.copytree(template, template.with_name(name)) for name in ("first", "second"))
    world.git(first, "commit", "--allow-empty", "-m", "Go on")
    cli("add", RULE, "--project", first)
    first.rename(world.home / "away")
    world.claude("s", ("user", "Look into the report."), cwd=second)
    world.night("harvest")
    assert names(cli) == ["first", "second"]
    assert "projects link" not in cli.run(["doctor"], "").stdout


def test_doctor_offers_a_link_where_git_has_nothing_to_show(world, cli):
    shop = started(world, "code/shop", commit=False)
    cli("add", RULE, "--project", shop)
    market = shop.rename(shop.with_name("market"))
    assert "projects link" in cli("doctor", code=1).stdout
    cli("add", "Tag each release.", "--project", market)
    assert "merged into shop" in cli("projects", "link", market, "shop").stdout
    assert names(cli) == ["shop"]
    assert given(market)


def test_a_new_worktree_gets_the_rules_before_any_night(world, query, shop):
    tree = world.home / "conductor/workspaces/shop/oslo"
    world.git(shop, "worktree", "add", tree)
    assert given(tree)
    assert len(query.json("search", "quokka", "--project", ".", cwd=tree)) == 1


@pytest.mark.parametrize("setting", ["sealed", "exclude"])
def test_a_pattern_for_the_checkout_covers_its_deleted_worktrees(world, setting):
    world.configure(**{setting: ["~/code/shop"]})
    asked = {"type": "user", "message": {"role": "user", "content": "Look into the report."}, "gitBranch": "fix"}
    world.claude("s", asked, cwd=world.home / "conductor/workspaces/shop/oslo")
    world.night("harvest")
    assert [each.sealed for each in world.entries("L1")] == [True] * (setting == "sealed")
    assert projects.names(world.store) == ["shop"] * (setting == "sealed")


def test_a_store_with_a_project_for_each_worktree_is_mended(world, cli, query):
    for days, name in enumerate(("oslo", "lisbon", "paris"), 1):
        world.learn_from(world.say(RULE, project=name, days_ago=days), RULE)
        with world.store.write() as conn:
            conn.execute(
                "INSERT INTO project_roots VALUES (?, ?, 0)", (f"/Users/me/conductor/workspaces/shop/{name}", name)
            )
    world.night("harvest")
    assert [(each["name"], each["sessions"], each["lessons"]) for each in cli.json("projects")] == [("shop", 3, 1)]
    assert query.json("search", "quokka", "--project", "oslo")[0]["project"] == "shop"
    assert world.store.here("/Users/me/conductor/workspaces/shop/rome") == "shop"


def test_forgetting_a_project_reaches_a_backup_from_before_it_was_renamed(world, cli):
    cli("add", RULE, "--project", started(world, "wombat"))
    cli("backup")
    cli("projects", "rename", "wombat", "market")
    cli("forget", "--project", "market", "--yes")
    assert world.holding("wombat") == []


def test_an_archive_keeps_former_names(world, cli, shop):
    cli("projects", "rename", "shop", "market")
    cli("export", "--format", "archive", "--out", "all.jsonl")
    cli("import", "archive", "all.jsonl", "--db", "other.db")
    assert cli.json("projects", "--db", "other.db") == cli.json("projects")
