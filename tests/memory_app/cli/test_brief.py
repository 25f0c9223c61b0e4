def test_brief_prints_todays_work_before_any_night_has_seen_it(cli, store):
    store.config.inbox.mkdir()
    line = f'{{"session": "a", "role": "user", "text": "Rename the billing module", "time": "{store.now()}"}}'
    (store.config.inbox / "today.jsonl").write_text(line + "\n")
    printed = cli("brief").stdout
    assert "Rename the billing module" in printed
    assert "[[" not in printed
    assert len(cli.json("brief", "--week")["sessions"]) == 1
    assert store.conn.execute("SELECT count(*) FROM entries").fetchone()[0] == 0
    assert cli("brief", "2020-01-01").stdout == "Nothing is recorded for 2020-01-01.\n"
    assert "YYYY-MM-DD" in cli("brief", "1/2/2026", code=1).stderr
    assert "out of range" in cli("brief", "9999-12-31", code=1).stderr
