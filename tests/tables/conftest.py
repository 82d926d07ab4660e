import pytest

from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import Rules


@pytest.fixture
def classic():
    return odds_for(Rules())
