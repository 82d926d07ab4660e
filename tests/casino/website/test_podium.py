import re
from typing import get_args

import pytest
from django.test import Client
from django.utils.html import strip_tags

from casino.website.templatetags.rooms import ENDINGS, podium_of
from ledger.models import Player
from tables import models
from tables.rooms import hosting
from tables.rooms.state import Ending
from tests.support.party import Party, keep_time

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]


def ended(stack, bets):
    """A tournament of one round, in which each player wins their bet."""
    party = Party(len(bets), rounds=1).start()
    stack(" ".join(["TS"] * len(bets) + ["9D"] + ["KH"] * len(bets) + ["8C"]))
    party.play_round(dict(zip(party.players, bets, strict=True)))
    keep_time()
    return party


def opened(address, player=None, **headers):
    client = Client(headers=headers)
    if player:
        client.force_login(
            Player.objects.get(pk=player), "django.contrib.auth.backends.ModelBackend"
        )
    return client.get(address)


@pytest.mark.parametrize(
    ("bets", "steps"),
    [
        ([100, 200], {1: 1, 2: 1}),
        ([400, 300, 200, 100], {1: 1, 2: 1, 3: 1}),
        ([300, 300, 200, 100], {1: 2, 3: 1}),
        ([300, 200, 200, 100], {1: 1, 2: 2}),
        ([200] * 6 + [100], {1: 6}),
    ],
)
def test_players_who_tie_share_a_step(stack, bets, steps):
    podium = podium_of(ended(stack, bets).view(), None)
    assert {step.place: len(step.named) + step.others for step in podium.steps} == steps


def test_the_viewer_has_a_colour_even_in_last_place(stack):
    party = ended(stack, [700, 600, 500, 400, 300, 200, 100])
    finishers = podium_of(party.view(), party.players[-1]).finishers
    assert [each.colour for each in finishers] == [1, 2, 3, 4, 5, None, 6]


def test_every_way_to_end_has_its_words():
    assert set(ENDINGS) == set(get_args(Ending))


def test_nobody_wins_a_room_that_was_closed_before_a_round():
    party = Party()
    hosting.close(party.id, party.host)
    page = opened(f"/rooms/{party.id}", party.host).text
    assert "No round was played" in page
    assert "podium-steps" not in page


def test_a_round_that_is_played_out_after_the_closing_counts(stack):
    party = Party(8).start()
    stack("TS TS TS TS 9D KH KH KH KH 8C")
    party.deal(dict.fromkeys(party.players, 100) | {party.players[-1]: 200})
    hosting.close_as_operator(party.id, None, "The evening is over")
    for player in party.players:
        party.play(player, "stand")
    keep_time()
    page = opened(f"/rooms/{party.id}", party.host).text
    assert f"<bdi>Guest {party.players[-1]}</bdi> wins" in page
    assert "Closed by the casino" in page


def test_a_watcher_can_open_the_replay_of_a_biggest_win(stack):
    party = ended(stack, [100, 200])
    Player.objects.filter(pk=party.players[1]).update(username="<i>Zoé</i>")
    page = opened(f"/rooms/{party.id}?watch={party.view()['watch']}", accept_language="fr").text
    assert "<bdi>&lt;i&gt;Zoé&lt;/i&gt;</bdi> l’emporte" in page
    link, text = re.search(r'<a href="(/rounds/[^"]+)">(.*?)</a>', page).groups()
    assert link.startswith(f"/rounds/{models.Round.objects.get().id}?")
    assert strip_tags(text).startswith("+2 ")
    assert opened(link).status_code == 200


def test_only_the_host_calls_a_rematch_and_the_others_follow(stack):
    party = ended(stack, [100, 200])
    address, guest = f"/rooms/{party.id}", party.players[1]
    assert "/do/rematch" in opened(address, party.host).text
    assert "/do/rematch" not in opened(address, guest).text
    rematch = hosting.rematch(party.id, party.host)
    assert f'href="/rooms/{rematch}"' in opened(address, guest).text


def test_the_television_is_for_members_and_the_watching_link():
    party, stranger = Party(), Party().host
    address, view = f"/rooms/{party.id}/screen", party.view()
    assert opened(address, party.players[1]).status_code == 200
    assert opened(f"{address}?watch={view['watch']}").status_code == 200
    assert opened(address).status_code == 404
    assert opened(f"{address}?watch={view['invite']}", stranger).status_code == 404
