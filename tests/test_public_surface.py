"""Nothing that a release made public may go. Adding is free.

At a release, add what is new to the pin: pytest tests/test_public_surface.py --pin
"""

import pytest
import yaml

from tests.support import surface
from tests.support.json_surface import hub_json_fields, json_fields
from tests.support.paths import FIXTURES

PIN = FIXTURES / "public_surface.yaml"
PARTS = {
    "commands": surface.commands,
    "memory_query": surface.query_commands,
    "MCP tools": surface.mcp_tools,
    "config.yaml": surface.config_keys,
    "Python API": surface.python_api,
    "JSON": json_fields,
}


def breaks(pinned, present):
    for subject, names in pinned.items():
        if subject.endswith(surface.REQUIRED):
            continue
        if subject not in present:
            yield f"{subject}: gone"
            continue
        yield from (f"{subject}: {name} is gone" for name in names if name not in present[subject])
        before, now = (each.get(subject + surface.REQUIRED, ()) for each in (pinned, present))
        yield from (f"{subject}: {name} is newly required" for name in now if name not in before)


def add_to_pin(part, present):
    """Only after `breaks` has found none, when the present surface holds all of the pinned one."""
    text = PIN.read_text(encoding="utf-8")
    heading = "".join(line for line in text.splitlines(keepends=True) if line.startswith("#"))
    kept = {subject: names for subject, names in present.items() if names or not subject.endswith(surface.REQUIRED)}
    pin = yaml.safe_load(text) | {part: kept}
    PIN.write_text(heading + yaml.safe_dump(pin, default_flow_style=None, sort_keys=False, width=110), encoding="utf-8")


def check(part, present, pytestconfig):
    assert list(breaks(yaml.safe_load(PIN.read_bytes())[part], present)) == []
    if pytestconfig.getoption("--pin"):
        add_to_pin(part, present)


@pytest.mark.parametrize("part", PARTS)
def test_nothing_public_has_gone(part, pytestconfig):
    check(part, PARTS[part](), pytestconfig)


def test_no_field_of_the_hubs_json_has_gone(fleet, pytestconfig):
    check("JSON of the hub", hub_json_fields(fleet), pytestconfig)


def test_each_pinned_command_that_prints_json_has_its_fields_pinned():
    """If this fails after --pin, add a call of the new command to tests/support/json_surface.py, and pin again."""
    pin = yaml.safe_load(PIN.read_bytes())
    printing = [command for command, names in pin["commands"].items() if "--json" in names]
    calls = [*pin["JSON"], *pin["JSON of the hub"]]
    assert [each for each in printing if not any(f"{call} ".startswith(f"{each} ") for call in calls)] == []


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ({"add": ["text", "kind", "tags"], "add, required": [], "new": ["id"], "new, required": ["id"]}, []),
        ({}, ["add: gone"]),
        ({"add": ["text"]}, ["add: kind is gone"]),
        ({"add": ["text", "kind", "why"], "add, required": ["text", "why"]}, ["add: why is newly required"]),
    ],
)
def test_a_loss_or_a_new_demand_is_a_break_and_an_addition_is_not(present, expected):
    assert list(breaks({"add": ["text", "kind"], "add, required": ["text"]}, present)) == expected
