import tempfile

import pytest

from tests.tagging.support import examples, trained


@pytest.fixture(scope="session")
def model():
    """The default method, on the whole sample."""
    return trained(examples())


@pytest.fixture
def model_file(model, tmp_path):
    model.save(tmp_path / "news.tagger")
    return tmp_path / "news.tagger"


@pytest.fixture(autouse=True)
def copies(tmp_path_factory, monkeypatch):
    """Lists the shared copies of models, which each test keeps in a directory of its own."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return lambda: list(folder.glob("tdtstream-models-*/*"))
