import pytest


@pytest.mark.processes
def test_text_is_utf8_whatever_the_locale(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "память" in cli("add", "Общая память для агентов").stdout


def test_add_takes_every_field(cli):
    entry = cli.json("add", "Freeze deploys", "--kind", "rule", "--project", "shop", "--since", "2026-03-01")
    assert (entry["kind"], entry["project"], entry["date"], entry["origin"]) == ("rule", "shop", "2026-03-01", "said")
    assert "YYYY-MM-DD" in cli("add", "Freeze more", "--since", "01/02/2026", code=1).stderr
    cli("add", "Freeze more", "--tier", "L9", code=2)


def test_a_contradiction_is_saved_with_a_warning(cli):
    cli("add", "The API listens on port 8080")
    result = cli("add", "The API listens on port 9090")
    assert "[L2-2]" in result.stdout
    assert "contradict [L2-1]" in result.stderr


def test_an_expiry_that_has_passed_is_pointed_out(cli):
    assert "expired on 2020-01-01" in cli("add", "The office is closed", "--expires", "2020-01-01").stderr
