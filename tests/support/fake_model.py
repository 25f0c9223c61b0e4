"""A model for the `command` backend, whose answer depends on the request alone."""

import json
import re
import sys


def lessons(prompt):
    for number, text in re.findall(r'<turn n="(\d+)" from="person">\n(.*)', prompt):
        for quote in re.findall(r"[^.。]*(?:[Aa]lways|[Nn]ever|一定)[^.。]*", text):
            fields = {"kind": "rule", "origin": "said", "lasting": True, "scope": "project", "keywords": []}
            yield {"evidence": [{"turn": int(number), "quote": quote}], "text": f"{quote}!", "title": "", **fields}


def reply(prompt):
    if "<session>" in prompt:
        return {"summary": {"title": f"Work of {len(prompt)} letters", "asked": "Work."}, "lessons": [*lessons(prompt)]}
    if "Proposals:" in prompt:
        return {"verdicts": []}
    if "Principles that exist:" not in prompt:
        return {"words": ["ready"]}  # the scheduler's probe
    words = {"title": "Rules last", "statement": "Follow a rule once it is stated.", "applies": "Any change"}
    cited = re.findall(r'<lesson id="([\w-]+)"', prompt)
    return {"principles": [{"id": "", "lessons": cited[:6], "category": "testing", **words}]}


print(json.dumps(reply(json.loads(sys.stdin.buffer.read())["prompt"])))
