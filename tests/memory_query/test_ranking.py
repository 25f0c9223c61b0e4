import pytest

from memory_query import query, render, search
from memory_tiered.editing import edits
from memory_tiered.editing.author import Author


def test_more_of_the_query_ranks_higher_and_padding_is_left_out(memory):
    memory.fill()
    whole = memory.add("The redis cache is flushed before a report")
    part = memory.add("The redis cache lives in Frankfurt")
    assert memory.ids("redis cache flush report") == [whole, part]


def test_a_lesson_leads_and_is_shown_once(memory):
    memory.fill()
    text = "Run migrations with alembic before each deploy"
    session = memory.talk("a", f"Remember: {text}", "Noted.", "Does alembic alembic alembic handle enums?")
    lesson = memory.add(text)
    memory.add(text, tier="L3", kind="draft")
    memory.add(text + ".", tier="L3", date="2026-01-01")
    assert memory.ids("alembic") == [lesson, f"{session}.3"]


def test_a_turn_says_who_said_it_and_when(memory, timezone):
    memory.talk("a", "Where is the staging bastion?", "The bastion moved to Oslo.")
    assert set(memory.lines("bastion")) == {
        "[L1-1.1] user 2026-03-02: Where is the staging bastion?",
        "[L1-1.2] hermes 2026-03-02: The bastion moved to Oslo.",
    }
    timezone("Pacific/Kiritimati")
    assert "2026-03-03" in memory.lines("oslo")[0]


def test_opposite_lessons_are_both_shown(memory):
    ids = memory.add_all(["Squash commits before merging", "Do not squash commits before merging"])
    assert set(memory.ids("squash commits")) == set(ids)


def test_a_draft_theme_stands_behind_its_lessons(memory):
    draft = memory.add("Theme: webpack, webpack cache, loaders", tier="L3", kind="draft")
    lesson = memory.add("The webpack cache has to be cleared after the lock file changes on any branch")
    assert memory.ids("webpack cache") == [lesson, draft]
    assert memory.lines("webpack cache")[1].startswith(f"[{draft}] (draft theme) ")


def test_an_answer_is_ranked_by_the_question_before_it(memory):
    memory.fill()
    answered = memory.talk("a", "Why does the kiosk freeze at boot?", "The driver is too old for this panel.")
    other = memory.talk("b", "Tidy the docs", "The driver page moved.")
    found = memory.ids("kiosk freeze driver")
    assert f"{answered}.2" in found
    assert f"{other}.2" not in found[: found.index(f"{answered}.2")]


def test_a_finding_outranks_narration(memory):
    memory.talk("a", "Go", "Let me check the proxy timeout.")
    finding = memory.talk("b", "Go", "The proxy timeout is nine seconds.")
    assert memory.ids("proxy timeout")[0] == f"{finding}.2"


def test_one_huge_transcript_does_not_win(memory):
    topics = [f"Then we looked at {word} for a while" for word in ("invoice", "export", "encoding", "lunch")]
    memory.talk("huge", *(topics * 40))
    focused = memory.talk("small", "The invoice export needs another encoding")
    assert memory.ids("invoice export encoding")[0] == f"{focused}.1"


def test_a_date_in_the_query_picks_the_session(memory):
    may = memory.talk("a", "We upgraded the kernel on the runners", day="2025-05-08")
    june = memory.talk("b", "Kernel upgrade went badly on one host", day="2025-06-09")
    assert memory.ids("kernel upgrade May")[0] == f"{may}.1"
    assert memory.ids("kernel upgrade в июне")[0] == f"{june}.1"
    assert memory.ids("June") == []


def test_june_outranks_january_whichever_was_stored_last(memory):
    june = memory.add("The staging database now listens on port 6543 behind the pooler", date="2026-06-01")
    january = memory.add("The staging database listens on port 5432", date="2026-01-10")
    assert memory.ids("staging database port") == [june, january]


def test_the_current_project_ranks_first_and_the_rest_is_still_found(memory):
    api, web = memory.add("Lint with ruff", project="api"), memory.add("Lint with biome", project="web")
    assert memory.ids("lint", here="api") == [api, web]
    assert memory.ids("lint", here="web") == [web, api]


@pytest.mark.parametrize("change", ["trust = 0.1", "strength = 0", "flagged = 1"])
def test_doubt_and_disuse_lower_an_entry_but_never_hide_it(memory, change):
    first, second = memory.add_all(["Lint with ruff", "Lint with biome"])
    memory.conn.execute(f"UPDATE entries SET {change} WHERE id = ?", (second,))
    assert memory.ids("lint") == [first, second]


def test_tags_and_keywords_find_an_entry_and_are_not_shown(memory):
    entry = memory.add("Grant the role first", tags=("iam",), keywords=("authorisation", "权限"))
    for word in ("iam", "authorisation", "权限"):
        assert memory.lines(word) == [f"[{entry}] Grant the role first"]


