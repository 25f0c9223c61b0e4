import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.support.chat_model import ChatModel


@pytest.fixture
def model(world):
    server = ThreadingHTTPServer(("127.0.0.1", 0), ChatModel)
    server.prompts, server.lessons, server.principles = [], {}, []
    server.habits = {"lessons": []}
    server.reports = lambda prompt: {"reports": []}
    server.verdict, server.fault = {"relation": "new"}, lambda reply: (200, reply)
    server.released = threading.Event()
    server.handle_error = lambda *_: None  # a client that timed out has hung up
    settings = {"backend": "openai", "name": "m", "base_url": f"http://127.0.0.1:{server.server_port}/v1"}
    server.use = lambda **more: world.configure(model=settings | more)
    server.use()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
