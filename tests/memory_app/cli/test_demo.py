import pytest


@pytest.mark.processes
def test_the_demo_fills_every_tier_and_reads_no_real_history(world, cli, tmp_path, monkeypatch):
    world.claude("s", ("user", "Always keep the zeppelin tethered."))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / ".claude"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert "\n[L2-" in cli("demo").stdout
    (db,) = tmp_path.glob("memory-tiered-demo-*/memory/memory.db")
    assert {entry["tier"] for entry in cli.json("list", "--db", db)} == {"L1", "L2", "L3"}
    assert b"zeppelin" not in db.read_bytes()
    assert not (world.folder / "memory.db").exists()
