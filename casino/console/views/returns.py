from django.http import HttpResponse

from casino.console import charts
from casino.console.queries.names import names_of
from casino.console.site import ConsoleRequest, show
from tables.coaching import returns

PLAYERS_SHOWN = 50


def against_theory(request: ConsoleRequest) -> HttpResponse:
    lives = {f"{game}, v{version}": days for (game, version), days in returns.by_game().items()}
    verdicts = {name: days[-1][1] for name, days in lives.items()}
    suspects = returns.suspect_players()[:PLAYERS_SHOWN]
    return show(
        request,
        "returns",
        "Return to player",
        verdicts=verdicts,
        chart=charts.returns_side_by_side(verdicts),
        histories={name: charts.return_by_day(d) for name, d in lives.items() if len(d) > 1},
        suspects=suspects,
        names=names_of([player for player, _ in suspects]),
    )
