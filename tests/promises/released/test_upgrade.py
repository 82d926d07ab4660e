"""A whole site that each release stored upgrades as the manual says, plays on and audits clean."""

from contextlib import ExitStack
from functools import cache

import pytest

from tests.promises.released import checks, sites
from tests.promises.released.plan import RELEASES_AND_CHECKS
from tests.promises.released.releases import RELEASES, name_of
from tests.promises.released.visiting import Browser, finish_round
from tests.support.live import Client, StackedSite

pytestmark = pytest.mark.postgresql_too


@pytest.fixture(scope="module")
def upgrade(request, tmp_path_factory):
    """Gives a release's running site, which all the tests of this file share."""
    server = request.config.postgresql

    @cache
    def site_of(release):
        settings = {"DATABASE_URL": server.new_database()} if server else {}
        site = StackedSite(tmp_path_factory.mktemp("released"), **settings)
        sites.install(site, release)
        if server:
            site.run("migrate")
        return running.enter_context(sites.serving(site, restored=False))

    with ExitStack() as running:
        yield site_of


@pytest.fixture(params=RELEASES, ids=name_of)
def upgraded(request, upgrade):
    site = upgrade(request.param)
    return site, site.facts


@pytest.mark.parametrize(("release", "check"), RELEASES_AND_CHECKS, ids=name_of)
def test_after_the_upgrade(upgrade, release, check):
    site = upgrade(release)
    check(site, site.facts)


def plays_on(before, *players):
    views = [player.look(before["table"]) for player in players]
    for field in ("round", "phase", "commitment", "dealer", "spots", "turn"):
        assert views[0][field] == before[field]
    finish_round(*players)
    record = players[0].get(f"rounds/{before['table']}-{before['round']}")
    assert (record["status"], record["proof"]["commitment"]) == ("settled", before["commitment"])
    assert not any(event.get("automatic") for event in record["events"])
    assert [player.get("me")["held"] for player in players] == [0] * len(players)


def test_a_guest_comes_back_to_their_chips_and_finishes_their_round(upgraded):
    site, facts = upgraded
    guest = Browser(site, facts["guest"]["cookies"])
    guest.open("/")
    assert checks.is_as_it_was(guest, facts["guest"])
    plays_on(facts["open_rounds"]["guest"], guest)


def test_old_rounds_are_graded_by_the_chart_and_their_stored_counts_still_read(upgraded):
    site, facts = upgraded
    guest, decisions = Browser(site, facts["guest"]["cookies"]), []
    for played in guest.get("rounds")["results"]:
        review = guest.get(f"rounds/{played['id']}/review")["decisions"]
        remarks = guest.open(f"/rounds/{played['id']}/coach").json()
        assert [each["step"] for each in remarks] == [each["step"] for each in review]
        decisions += review
    assert decisions
    assert all(each["mistake"] == (each["move"] != each["chart"]) for each in decisions)


def test_the_round_at_a_shared_table_goes_on(upgraded):
    site, facts = upgraded
    friends = [Client(site.port, token) for token in facts["friends"]]
    plays_on(facts["open_rounds"]["friends"], *friends)


def test_the_books_hold(upgraded):
    site, _ = upgraded
    checks.the_books_hold(site)
    assert "Traceback" not in site.log
