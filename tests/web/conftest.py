import pytest

from tdtstream.cli.commands.demo.body import train_on_sample
from tdtstream.settings import Settings
from tests.web.support import Script, Site


@pytest.fixture
def make_site():
    sites = []

    def make(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def script():
    return Script()


@pytest.fixture(scope="session")
def sample_tagger(tmp_path_factory):
    path = tmp_path_factory.mktemp("tagger") / "sample.tagger"
    train_on_sample(Settings(), path)
    return path
