import pytest


@pytest.mark.processes
def test_the_demo_fills_every_tier_and_reads_no_real_history(world, cli, tmp_path, monkeypatch):
    world.claude("s", ("user", "Always keep the zeppelin tethered."))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / ".claude"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert "\n[L2-" in cli("demo").stdout
    (db,) = tmp_path.glob("memory-tiered-demo-*/memory/memory.db")
    held = cli.json("list", "--db", db)
    assert {entry["tier"] for entry in held} == {"L1", "L2", "L3"}
    assert {entry["title"] for entry in held if entry["tier"] == "L3"} >= {"Playwright tests", "飞书文档"}
    lessons = " ".join(entry["text"] for entry in held if entry["tier"] == "L2")
    assert "python3" in lessons
    # What the demo says that only a model would learn.
    assert [word for word in ("CREATE INDEX", "每秒", "changelog") if word in lessons] == []
    assert b"zeppelin" not in db.read_bytes()
    assert not (world.folder / "memory.db").exists()
