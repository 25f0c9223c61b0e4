"""A model for the `command` backend, whose answer depends on the request alone."""

import json
import re
import sys


def lessons(prompt):
    for number, text in re.findall(r'<turn n="(\d+)" from="person"[^>]*>\n(.*)', prompt):
        for quote in re.findall(r"[^.。]*(?:[Aa]lways|[Nn]ever|一定)[^.。]*", text):
            fields = {"kind": "rule", "origin": "said", "lasting": True, "scope": "project", "keywords": []}
            yield {"evidence": [{"turn": int(number), "quote": quote}], "text": f"{quote}!", "title": "", **fields}


def reports(prompt):
    for number, text in re.findall(r'(?s)<report n="(\d+)"(.*?)</report>', prompt):
        told = re.findall(r'<session n="(\d+)".*\nTitle: (.*)', text)
        yield {"report": number, "lines": [{"session": n, "part": "done", "text": f"{title}."} for n, title in told]}


def reply(prompt):
    if "<report n=" in prompt:
        return {"reports": [*reports(prompt)]}
    if sessions := re.findall(r'(?s)<session n="(\d+)"(.*?)</session>', prompt):
        summaries = [
            {"session": n, "title": f"Work of {text.count('<turn')} turns", "asked": "Work."} for n, text in sessions
        ]
        return {"summaries": summaries, "lessons": [*lessons(prompt)]}
    if "Lessons that are known:" in prompt:
        return {"lessons": []}
    if "Proposals:" in prompt:
        return {"verdicts": []}
    if "Principles that exist:" not in prompt:
        return {"words": ["ready"]}  # the scheduler's probe
    words = {"title": "Rules last", "statement": "Follow a rule once it is stated.", "applies": "Any change"}
    cited = re.findall(r'<lesson id="([\w-]+)"', prompt)
    return {"principles": [{"id": "", "lessons": cited[:6], "category": "testing", **words}]}


if __name__ == "__main__":
    print(json.dumps(reply(json.loads(sys.stdin.buffer.read())["prompt"])))
