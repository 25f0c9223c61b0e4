import threading

import pytest

from tests.support.embeddings import Server


@pytest.fixture
def server():
    with Server() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def world(world, server):
    world.configure(embeddings=server.settings)
    return world
