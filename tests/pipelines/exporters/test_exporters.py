import yaml
from markdown_it import MarkdownIt

from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.records import evidence, versions
from pipelines.exporters import markdown, skill


def test_the_page_shows_stored_text_as_text(store):
    adding.add_text(
        store, Author(), "Wrap it in `<div>`, not <b>.\n# Title\n![a](http://example.com/a.png)\n```", project="shop"
    )
    adding.add_text(store, Author(), "Ship small.", tier="L3")
    edits.end(store, Author(), adding.add_text(store, Author(), "Over and done.").entry.id)
    page = MarkdownIt().render("\n".join(markdown.page(store)))
    assert [page.count(tag) for tag in ("<h1>", "<h2>", "<li>", "<img", "<b>", "<pre>", "Over")] == [
        1,
        2,
        2,
        0,
        0,
        0,
        0,
    ]
    assert "<code>&lt;div&gt;</code>" in page


def test_a_principle_as_a_skill(cli, store, home):
    lesson = adding.add_text(store, Author(), "Run !`make` first.").entry
    principle = adding.add_text(store, Author(), 'Ship "small": one step at a time.', tier="L3").entry
    versions.revise(store, principle.id, "refine", "person", applies="When a release is due.")
    evidence.rest_on(store, principle.id, [lesson.id])
    cli("export", principle.id, "--format", "skill", "--out", home)
    (file,) = home.glob("*/SKILL.md")
    _, front, body = file.read_text().split("---\n")
    assert yaml.safe_load(front) == {
        "name": file.parent.name,
        "description": 'Ship "small": one step at a time. When a release is due.',
    }
    assert "- Run ! `make` first." in body
    assert "workflow" in cli("export", lesson.id, code=1).stderr
    workflow = adding.add_text(store, Author(), "先备份，再迁移。", kind="workflow").entry
    assert skill.draft(store, workflow.id).name == "memory-l2-2"


def test_out_is_checked_and_a_dry_run_writes_nothing(cli, store, home):
    cli("export", "--out", store.config.db, code=1)
    cli("export", "--out", home, code=1)
    cli("export", "--out", "page.md", "--dry-run")
    assert not (home / "page.md").exists()
