import pytest

from tests.support.live import StackedSite
from tests.support.stacks import stack


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """PostgreSQL, Redis, two web processes and two workers."""
    with stack(tmp_path_factory.mktemp("full"), full=True, make_site=StackedSite) as running:
        running.start(web=2, workers=2)
        yield running


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with stack(tmp_path_factory.mktemp("embedded"), full=False, make_site=StackedSite) as running:
        running.start()
        yield running


@pytest.fixture(scope="module", params=["embedded", "full"])
def either(request):
    """Its scope makes pytest run the embedded cases first, so that the dearer stack idles less."""
    return request.getfixturevalue(request.param)
