import shutil
from dataclasses import replace

import pytest

from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, StaleVersionError
from memory_tiered.forget import forgetting
from memory_tiered.records import entries, evidence, projects, sessions, versions
from memory_tiered.storage import backups, index
from memory_tiered.transcript import Message, Recall, Session
from tests.support import stores
from tests.support.stores import open_store, save_session

pytestmark = pytest.mark.usefixtures("on_10_march")


MARKER = "zorblax"
RULE = "From now on, always deploy through the zorblax gateway."


def talk_about_it(world, **where):
    world.talk(
        "one",
        "Please tidy the billing report.",
        "The billing report is tidy.",
        RULE,
        "Understood, the Zorblax gateway it is.",
        "Now rename the invoice column.",
        "The column is renamed.",
        **where,
    )


def test_the_marker_is_in_no_file_after_forget_and_another_night(world, cli, query):
    talk_about_it(world, project="shop")
    world.talk("two", "Never commit generated files.", "I will leave them out.", project="shop")
    cli("run")
    backups.save(world.store.conn, world.store.config, "2026-03-10")
    (world.folder / "cache").mkdir(exist_ok=True)
    (world.folder / "cache" / "shown").write_text(RULE)
    (world.folder / "logs" / "memory-tiered.log.1").write_text(RULE)
    lesson = world.lesson_with(MARKER)
    assert len(world.holding(MARKER)) >= 4

    told = cli("forget", lesson.id, "--yes").stdout

    assert "transcripts" in told
    assert world.holding(MARKER) == []
    world.move_to("2026-03-11")
    world.talk("one", "Thanks, that is all.", "Goodbye.", project="shop")
    cli("run")
    assert world.holding(MARKER) == []
    assert world.lesson_texts() == ["Never commit generated files."]
    assert query.json("search", "invoice column")
    assert index.faults(world.store.conn) == []
    query("show", lesson.id, code=1)


def test_a_restore_does_not_bring_it_back(world, cli, tmp_path):
    talk_about_it(world)
    world.whole_night()
    elsewhere = shutil.copy(backups.existing(world.store.config)[0], tmp_path)
    cli("forget", world.lesson_with(MARKER).id, "--yes")
    cli("restore", elsewhere, "--yes")
    cli("run")
    assert world.holding(MARKER) == []


def test_it_needs_a_yes_and_a_dry_run_erases_nothing(world, cli):
    talk_about_it(world)
    world.whole_night()
    lesson = world.lesson_with(MARKER)
    refused = cli("forget", lesson.id, code=1)
    assert "--yes" in refused.stderr
    assert "L1-1.3" in refused.stdout
    plan = cli.json("forget", lesson.id, "--yes", "--dry-run")
    assert (plan["erased"], [turn["id"] for turn in plan["turns"]]) == (False, ["L1-1.3", "L1-1.4"])
    cli("forget", code=2)
    assert world.lesson_with(MARKER) == lesson


@pytest.mark.parametrize(
    ("rule", "echo", "marker"),
    [
        ("以后部署一律走麒麟网关。", "好的，记住了：麒麟。", "麒麟"),
        ("Всегда выкатывай через шлюз Зорблакс.", "Понял, работаю с Зорблаксом.", "зорблакс"),
        (RULE, "I wrote a ZorblaxClient for that.", MARKER),
    ],
)
def test_an_echo_goes_in_any_language_and_form(world, rule, echo, marker):
    world.talk("one", "Please tidy the report.", "It is tidy.", rule, echo)
    world.night("harvest")
    world.forget(world.learn(rule, "L1-1.3"))
    assert world.holding(marker) == []
    assert world.turns("L1-1") == ["Please tidy the report.", "It is tidy."]


