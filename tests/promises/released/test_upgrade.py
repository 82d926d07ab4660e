"""A whole site that release 0.1.0 stored upgrades as the manual says, plays on and audits clean."""

import pytest

from tests.promises.released import checks, sites
from tests.promises.released.sites import Browser, finish_round
from tests.support.live import Client, StackedSite

pytestmark = pytest.mark.postgresql_too


@pytest.fixture(scope="module")
def upgraded(request, tmp_path_factory):
    server = request.config.postgresql
    settings = {"DATABASE_URL": server.new_database()} if server else {}
    site = StackedSite(tmp_path_factory.mktemp("released"), **settings)
    facts = sites.install(site)
    if server:
        site.run("migrate")
    try:
        site.serve()
        yield site, facts
    finally:
        site.stop()


@pytest.mark.parametrize("check", checks.CHECKS)
def test_after_the_upgrade(upgraded, check):
    check(*upgraded)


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


def test_the_books_hold(upgraded, request):
    site, _ = upgraded
    checks.the_books_hold(site, "postgresql" if request.config.postgresql else "sqlite")
    assert "Traceback" not in site.log
