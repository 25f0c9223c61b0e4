"""A server that stands in for a model. It knows a few ideas, each by its words in three languages."""

import json
import math
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IDEAS = (
    "permission authorisation 权限 прав",
    "upload 上传 загруз",
    "invoice bill 发票 счет",
    "round 取整 округл",
    "holiday vacation 假期 отпуск",
    "screenshot 截图 скриншот",
    "garden 花园",
)


def vector(text, extra=0):
    found = [float(any(word in text.lower() for word in idea.split())) for idea in IDEAS]
    # A text with no known idea is like nothing else.
    unknown = [0.0 if any(found) else math.sin(place * sum(text.encode())) for place in range(1, 200 + extra)]
    return found + unknown


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        status, answer = self.server.play(body) or (200, self.answer(body))
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def answer(self, body):
        """Backwards, since only `index` says which text an item is for."""
        if "documents" in body:
            scores = map(self.server.judge, body["documents"])
            return {"results": [{"index": at, "relevance_score": each} for at, each in enumerate(scores)][::-1]}
        vectors = (vector(text, self.server.extra) for text in body["input"])
        return {"data": [{"index": at, "embedding": each} for at, each in enumerate(vectors)][::-1]}

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.seen, self.extra = [], 0
        self.play = lambda body: None  # or a status and an answer
        self.judge = lambda text: 0.5
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {"backend": "endpoint", "base_url": self.url, "name": "ideas"}

    @property
    def sent(self):
        return json.dumps(self.seen, ensure_ascii=False)

    def handle_error(self, *_):
        """A client that gave up is part of the play."""
