"""An item of `sealed` or `exclude` is read as it was meant, refused by name, or reported."""

import pytest

from memory_tiered import places
from memory_tiered.config import load_config
from memory_tiered.errors import ConfigError
from tests.support.commands import attempt

both_keys = pytest.mark.parametrize("key", ["sealed", "exclude"])
BOTH = [
    " acme, beta",
    " acme; beta",
    ' ["acme, beta"]',
    " [acme，beta]",
    " acme、beta",
    " 【acme，beta】",
    "\n  acme\n  beta",
    "\n  ~/clients/acme\n  ~/clients/beta",
    " >\n  acme\n  beta",
    " |\n  acme\n  beta",
    " ~/clients/acme ~/clients/beta",
    " ~/clients/acme, beta",
    "\n  -~/clients/acme\n  -~/clients/beta",
    "\n  - ~/clients/acme\n    - ~/clients/beta",
    "\n  – acme\n  • beta",
    "\n  -\n  - acme\u200b\n  - 「beta」",
    ' ["$HOME/clients/*"]',
    ' "${HOME}/clients"',
    " '%USERPROFILE%\\clients\\*'",
    ' ["～/clients/*"]',
    " ～／clients／＊",
    " ~clients",
    " ~/Clients/**",
    " ~/**/clients",
    " [clients/acme, beta/]",
    " clients/*",
    " ./clients/",
]
ONE = ["\n  -~/clients/acme", " [clients/acme]", " [acme/]", " ~/clients/**/acme"]


def write(world, text):
    world.folder.mkdir(exist_ok=True)
    (world.folder / "config.yaml").write_text(text + "\n", encoding="utf-8")
    world.close()


@both_keys
@pytest.mark.parametrize("typed", BOTH + ONE)
def test_a_pattern_covers_what_was_meant(world, key, typed):
    write(world, f"{key}:{typed}")
    patterns = getattr(load_config(), key)
    folders = {"acme": "~/clients/acme", "beta": "~/clients/beta", "shop": "~/code/shop", None: "~/Desktop"}
    covered = [name for name, folder in folders.items() if places.covers(patterns, [places.normal(folder)], name)]
    assert covered == (["acme"] if typed in ONE else ["acme", "beta"])


@both_keys
@pytest.mark.parametrize("typed", [" acme, beta", ' ["$HOME/clients/*"]', *ONE[:3]])
def test_the_night_obeys_it(world, key, typed):
    world.talk("one", "The walrus ledger is late.", project=world.repository("clients/acme"))
    world.talk("two", "The otter cache is cold.", project=world.repository("code/shop"))
    write(world, f"{key}:{typed}")
    world.night("harvest")
    stored = {(entry.project, entry.sealed) for entry in world.entries()}
    assert stored == {("shop", False)} | ({("acme", True)} if key == "sealed" else set())


@both_keys
@pytest.mark.parametrize(
    "typed", ["$WORK/acme", "/home/$USER/acme", "~/clients/{acme,beta}", "!acme", "../acme", "git@example.com:a/b.git"]
)
def test_what_cannot_be_read_is_refused_by_name(world, key, typed):
    write(world, f"{key}:\n  - {typed}")
    with pytest.raises(ConfigError) as refusal:
        load_config()
    assert f"'{key}' lists '{typed}'" in str(refusal.value)


def test_a_folder_with_signs_in_its_name_is_covered_also_once_it_is_gone(world):
    folder = world.home / "Acme, Inc"
    folder.mkdir()
    write(world, "sealed: ~/Acme, Inc")
    assert load_config().sealed == ("~/Acme, Inc",)
    folder.rmdir()
    assert places.covers(load_config().sealed, [places.normal(folder)], None)


def test_a_star_covers_a_folder_that_is_linked_there(world):
    real = world.repository("disk/acme")
    (world.home / "clients").mkdir()
    (world.home / "clients" / "acme").symlink_to(real)
    assert places.covers(["~/clients/*"], [places.normal(real)], "acme")


@both_keys
def test_a_pattern_that_matches_nothing_is_reported_by_the_night_and_by_doctor(world, key):
    world.talk("one", "The walrus ledger is late.", project="/gone/diary")
    (world.home / "unused").mkdir()
    world.configure(**{key: ["~/cleints/*", "~/unused/*, diary", "amce"]})
    for _ in range(2):  # the second night reads no transcript
        problems = world.night("harvest")["harvest"].problems
        assert [problem.split("'")[1] for problem in problems] == ["~/cleints/*", "amce"]
    told = attempt("doctor")
    assert (told.count("'~/cleints/*'"), told.count(f"'amce' under `{key}`"), "diary" in told) == (1, 1, False)