def test_a_replaced_fact_is_the_past_and_a_corrected_one_is_not(memory):
    memory.talk("a", "Deploy the shop from Jenkins", day="2026-01-01")
    changed = memory.add("Deploy the shop from Jenkins", date="2026-01-01")
    edits.change(memory.store, Author(), changed, "Deploy the shop from Buildkite", since="2026-02-01")
    assert memory.lines("deploy shop") == [f"[{changed}] Deploy the shop from Buildkite"]
    assert memory.ids("jenkins") == []
    assert memory.lines("deploy shop", as_of="2026-01-31") == [f"[{changed}] Deploy the shop from Jenkins"]
    assert memory.ids("deploy shop", as_of="2025-12-31") == []
    corrected = memory.add("The office is in Bern", date="2026-01-01")
    edits.correct(memory.store, Author(), corrected, "The office is in Basel")
    assert memory.lines("office", as_of="2026-01-15") == [f"[{corrected}] The office is in Basel"]


def test_ended_merged_and_expired_entries_are_not_current(memory):
    ended, merged, kept = (memory.add(f"Freeze {word}", date="2020-01-01") for word in ("north", "south", "east"))
    memory.add("Freeze west", date="2020-01-01", expires="2020-02-01")
    edits.end(memory.store, Author(), ended)
    edits.merge(memory.store, Author(), kept, merged)
    assert memory.ids("freeze") == [kept]
    assert len(memory.ids("freeze", as_of="2020-01-31")) == 4
    assert len(memory.ids("freeze", as_of="2020-02-01")) == 3


def test_filters(memory):
    old = memory.add("Cache the wheels", project="api", agent="codex", date="2025-01-01")
    principle = memory.add("Cache only what can be rebuilt", tier="L3")
    turn = memory.talk("a", "Is that cache warm yet?") + ".1"
    assert memory.ids("cache", tier="L1") == memory.ids("cache", agent="Hermes") == [turn]
    assert memory.ids("cache", tier="L3") == [principle]
    assert set(memory.ids("cache", tier="L2,L3")) == {old, principle}
    assert memory.ids("cache", project="API") == memory.ids("cache", agent="codex") == [old]
    assert set(memory.ids("cache", since="2026-03-02")) == {principle, turn}
    assert len(memory.ids("cache", limit=2)) == 2


def test_short_cuts_for_common_words_lose_nothing_good(memory, monkeypatch):
    for module in (query, search):
        monkeypatch.setattr(module, "MOST_ROWS", 20)
    filtered = memory.add("A report from long ago", project="attic")
    both, rare = memory.add_all(["The report about the budget", "Quokka"])
    memory.fill(60)
    memory.add_all(f"Budget line {number}" for number in range(60))
    assert memory.ids("budget report")[0] == both
    assert memory.ids("quokka weekly office")[0] == rare
    assert memory.ids("report", project="attic") == [filtered]


@pytest.mark.parametrize("typo", ["kuberntes", "kubernetees", "kubrenetes", "kubernetis"])
def test_a_typo_in_a_rare_word_is_forgiven(memory, typo):
    entry = memory.add("Kubernetes drains slowly")
    assert memory.ids(typo) == [entry]


def test_a_word_that_matches_is_not_respelt(memory):
    batch, _ = memory.add_all(["The batch runs hourly", "The botch was mine"])
    assert memory.ids("batch") == [batch]
    assert memory.ids("bench") == []


@pytest.mark.parametrize(("filler", "word"), [("Nothing much happened here. ", "zeppelin"), ("今天没有事情。", "飞艇")])
def test_a_long_text_shows_the_part_that_matched(memory, filler, word):
    text = f"{filler * 150} {word} {filler * 100}"
    memory.add(text)
    memory.talk("a", text)
    for tier in ("L1", "L2"):
        (line,) = memory.lines(word, tier=tier)
        assert word in line
        assert len(line) < 520


def test_default_output_stays_within_its_budget(memory):
    memory.add_all(f"Gateway {number} " + "has a long story " * 25 for number in range(30))
    assert 1500 < len("\n".join(memory.lines("gateway"))) < render.BUDGET


def test_confidence_tells_a_real_match_from_a_chance_one(memory):
    memory.fill()
    memory.add("Rotate the signing key every spring")
    assert memory.hits("when do we rotate the signing key")[0].confidence > 0.75
    assert memory.hits("key lime pie recipe for twelve guests")[0].confidence < 0.75


@pytest.mark.parametrize(("typed", "text"), [("GitHub", "github"), ("macOS", "MACOS"), ("FeiShu", "飞书")])
def test_a_name_with_inner_capitals_finds_its_other_spellings(memory, typed, text):
    memory.fill()
    ids = memory.add_all([f"Builds run on {typed}", f"Alerts come from {text}"])
    assert set(memory.ids(typed)) == set(ids)


def test_an_excerpt_goes_on_past_its_match(memory):
    memory.add("Some filler. " * 100 + "The hangar " + "is very " * 12 + "blue. " + "More filler. " * 100)
    assert "blue" in memory.lines("hangar")[0]
