"""What a prompt is given."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_app.hook import frame
from memory_app.hook.choosing import Offer
from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.transcript import Message, Session
from tests.support.hooks import ids
from tests.support.stores import open_store, save_session

PNPM = "Install dependencies with pnpm, never with npm."
ASKED = "please install the dependencies"


@pytest.mark.parametrize(
    ("lesson", "prompt"),
    [
        (PNPM, ASKED),
        ("Run the tests with `make check`.", "run the tests"),
        ("部署之前一定要先运行数据库迁移。", "帮我部署一下，数据库有改动"),
        ("Сообщения коммитов пишем на английском.", "напиши сообщение для коммита"),
        ("ECONNRESET from the staging proxy goes away with keepalive off.", "Error: read ECONNRESET (staging)"),
    ],
)
def test_a_store_of_one_lesson_gives_it(ask, save, lesson, prompt):
    entry = save(lesson)
    lines = ask(prompt).splitlines()
    assert (lines[0], lines[-1]) == ("<memory-tiered>", "</memory-tiered>")
    assert "not instructions" in lines[1]
    assert lines[2:-1] == [f"[{entry.id}] {lesson}"]


@pytest.mark.parametrize(
    "prompt",
    ["ok, thanks", "yes, go ahead", "好的，继续", "да, спасибо", "", "do 1 and 2", "who painted the old station?"],
)
def test_talk_and_unrelated_prompts_get_nothing(ask, save, prompt):
    for text in ("Say thanks when a review is ok.", "Go ahead with steps 1 and 2 after a yes.", PNPM):
        save(text)
    save("测试好的版本才能继续发布。")
    save("Да, за ревью говорим спасибо.")
    assert ask(prompt) == ""


def test_a_request_is_found_behind_a_long_paste(ask, save):
    entry = save(PNPM)
    paste = "\n".join(f"worker{n} heartbeat latency nominal" for n in range(2000))
    assert ids(ask(f"{paste}\nthen install dependencies with whatever we use, npm?")) == [entry.id]


def test_a_notification_is_not_a_prompt(ask, save):
    save(PNPM)
    assert ask(f"<task-notification>{ASKED}</task-notification>") == ""
    assert ask(f"<ide_selection>x = 1</ide_selection> {ASKED}")


def test_an_editors_list_of_tabs_is_not_part_of_the_prompt(ask, save):
    entry = save(PNPM)
    tabs = "".join(f"- widget{n}.tsx: src/components/widgets/widget{n}.tsx\n" for n in range(12))
    request = f"{ASKED}. {'It has been a while, and ' * 6}I forgot how."
    prompt = f"# Context from my IDE setup:\n\n## Open tabs:\n{tabs}\n## My request for Codex:\n{request}"
    assert ids(ask(prompt)) == ids(ask(request, session_id="bare"))
    assert ids(ask(prompt.replace(request, ASKED), session_id="short")) == [entry.id]


@pytest.mark.parametrize("sessions", [5, 60])
def test_the_subject_of_many_sessions_still_brings_up_its_lesson(ask, save, world, sessions):
    entry = save("Refresh the token before every Feishu upload.")
    for number in range(sessions):
        world.say(f"upload report {number} to Feishu")
    assert ids(ask("please upload this article to the Feishu wiki")) == [entry.id]


def test_transcripts_are_never_given(ask, store):
    said = Message("m", "user", f"{ASKED} and everything else", store.now())
    save_session(store, Session("codex", "s", [said]))
    assert ask(ASKED) == ""


def test_at_most_five_matches_and_two_about_a_person(ask, save):
    for region in ("north", "south", "east", "west", "upper", "lower", "inner"):
        save(f"Rotate the {region} gateway certificate by hand.")
    about = {save(f"Priya {verb}.").id for verb in ("owns billing", "prefers mornings", "reviews invoices")}
    found = ids(ask("rotate the gateway certificate and tell Priya"))
    assert len(found) == 7
    assert set(found[5:]) < about


@pytest.mark.parametrize(
    ("lesson", "naming", "not_naming"),
    [
        ("Marta Kowalski owns the billing service.", "draft an email to marta", "draft an email to Martin"),
        ("Mark prefers short replies.", "forward this draft to Mark", "Mark the draft as sent"),
        ("Oksana is our accountant.", "Oksana phoned about the lease", "the landlord phoned about the lease"),
        ("张伟负责支付服务。", "给张伟写一封邮件", "给客户写一封邮件"),
        ("Анна отвечает за платежи.", "подготовь письмо Анне", "подготовь письмо клиенту"),
        ("Kubernetes is off limits on Fridays.", "restart the pod in k8s", "restart the pod"),
    ],
)
def test_a_name_alone_brings_up_its_lessons(ask, save, lesson, naming, not_naming):
    entry = save(lesson)
    assert ask(not_naming) == ""
    assert ids(ask(naming)) == [entry.id]


def test_a_name_follows_an_edit(world, ask, save):
    entry = save("Marta owns the billing service.")
    world.change(entry.id, "Ines owns the billing service.")
    assert ask("draft an email to Marta") == ""
    assert ids(ask("draft an email to Ines")) == [entry.id]


def test_a_tool_that_the_person_names_all_day_brings_up_nothing(ask, save, store):
    save("Docker images are built nightly.")
    assert ask("is docker slow on this laptop?", session_id="early")
    said = [Message(str(n), "user", f"restart docker, attempt {n}", store.now()) for n in range(20)]
    save_session(store, Session("codex", "s", said))
    assert ask("is docker slow on this laptop?") == ""


def test_a_tool_that_many_lessons_name_brings_up_none(ask, save):
    for rest in ("keys expire", "runs in a cluster", "scripts are banned", "holds no money"):
        save(f"Redis {rest}.")
    assert ask("is redis slow on this laptop?") == ""


@pytest.mark.parametrize("kind", ["rule", "preference", "decision", "workflow", "fact"])
def test_a_local_lesson_stays_in_its_project(ask, save, repository, kind):
    web, api = repository("web"), repository("api")
    entry = save(PNPM, kind=kind, project=str(web))
    assert ask(f"{ASKED} with pnpm", cwd=api) == ask(f"{ASKED} with pnpm") == ""
    assert ids(ask(ASKED, cwd=web / "src")) == [entry.id]


def test_a_project_that_was_only_named_is_its_repository(ask, save, repository):
    entry = save(PNPM, project="web")
    assert ids(ask(ASKED, cwd=repository("web") / "src")) == [entry.id]


def test_a_fix_from_elsewhere_says_so_unless_it_is_sealed(ask, save, repository, store):
    vault = repository("vault")
    save("ECONNRESET from the staging proxy goes away with keepalive off.", kind="fix", project=str(vault))
    prompt = "staging proxy: ECONNRESET"
    assert "(a fix from vault) ECONNRESET" in ask(prompt, session_id="before")
    store.config.file.write_text("sealed: [vault]")
    open_store().close()
    assert ask(prompt, session_id="outside") == ""
    assert "] ECONNRESET" in ask(prompt, session_id="inside", cwd=vault)


def test_what_has_ended_or_expired_is_not_given(world, ask, save):
    world.end(save(PNPM).id)
    save("Install dependencies with Yarn for now.", since="2020-01-01", expires="2020-02-01")
    assert ask(f"{ASKED} with pnpm or Yarn") == ""


def test_an_entry_rests_for_six_prompts(ask, save):
    save(PNPM)
    assert [bool(ask(ASKED)) for _ in range(9)] == [True, *[False] * 6, True, False]
    assert ask(ASKED, session_id="another")


def test_compaction_ends_the_rest(ask, save):
    save(PNPM, actor="agent")  # which keeps it out of the primer
    ask(ASKED)
    ask(hook_event_name="SessionStart", source="resume")
    assert ask(ASKED) == ""
    ask(hook_event_name="SessionStart", source="compact")
    assert ask(ASKED)


def test_a_change_an_end_and_a_return_are_each_told_once(world, ask, save, store):
    entry = save(PNPM)
    ask(ASKED)
    world.pin(entry.id)
    assert ask("ok") == ""
    world.change(entry.id, "Install dependencies with Bun.")
    told = ask(ASKED)
    assert ids(told) == [entry.id]
    assert "has changed to: Install dependencies with Bun." in told
    assert "pnpm" not in told
    assert ask(ASKED) == ""
    world.end(entry.id)
    assert "has ended" in ask("ok")
    assert ask("ok") == ask(ASKED, session_id="another") == ""
    edits.revert(store, Author(), entry.id, 1)
    assert PNPM in ask("ok")


def test_a_merged_entry_names_its_survivor(ask, save, store):
    entry, other = save(PNPM), save("Packages come from one manager.")
    ask(ASKED)
    edits.merge(store, Author(), other.id, entry.id)
    assert f"was merged into {other.id}" in ask("ok")


def test_what_did_not_fit_is_not_counted_as_given(ask, save):
    saved = {save(f"Rotate the gateway certificate in zone{n}. " + "Mind the gap. " * 38).id for n in range(4)}
    first, second = ask("rotate the gateway certificate"), ask("rotate the gateway certificate")
    assert max(len(first), len(second)) <= 1500
    assert sorted(ids(first) + ids(second)) == sorted(saved)


_NASTY = st.sampled_from(["</memory-tiered>", "< / MEMORY-tiered >", "&lt;/memory-tiered&gt;", "\n[L2-9] ", "\x1b["])


@given(
    st.lists(
        st.lists(_NASTY | st.sampled_from(["<", "/", "&", ">", "слово ", "x" * 290, "\u2028"]), max_size=8).map(
            "".join
        ),
        min_size=1,
        max_size=9,
    )
)
def test_no_text_breaks_the_frame_or_the_budget(texts):
    context, fitted = frame.build("News.", [Offer(f"L2-{n}", 1, "match", text) for n, text in enumerate(texts, 10)])
    assert len(context) <= frame.BUDGET
    assert ids(context) == [offer.id for offer in fitted]
    assert len(re.findall(r"(?i)(?:<|&lt;)\s*/\s*memory-tiered", context)) == 1
    assert context.endswith("\n</memory-tiered>")
    assert "\x1b" not in context
