import re

import msgspec
import pytest
from django.core.management import call_command

from casino.management.installation import SHIPPED_GAMES
from ledger.models import Player
from tables import models
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import Rules
from tables.coaching import returns, stored_odds, tasks
from tables.coaching.report import report
from tables.writing import operating
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db


def pieces(line):
    """Splits JSON at its fractions, whose last digits may depend on the version of Python."""
    parts = re.split(rb"(-?\d+\.\d+(?:e-?\d+)?)", line)
    return parts[::2], [float(part) for part in parts[1::2]]


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_the_shipped_odds_are_the_calculated_ones(tmp_path):
    rule_sets = dict.fromkeys(map(stored_odds._without_irrelevant_keys, SHIPPED_GAMES.values()))
    right = tmp_path / stored_odds.SHIPPED_FILE.name
    right.write_bytes(msgspec.json.Encoder().encode_lines((r, odds_for(r)) for r in rule_sets))
    words, numbers = pieces(right.read_bytes())
    shipped = pieces(stored_odds.SHIPPED_FILE.read_bytes())
    is_same = shipped == (words, pytest.approx(numbers, abs=2e-5))
    assert is_same, f"If the change is meant, copy {right} to {stored_odds.SHIPPED_FILE}."


def test_a_new_site_has_no_odds_to_work_out(no_calculator):
    tasks.keep_odds()
    assert set(stored_odds.kept_odds(SHIPPED_GAMES.values())) == set(SHIPPED_GAMES.values())


@pytest.mark.slow
def test_celery_keeps_a_games_odds_and_limits_and_clocks_do_not_change_them(odds):
    rules = Rules(max_hands=4)
    assert stored_odds.kept_odds([rules]) == {}
    operating.save_game("classic", Rules(max_hands=4, min_bet=500, turn_seconds=5), None, "test")
    tasks.keep_odds()
    edge = stored_odds.kept_odds([rules])[rules].house_edge_percent
    assert edge == pytest.approx(0.406, abs=0.001)


def test_the_edge_on_small_bets_is_not_lost_to_rounding(stack):
    gambler = Gambler()
    stack("AS 9H KD 8C")
    for _ in range(5):
        gambler.play_round(100)
    assert report(gambler.id).house_edge == 2


def test_stored_odds_are_not_shared_with_a_game_under_other_house_rules():
    others = [Rules(peek="none"), Rules(resplit_aces=True)]
    assert list(stored_odds.kept_odds([Rules(), *others])) == [Rules()]


def test_a_player_who_cannot_lose_raises_both_alarms_once(stack):
    honest, cheat = Gambler(), Gambler()
    stack("TS TH TD TC")
    honest.play_round()
    tasks.watch_returns()
    assert not models.Incident.objects.exists()
    stack("AS 9H KD 8C")
    for _ in range(45):
        cheat.play_round()
    tasks.watch_returns()
    tasks.watch_returns()
    assert sorted(models.Incident.objects.values_list("kind", "subject")) == [
        ("improbable_player", f"player {cheat.id}"),
        ("return_alarm", "classic version 1"),
    ]


def test_hands_that_share_a_dealer_count_as_one_round(stack):
    stack("AS AH 9C KS KH 8D")
    pair = [Gambler("classic"), Gambler("classic")]
    for spot, gambler in enumerate(pair, 1):
        gambler.bet(1000, first_spot=spot)
    for gambler in pair:
        gambler.play("deal")
    verdict = returns.by_game()["classic", 1][-1][1]
    assert (verdict.rounds, verdict.bet, verdict.actual_percent) == (1, 2000, 250)
    assert sorted(models.Total.objects.values_list("table_net_squares", flat=True)) == [0, 900]


def test_bots_play_the_rounds_asked_for_and_mostly_play_them_well():
    call_command("populate", "--rounds=100", "--players=1")
    assert models.Round.objects.count() == 100
    assert report(Player.objects.get(is_bot=True).pk).score.percent > 70