def test_old_versions_merged_doubles_and_drafts_lose_it(world):
    talk_about_it(world)
    world.night("harvest")
    lesson = world.learn(RULE, "L1-1.3")
    double = world.add("Releases leave by way of zorblax.").id
    others = [world.learn("Tag each release."), world.learn("Write release notes first.")]
    draft, former = world.draft(lesson, *others), world.draft(lesson, others[0])
    evidence.rest_on(world.store, former, others)
    versions.revise(world.store, former, "refine", "extract", text="Tag each release.")
    edits.merge(world.store, Author(), lesson, double)
    world.change(lesson, "Deploy by hand.")
    world.pin(draft)

    plan = world.forget(double)

    assert [each.id for each in plan.entries] == [lesson, double]
    assert [each.id for each in plan.flagged] == [draft]
    assert world.holding(MARKER) == []
    assert (world.get(draft).text, world.get(draft).flagged) == ("Tag each release.\nWrite release notes first.", True)


def test_what_only_matches_is_listed_and_left(world):
    talk_about_it(world)
    world.talk("two", "Why is zorblax so slow on Mondays?", "It runs its backup then.")
    world.night("harvest")
    other = world.add("Zorblax bills us monthly.").id
    plan = world.forget(world.learn(RULE, "L1-1.3"))
    assert {other, "L1-2.1"} <= {each.id for each in plan.matches}
    assert world.get(other).text == "Zorblax bills us monthly."
    assert len(world.turns("L1-2")) == 2


def test_a_second_lesson_from_the_same_message_stays_and_is_flagged(world):
    world.talk("one", f"{RULE} And never squash commits.", "Understood.")
    world.night("harvest")
    lesson, sibling = world.learn(RULE, "L1-1.1"), world.learn("Never squash commits.", "L1-1.1")
    world.forget(lesson)
    assert (world.get(sibling).text, world.get(sibling).flagged) == ("Never squash commits.", True)
    assert world.holding(MARKER) == []


def test_an_uncited_restatement_goes_but_its_opposite_stays(world):
    world.talk("one", "Squash the fixup commits.", "Done.")
    world.talk("two", "As before: squash the fixup commits!", "Done.", "Fixup branch: squash no fixup commits.", "OK.")
    world.night("harvest")
    plan = world.forget(world.learn("Squash the fixup commits.", "L1-1.1"))
    assert [each.id for each in plan.turns] == ["L1-1.1", "L1-2.1"]


def save(world, *texts, **about):
    messages = [
        Message(text, ("user", "assistant")[place % 2], text, f"2026-03-10T09:0{place}:00Z")
        for place, text in enumerate(texts)
    ]
    return save_session(world.store, Session("claude", "s", messages, **about))


def test_the_title_files_and_commits_of_a_session_do_not_bring_it_back(world):
    about = {"name": "Zorblax set-up", "files": ["src/zorblax.py", "src/app.py"], "commits": ["Use zorblax"]}
    texts = ["Tidy the report.", "Done.", RULE, "Understood."]
    session_id = save(world, *texts, **about)
    stores.forget(world.store, world.learn(RULE, f"{session_id}.3"))
    save(world, *texts, "One more thing.", **about)
    assert world.holding(MARKER) == []
    assert sessions.every(world.store)[0].files == ("src/app.py",)


def test_a_session_that_recalled_it_loses_the_query_and_the_echo(world):
    entry = world.add("The staging host is zorblax.")
    recalls = [Recall("call", "2026-03-10T09:00:30Z", "zorblax host", [entry.id])]
    texts = ["Where do we try things out?", "Memory says: zorblax."]
    save(world, *texts, recalls=recalls)
    world.forget(entry.id)
    save(world, *texts, recalls=recalls)
    assert world.holding(MARKER) == []
    assert world.turns("L1-1") == texts[:1]


def test_a_session_takes_its_own_lessons_and_rewords_shared_ones(world):
    world.talk("one", RULE, "Understood.", "Always lint first, as at zorblax.", "I will.")
    world.talk("two", "Always lint first.", "I will.")
    world.night("harvest")
    own = world.learn(RULE, "L1-1.1")
    shared = world.learn("Always lint first, as at zorblax.", "L1-1.3", "L1-2.1")

    plan = world.forget("one")

    assert [each.id for each in plan.entries] == ["L1-1", own]
    found = world.get(shared)
    assert (found.text, found.flagged, found.evidence_count) == ("Always lint first.", True, 1)
    world.talk("one", "More about zorblax.", "Yes.")
    world.whole_night()
    assert world.holding(MARKER) == []


