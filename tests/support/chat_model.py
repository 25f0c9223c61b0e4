"""A local server that plays the model of a night, over the OpenAI protocol."""

import json
import re
from http.server import BaseHTTPRequestHandler


def lesson(quote, text=None, **fields):
    shared = {"kind": "rule", "origin": "said", "lasting": True, "scope": "project", "title": "", "keywords": []}
    return {"evidence": [{"turn": 1, "quote": quote}], "text": text or quote, **shared, **fields}


def principle(*lessons, id="", statement="Wait for a state, because fixed delays fail on slow machines."):
    return {
        "id": id,
        "lessons": lessons,
        "title": "Wait for state",
        "statement": statement,
        "applies": "Writing a wait",
        "category": "testing",
    }


class ChatModel(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        server.prompts.append(prompt)
        status, content = server.fault(json.dumps(self.reply_to(prompt)))
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        usage = {"prompt_tokens": 100, "completion_tokens": 10} if len(prompt) < 4000 else {}
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}], "usage": usage}).encode())

    def reply_to(self, prompt):
        if "<report n=" in prompt:
            return self.server.reports(prompt)
        if "<session n=" in prompt:
            corrected = "The port is 9090." if "9090" in prompt else ""
            summary = {"title": "By the model", "asked": "Some work.", "corrected": corrected}
            return {
                "summaries": [summary | {"session": n} for n in re.findall(r'<session n="(\d+)"', prompt)],
                "lessons": [each for trigger, each in self.server.lessons.items() if trigger in prompt],
            }
        if "Lessons that are known:" in prompt:
            return self.server.habits
        if "Proposals:" in prompt:
            pairs = re.findall(r'label="(P\d+)"[^>]* near="([\w-]*)', prompt.partition("Proposals:")[2])
            return {"verdicts": [{"proposal": label, "other": other, **self.server.verdict} for label, other in pairs]}
        return {"principles": self.server.principles}

    def log_message(self, *_):
        pass
