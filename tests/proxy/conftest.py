import pytest

from tests.support.catalogue import catalogue
from tests.support.serve import proxy_url  # noqa: F401


@pytest.fixture(scope="session")
def index(cluster_url):
    with catalogue(cluster_url) as name:
        yield name
