import pytest

from casino.management import installation
from casino.proof.database.projections import PROJECTIONS
from ledger.models import Event
from tables import models
from tables.blackjack.rules import Rules
from tables.writing import operating
from tests.casino.proof.owner import Owner

EUROPEAN = Rules(peek="none", double_on="9-11")


@pytest.fixture
def empty_site(db):
    Owner()
    for model in (Event, *(projection.model for projection in PROJECTIONS)):
        model.objects.all().delete()


@pytest.fixture
def older_site(empty_site, monkeypatch):
    fewer = {
        name: rules for name, rules in installation.SHIPPED_GAMES.items() if name != "europeen"
    }
    with monkeypatch.context() as older:
        older.setattr(installation, "SHIPPED_GAMES", fewer)
        installation.install_defaults()


def test_an_interrupted_installation_is_completed(empty_site, monkeypatch):
    open_table = operating.open_table

    def fail_on_europeen(name, *rest):
        if name == "europeen":
            raise OSError("The disk is full.")
        return open_table(name, *rest)

    with monkeypatch.context() as full:
        full.setattr(operating, "open_table", fail_on_europeen)
        with pytest.raises(OSError, match="full"):
            installation.install_defaults()
    assert not installation._is_ready()
    installation.install_defaults()
    assert models.Table.objects.get(id="europeen").current.game.rules == EUROPEAN


def test_an_upgraded_site_is_ready_and_gains_no_game(older_site):
    assert installation._is_ready()
    installation.install_defaults()
    assert models.Game.objects.count() == models.Table.objects.count() == 5


def test_an_operators_own_game_of_that_name_is_left_alone(older_site):
    operating.save_game("europeen", Rules(decks=1), None, "Ours")
    before = Event.objects.count()
    installation.install_defaults()
    assert Event.objects.count() == before
