import pytest

from tests.support.catalogue import catalogue


@pytest.fixture(scope="session")
def index(cluster_url):
    with catalogue(cluster_url) as name:
        yield name
