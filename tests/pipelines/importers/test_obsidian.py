"""What a note written in Obsidian says."""

import pytest

from pipelines.importers import notes, obsidian

SCRIPT = "```bash\nif [[ -f x ]]; then\n  printf '%% and %%'\n# no heading\n> [!note] no callout\n-\nfi\n```"


@pytest.fixture
def said(write):
    return lambda text, name="Note": [each.text for each in obsidian.statements(notes.read(write(f"{name}.md", text)))]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Ask [[People/Ann Lee|Ann]] of [[Dev/Redis#Eviction]]. ^a1b2c3", ["Ask Ann of Redis > Eviction."]),
        ("详见[[封面设计|封面笔记]]。![[图.png]]", ["详见封面笔记。"]),
        ("## Нельзя\n- трогать [[Nginx]] %%спросить Петю%%", ["Нельзя: трогать Nginx"]),
        ("#\xa0Never\n- rebase", ["Never: rebase"]),
        ("#\u3000不要\n- 强推", ["不要: 强推"]),
        ("Kept.\n%%\nA private\n\nremark.\n%%", ["Kept."]),
        ("Half is 50%% and all is 100%% there.", ["Half is 50%% and all is 100%% there."]),
        (f"## Check\n{SCRIPT}", [f"Check:\n{SCRIPT}"]),
        ("Test it with `[[x]]` in Bash.", ["Test it with `[[x]]` in Bash."]),
        ("Helm fills in {{ .Values.tag }} here.", ["Helm fills in {{ .Values.tag }} here."]),
        ("> [!danger]- Never on production\n> VACUUM FULL", ["Danger: Never on production:\n  VACUUM FULL"]),
        (
            "> [!tip] Use a pooler.\n\n- Keep the pool small at first",
            ["Tip: Use a pooler.", "Keep the pool small at first"],
        ),
        (
            "Нельзя:\n- выкатывать в пятницу вечером\n\n> [!info]\n> Ключ у Оли.",
            ["Нельзя: выкатывать в пятницу вечером", "Info:\n  Ключ у Оли."],
        ),
        ("Never:\n- rebase\n> [!note] See Ann\n- squash", ["Never: rebase\nNote: See Ann", "Never: squash"]),
        ("## Related\n- [[Redis]]\n- [[MySQL]]\n\n```dataview\nLIST FROM #db\n```", []),
        (
            "<< [[2025-02-28]] | [[2025-03-02]] >>\n#daily\nmood::\n## Tasks\n- [ ]\n-\n## Log\n<% tp.file.cursor() %>",
            [],
        ),
        ("## Tasks\n- [ ] Renew the domain\n- [x] Pay", ["Tasks: [ ] Renew the domain", "Tasks: [x] Pay"]),
        ("---\nexcalidraw-plugin: parsed\n---\nSwitch to the drawing.", []),
        ("---\ndate: {{date}}\ntier: gold\npinned: maybe\ntitle: {{title}}\n---\nStill read.", ["Still read."]),
    ],
)
def test_markup(said, note, expected):
    assert said(note) == expected


def test_a_name_that_forbids_stays_with_its_items(said):
    assert said("- force-push", "Never do") == ["Never do: force-push"]


@pytest.mark.parametrize("value", ["shop", '"[[Projects/shop|The shop]]"', "[[shop]]", "\n  - shop"])
def test_the_project_may_be_a_link(write, value):
    assert obsidian.project_named(notes.read(write("a.md", f"---\nproject: {value}\n---\nText."))) == "shop"
