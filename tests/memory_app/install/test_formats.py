import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_app.install.formats import Document
from memory_tiered.errors import RefusedError

KEYS, VALUE = ("servers", "ours"), {"command": "/home/o'neil/记忆 x", "args": ["mcp"]}

REVERSIBLE = [
    ("a.json", '{\n  "a": 1\n}\n'),
    ("a.json", '{\n\t"servers": {\n\t\t"theirs": {"url": "http://x//y"} // mine\n\t}\n}'),
    ("a.json", '// top\n{\n    "a": [1, 2,], /* "servers": { */\n    "servers": {\n        "b": 1,\n    },\n}\n'),
    ("a.json", '{"a":"\\"}, //","servers":{"b":[]}}'),
    ("a.json", '{\n  "servers": {},\n  "z": 1.50\n}'),
    ("a.yaml", "# top\nmodel: no  # stays\n"),
    ("a.yaml", "servers:\n    theirs:\n        args:\n        - a\n\n# about z\nz: 1\n"),
    ("a.yaml", "servers:\n  theirs: |\n    text\nz: &x 1\ny: *x\n"),
    ("a.yaml", "servers: {theirs: 1}\n"),
    ("a.yaml", "servers: {}  # none yet\nz: 1\n"),
]
OTHERS = [
    ("a.json", ""),
    ("a.json", "{ // nothing\n}"),
    ("a.json", '{"servers": null}'),
    ("a.yaml", "# only a comment"),
    ("a.yaml", "servers:\n# later\nz: 1"),
    ("a.toml", "a = 1 # one\n\n[servers.theirs]\nb = 2\n\n# about z\n[z]\nc = 3"),
    ("a.toml", "servers = { theirs = { b = 2 } }\n"),
    ("a.toml", "servers.theirs.b = 2\n"),
]


@pytest.mark.parametrize(("name", "text"), REVERSIBLE)
def test_dropping_what_was_put_gives_the_same_text(name, text):
    document = Document(Path(name), text)
    document.put(KEYS, VALUE)
    assert Document(Path(name), document.text).get(*KEYS) == VALUE
    document.drop(KEYS, Document(Path(name), text))
    assert document.text == text


@pytest.mark.parametrize(("name", "text"), OTHERS)
def test_comments_and_other_values_stay(name, text):
    document, before = Document(Path(name), text), Document(Path(name), text)
    document.put(KEYS, VALUE)
    document.put((*KEYS, "command"), "moved")
    assert Document(Path(name), document.text).get(*KEYS) == VALUE | {"command": "moved"}
    document.drop(KEYS, before)
    assert document.get(*KEYS) is None
    assert [document.get(*keys) for keys in (["z"], ["servers", "theirs"])] == [
        before.get("z"),
        before.get("servers", "theirs"),
    ]
    assert (document.text.count("#"), document.text.count("//")) == (text.count("#"), text.count("//"))


def test_the_comment_on_a_later_toml_table_stays():
    document = Document(Path("a.toml"), '[servers.ours]\ncommand = "x"\n\n# about z\n[z]\nc = 3\n')
    document.drop(KEYS, Document(Path("a.toml"), ""))
    assert document.text.strip() == "# about z\n[z]\nc = 3"


def test_an_edit_that_would_change_something_else_is_refused():
    with pytest.raises(RefusedError, match="cannot be edited safely"):
        Document(Path("a.yaml"), "base: &b\n  theirs: 1\nservers: *b\nother: *b\nmore:\n  <<: *b\n").put(KEYS, VALUE)


values = st.recursive(
    st.integers() | st.booleans() | st.text('a"\\/*,]}\n记', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"/{', max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(values, min_size=2, max_size=4), st.sampled_from([None, 1, 4, "\t"]), st.integers(0, 3))
def test_any_item_of_a_json_list_can_be_dropped(items, indent, place):
    place %= len(items)
    document = Document(Path("a.json"), json.dumps({"list": items}, indent=indent))
    document.put(("list", len(items)), VALUE)
    document.drop(("list", place), document)
    assert json.loads(document.text) == {"list": [*items[:place], *items[place + 1 :], VALUE]}
