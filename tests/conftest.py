"""The real cluster and the real language data, each started once for the whole run."""

import os

# Kernels check their bounds in the tests. Numba reads this when it is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = f"{os.path.dirname(__file__)}/__pycache__/kernels"  # noqa: PTH120

import pytest
from hypothesis import HealthCheck, settings

from bridge.local.opensearch import DEFAULT_VERSION, Node

pytest_plugins = ["tests.support.gateway", "tests.support.serve"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cluster_url():
    """The server at SENSEBRIDGE_TEST_URL, or a new one of kind SENSEBRIDGE_TEST_ENGINE."""
    if url := os.environ.get("SENSEBRIDGE_TEST_URL"):
        yield url
        return
    choice = os.environ.get("SENSEBRIDGE_TEST_ENGINE", f"opensearch:{DEFAULT_VERSION}")
    engine, _, version = choice.partition(":")
    if engine == "opensearch":
        with Node(version, heap="1g", quick_start=True) as node:
            yield node.url
    elif engine == "elasticsearch":
        yield from elasticsearch_container(version)
    else:
        pytest.fail(f"SENSEBRIDGE_TEST_ENGINE={choice}: use opensearch:V or elasticsearch:V")


def elasticsearch_container(version):
    import docker
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import HttpWaitStrategy

    try:
        docker.from_env().ping()
    except docker.errors.DockerException as error:
        pytest.skip(f"Elasticsearch {version} needs a Docker engine, and none answers: {error}")
    container = (
        DockerContainer(f"elasticsearch:{version}")
        .with_exposed_ports(9200)
        .with_env("discovery.type", "single-node")
        .with_env("xpack.security.enabled", "false")
        .with_env("ES_JAVA_OPTS", "-Xms1g -Xmx1g")
        .waiting_for(HttpWaitStrategy(9200, "/_cluster/health?wait_for_status=yellow"))
    )
    with container:
        yield f"http://{container.get_container_host_ip()}:{container.get_exposed_port(9200)}"


@pytest.fixture(scope="session")
def rescorer():
    from bridge import Rescorer

    return Rescorer()
