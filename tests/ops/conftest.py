import pytest

from tests.ops.support import Site


@pytest.fixture
def site(kafka_servers, deployment, tmp_path):
    return Site(kafka_servers, deployment, tmp_path)
