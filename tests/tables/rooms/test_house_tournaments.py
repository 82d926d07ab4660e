"""The house's tournaments: their waiting, their start, what hinders it, and their weeks."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from ledger import clock, store
from tables import models
from tables.blackjack.rules import Rules
from tables.rooms import hosting, house, refusals
from tables.rooms.views import room_view
from tables.writing import heartbeat, operating
from tests.support.party import HouseParty, keep_time, refusal_of

DAY = 24 * 3600


def event_types(room):
    return [entry.type for entry in store.read(f"room:{room}")]


@pytest.fixture
def site_is_up(wait):
    """`site_is_up(60)` moves the clock on, on a site that then takes bets."""

    def move(seconds):
        wait(seconds)
        heartbeat.beat()
        keep_time()

    return move


def test_it_waits_for_weeks_though_everyone_leaves_and_then_starts_once(site_is_up):
    party = HouseParty(1, seconds=21 * DAY)
    hosting.leave(party.id, party.players.pop())
    site_is_up(20 * DAY)
    players = [party.admit(), party.admit()]
    assert (party.view()["status"], party.view()["title"]) == ("waiting", "Friday night")
    site_is_up(DAY)
    hosting.advance(party.id)
    view = party.view()
    assert (view["status"], view["host"], view["watch"]) == ("playing", 0, None)
    assert view["starts_at"] <= view["started_at"]
    assert [each["player"] for each in view["standings"]] == players
    assert event_types(party.id).count("room_started") == 1
    assert "host_changed" not in event_types(party.id)


def test_no_member_has_the_hosts_controls_and_staff_have_them_in_no_other_room():
    party = HouseParty()
    for action in (hosting.start, hosting.renew, hosting.close):
        assert refusal_of(action, party.id, party.players[0]) is refusals.NOT_HOST
    private = hosting.create(party.players[0], "classic", 10_000, 3)
    assert refusal_of(house.order, private, "renew", None, "x") is refusals.NOT_HOST


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("size", "change", "late", "ending"),
    [
        (0, lambda: None, 0, "too_few"),
        (1, lambda: None, 0, "too_few"),
        (2, lambda: None, 900, "missed"),
        (2, lambda: operating.set_casino_paused(True, None, "x"), 900, "casino_paused"),
        (2, lambda: operating.set_game_retired("own", True, None, "x"), 0, "retired"),
        (2, lambda: operating.save_game("own", Rules(decks=1), None, "x"), 0, "rules_changed"),
    ],
)
def test_one_that_is_not_played_says_why_and_next_week_still_comes(
    site_is_up, size, change, late, ending
):
    operating.save_game("own", Rules(), None, "New")
    party = HouseParty(size, game="own", name="friday", weekly=True)
    change()
    site_is_up(60 + late)
    view = room_view(party.id, None)
    assert (view["status"], view["ending"], view["tables"]) == ("ended", ending, [])
    assert room_view(house.named("friday"), None)["previous"] == party.id


def test_a_short_pause_or_outage_only_delays_the_start(site_is_up, wait):
    party = HouseParty()
    operating.set_casino_paused(True, None, "x")
    site_is_up(120)
    assert party.view()["status"] == "waiting"
    operating.set_casino_paused(False, None, "x")
    wait(120, sweep=False)
    models.Heartbeat.objects.update(beat_at=clock.now() - clock.MINUTE)
    keep_time()
    assert party.view()["status"] == "waiting"
    site_is_up(1)
    assert party.view()["status"] == "playing"


def test_a_restored_site_does_not_play_a_tournament_that_it_may_have_played(site_is_up, wait):
    due, later = HouseParty(), HouseParty(seconds=120)
    wait(61, sweep=False)
    operating.record_restore("A backup")
    site_is_up(60)
    assert (due.view()["ending"], later.view()["status"]) == ("restored", "playing")


@pytest.mark.parametrize(
    "weeks",
    [
        ["03-22 20:00+01:00", "03-29 20:00+02:00", "04-05 20:00+02:00"],
        ["10-18 20:00+02:00", "10-25 20:00+01:00"],
        ["03-22 02:30+01:00", "03-29 03:30+02:00", "04-05 02:30+02:00"],
    ],
)
def test_a_weekly_one_keeps_its_local_hour(settings, wait, weeks):
    settings.TIME_ZONE = "Europe/Paris"
    moments = [clock.from_datetime(datetime.fromisoformat(f"2099-{each}")) for each in weeks]
    assert clock.to_datetime(moments[0]).astimezone(ZoneInfo("Europe/Paris")).weekday() == 6
    wait((moments[0] - clock.now()) / clock.SECOND - 60, sweep=False)
    house.make("Sunday", "classic", 10_000, 3, moments[0], name="sunday", weekly=True)
    for _ in weeks[1:]:
        hosting.close_as_operator(house.named("sunday"), None, "Not this week")
    assert [room.starts_at for room in models.Room.objects.weeks_of("sunday")] == moments


def test_weeks_that_passed_during_an_outage_get_no_room_and_staff_can_stop_the_rest(site_is_up):
    HouseParty(name="friday", weekly=True, season=" Winter  league")
    site_is_up(22 * DAY)
    first, second = models.Room.objects.weeks_of("friday")
    assert round((second.starts_at - first.starts_at) / clock.DAY) == 28
    assert second.season.name == "Winter league"
    house.order(second.id, "stop_repeating", None, "Summer")
    site_is_up(7 * DAY)
    assert [room.status for room in models.Room.objects.all()] == ["ended", "ended"]


def test_a_weekly_invitation_leads_to_the_coming_week_until_it_is_renewed(client):
    party = HouseParty(0, name="friday", weekly=True)
    link = f"/rooms/{party.id}/join?invite={party.invite()}"
    hosting.close_as_operator(party.id, None, "Not this week")
    assert "Friday night" in client.get(link).text
    coming = house.named("friday")
    assert client.post(link, {"username": "ann"}).url == f"/rooms/{coming}"
    for page in (f"/rooms/{coming}", f"/rooms/{coming}/rounds", "/lobby"):
        assert "Friday night" in client.get(page).text
    house.order(coming, "renew", None, "It leaked")
    client.cookies.clear()
    assert client.get(link).status_code == 404
