import pytest

from tests.support.world import World


@pytest.fixture
def world(home):
    return World(home)
