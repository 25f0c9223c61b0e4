"""Each kind of question: the answers that it takes, and what each of them does. `words/review` has the wording."""

_EDITS = {"outdated": "end", "changed": "change", "forget": "forget"}
_STILL_TRUE = {"yes": "confirm", "no": "end", **_EDITS}
ALWAYS = {"later": "later", "never": "never"}

KINDS = {
    "edit_clash": {"yes": "take_note", "no": "unflag", **_EDITS},
    "two_wordings": {"yes": "take_other", "no": "nothing", **_EDITS},
    "same_project": {"yes": "merge_projects", "no": "nothing"},
    "lost": {"yes": "bring_back", "no": "leave_out", "forget": "forget"},
    "conflict": {"yes": "end_other", "no": "keep_both", **_EDITS, "outdated": "end_first", "changed": "change_both"},
    "same": {"yes": "merge", "no": "keep_both", **_EDITS, "changed": "change_both"},
    "corrected": _STILL_TRUE,
    "contradicted": _STILL_TRUE,
    "reported": _STILL_TRUE,
    "file_conflict": _STILL_TRUE | {"yes": "overrule_file"},
    "files_disagree": {"yes": "leave_files", "no": "nothing"},
    "principle": _STILL_TRUE | {"yes": "unflag"},
    "pin": {"yes": "pin", "no": "nothing", **_EDITS},
    "risky": {"yes": "release", "no": "nothing", **_EDITS},
    "inferred": {"yes": "adopt", "no": "retract", **_EDITS},
    "claimed": {"yes": "adopt", "no": "nothing", **_EDITS},
    "idle_project": {"yes": "nothing", "no": "end_project", "outdated": "end_project"},
    "faded": _STILL_TRUE,
    "keep": {"yes": "save", "no": "nothing", "changed": "save_text"},
    "about_you": {"yes": "save", "no": "nothing", "changed": "save_text"},
}
