import shutil

import pytest

from memory_tiered import places

RULE = "Always encrypt the zeppelin manifests before upload."


def projects_after_night(world, *folders):
    for number, folder in enumerate(folders):
        world.claude(f"s{number}", ("user", f"Look at task {number}"), cwd=folder)
    world.night("harvest")
    return [entry.project for entry in sorted(world.entries("L1"), key=lambda entry: entry.session)]


def test_two_folders_with_one_name_are_two_projects_and_two_clones_are_one(world):
    acme = world.repository("acme/api", "git@github.com:acme/api.git")
    zenith = world.repository("zenith/api")
    clone = world.repository("copy", "https://me:pw@github.com/Acme/api")
    assert projects_after_night(world, acme, zenith, clone, world.home) == ["api", "zenith/api", "api", None]


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("path", ["shop-feature", "shop/.worktrees/feature"])
def test_a_worktree_or_subfolder_belongs_to_its_repository(world, path, deleted):
    shop = world.repository("shop")
    world.git(shop, "commit", "--allow-empty", "-m", "Start")
    world.git(shop, "worktree", "add", world.home / path)
    (shop / "src").mkdir()
    if deleted:
        shutil.rmtree(world.home / path)
        shutil.rmtree(shop / "src")
    assert projects_after_night(world, world.home / path, shop / "src") == ["shop", "shop"]


def test_a_vanished_subfolder_joins_its_repository_when_that_turns_up(world):
    for number, folder in enumerate(["/gone/shop/web", "/gone/shop"]):
        world.talk(f"s{number}", f"Look at task {number}", project=folder)
        world.night("harvest")
    world.claude("s2", {"type": "user", "message": {"content": "Hello"}, "gitBranch": "main"}, cwd="/gone/shop")
    world.night("harvest")
    assert {entry.project for entry in world.entries("L1")} == {"shop"}


def test_dotfiles_under_git_do_not_make_home_a_project(world):
    world.git(world.home, "init")
    (world.home / "notes").mkdir()
    assert projects_after_night(world, world.home / "notes") == [None]


def test_include_and_exclude_choose_what_is_stored_and_a_change_takes_effect(world):
    folders = [world.repository(path) for path in ("work/shop", "work/private/diary", "play/game")]
    world.configure(include=["~/work/*"], exclude=["~/work/private/*"])
    assert projects_after_night(world, *folders) == ["shop"]
    assert b"diary" not in (world.folder / "memory.db").read_bytes()
    world.configure(include=["*"])
    world.night("harvest")
    assert {entry.project for entry in world.entries("L1")} == {"shop", "game"}


@pytest.mark.parametrize("kind", ["repository", "plain folder", "part of a repository"])
@pytest.mark.parametrize("sealed_later", [False, True])
def test_a_sealed_project_is_found_from_inside_and_nowhere_else(world, cli, query, kind, sealed_later):
    if kind != "plain folder":
        world.repository("clients/acme" if kind == "repository" else "clients")
    inside, elsewhere = world.home / "clients/acme/src", world.repository("shop")
    inside.mkdir(parents=True)
    world.claude("s", ("user", RULE), ("assistant", "Noted."), cwd=inside)
    if sealed_later:
        cli("run")
    world.configure(sealed=["~/clients/acme"])
    cli("run")
    cli("add", "The zeppelin dock opens at nine", cwd=inside)
    assert RULE in query("search", "zeppelin", cwd=inside).stdout
    assert len(cli.json("list", cwd=inside)) == 3
    for folder in (elsewhere, world.home):
        assert query("search", "zeppelin", cwd=folder).stdout == ""
        assert cli.json("list", cwd=folder) == []
    assert not [file for file, data in world.files().items() if "vault" in file.parts and b"zeppelin" in data]


def test_a_sealed_lesson_never_becomes_global_or_evidence_elsewhere(world):
    world.configure(sealed=["~/clients/*"])
    world.claude("a", ("user", RULE), cwd=world.repository("clients/acme"))
    world.claude("b", ("user", RULE), cwd=world.repository("shop"), day="2026-03-05")
    world.night()
    assert [(lesson.project, lesson.evidence_count) for lesson in world.lessons()] == [("acme", 1), ("shop", 1)]


def test_sealing_later_takes_back_a_shared_lesson_and_its_theme(world):
    acme, shop = world.repository("clients/acme"), world.repository("shop")
    world.claude("a", ("user", RULE), cwd=acme)
    world.claude("b", ("user", RULE), cwd=shop, day="2026-03-03")
    world.claude("c", ("user", "Never commit zeppelin manifests to git."), cwd=shop)
    world.claude("d", ("user", "Always validate zeppelin manifests against the schema."), cwd=shop)
    world.night()
    assert len(world.entries("L3")) == 1
    world.configure(sealed=["acme"])
    world.night()
    assert [lesson.project for lesson in world.lessons() if lesson.text == RULE] == ["acme"]
    assert world.entries("L3") == []


@pytest.mark.parametrize(
    "url", ["git@github.com:acme/api.git", "https://x:secret@github.com/acme/api/", "ssh://git@github.com:22/acme/api"]
)
def test_a_remote_has_one_spelling(url):
    assert places.plain_remote(url) == "github.com/acme/api"


def wander(world, to):
    said = {"type": "user", "message": {"content": RULE}, "cwd": str(world.repository(to))}
    world.claude("s", ("user", "Look at the invoices"), said, cwd=world.home)


@pytest.mark.parametrize("stored_before", [False, True])
def test_a_session_that_goes_into_a_sealed_folder_is_sealed(world, stored_before):
    wander(world, "clients/bank")
    if stored_before:
        world.night()
    world.configure(sealed=["~/clients/*"])
    world.night()
    assert [(entry.project, entry.sealed) for entry in world.entries()] == [("bank", True)] * 2


def test_a_session_that_goes_into_an_excluded_folder_is_left_out(world):
    world.configure(exclude=["diary"])
    wander(world, "notes/diary")
    world.night()
    assert world.entries() == []
