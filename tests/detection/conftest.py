import pytest

from tests.detection.support import Desk


@pytest.fixture
def desk():
    return Desk()