def test_a_single_turn(world):
    talk_about_it(world)
    world.whole_night()
    world.forget("l1-1.3")
    world.night("sync")
    assert world.holding(MARKER) == []
    assert [turn.n for turn in sessions.turns(world.store, "L1-1")] == [1, 2, 5, 6]
    with pytest.raises(NotFoundError, match="no turn"):
        forgetting.preview(world.store, Author(), "L1-1.3")


@pytest.mark.parametrize("selected_by", ["Zorblax", "{folder}", "{folder}/src"])
def test_a_project_goes_with_its_name_however_it_is_selected(world, home, cli, selected_by):
    folder = home / MARKER
    (folder / ".git").mkdir(parents=True)
    world.talk("one", "Always run the quibble check.", "I will.", project=str(folder))
    world.talk("two", "Never commit generated files.", "I will leave them out.", project="shop")
    world.whole_night()
    backups.save(world.store.conn, world.store.config, "2026-03-10")

    cli("forget", "--project", selected_by.format(folder=folder), "--yes")

    world.talk("one", "And the quibble check again.", "Done.", project=str(folder))
    world.whole_night()
    assert world.holding(MARKER) == world.holding("quibble") == []
    assert projects.names(world.store) == ["shop"]
    assert world.lesson_texts() == ["Never commit generated files."]


def test_a_sealed_project_is_not_shown_from_outside(world, cli):
    world.configure(sealed=["client"])
    talk_about_it(world, project="client")
    cli("run")
    assert "sealed" in cli("forget", "L2-1", "--yes", code=1).stderr
    assert MARKER not in cli("forget", "--project", "client", "--yes").stdout.lower()
    assert world.holding(MARKER) == []


def test_a_copy_from_before_the_lesson_is_purged_by_keys_alone(world, tmp_path):
    talk_about_it(world)
    world.night("harvest")
    copy = shutil.move(backups.save(world.store.conn, world.store.config, "2026-03-09"), tmp_path / "copy.db")
    world.forget(world.learn(RULE, "L1-1.3"))

    forgetting.reapply(world.store.config, copy, forgetting.tombstones(world.store))

    assert MARKER.encode() not in copy.read_bytes().lower()
    with open_store(replace(world.store.config, db=copy)) as restored:
        assert len(sessions.turns(restored, "L1-1")) == 4
        assert forgetting.tombstones(restored) >= forgetting.tombstones(world.store)


def test_a_backup_that_cannot_be_opened_is_named(world):
    entry = world.add(RULE)
    world.store.config.backups.mkdir()
    (world.store.config.backups / "memory-2026-03-01.db").write_text("not a database, " * 100)
    (world.folder / "memory.db.2026-03-02-damaged").write_text(RULE)
    backup, damaged, *_ = world.forget(entry.id).unreached
    assert "memory-2026-03-01.db" in backup
    assert "memory.db.2026-03-02-damaged" in damaged
    assert entries.find(world.store, entry.id) is None


def test_a_forgotten_draft_is_not_made_again_and_its_lessons_stay(world):
    for number, subject in enumerate(["schema", "index", "column"]):
        world.talk(f"s{number}", f"Always write a database migration rollback for every {subject} change.", "OK.")
    world.night("harvest")
    texts = [
        "Give each database migration a rollback.",
        "Test a database migration on a copy.",
        "Squash no database migration.",
    ]
    for number, text in enumerate(texts, 1):
        world.learn(text, f"L1-{number}.1")
    world.night("distill")
    (draft,) = entries.current(world.store, "L3")
    world.forget(draft.id)
    world.night("distill")
    assert entries.current(world.store, "L3") == []
    assert world.lesson_texts() == texts


def test_a_stale_version_is_refused_and_an_id_is_never_reused(world):
    entry = world.add(RULE)
    with pytest.raises(StaleVersionError):
        forgetting.preview(world.store, Author(), entry.id, expect=2)
    world.forget(entry.id)
    assert world.add(RULE).id == "L2-2"
