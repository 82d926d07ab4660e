"""The addresses under /api/v1/operator/. A player is `players/<str:outside_id>`."""

from django.urls import path

import tables.api.urls  # noqa: F401  It registers the `any_case` converter.
from casino.integration.api import feed, players, rooms, transfers
from casino.integration.api.floor import audits, games, protection, reports, rounds
from casino.integration.api.floor import tables as floor
from tables.live.lanes import ODDS, in_lane

urlpatterns = [
    path("players", players.PlayersEndpoint.as_view()),
    path("players/<str:outside_id>", players.PlayerEndpoint.as_view()),
    path("players/<str:outside_id>/sessions", players.SessionsEndpoint.as_view()),
    path("feed", feed.FeedEndpoint.as_view()),
    path("players/<str:outside_id>/transfers", transfers.TransfersEndpoint.as_view()),
    path("transfers/<path:transfer_id>", transfers.TransferEndpoint.as_view()),
    path("closed-players/<int:player>", transfers.ClosedPlayerEndpoint.as_view()),
    path("closed-players/<int:player>/transfers", transfers.ClosedTransfersEndpoint.as_view()),
    path("rooms/<str:name>", rooms.TournamentEndpoint.as_view()),
    path("games", games.GamesEndpoint.as_view()),
    path("games/<any_case:game>", games.GameEndpoint.as_view()),
    path("games/<any_case:game>/rules", games.RulesEndpoint.as_view()),
    path("games/<any_case:game>/retired", games.RetiredEndpoint.as_view()),
    path("odds", in_lane(ODDS, games.OddsEndpoint.as_view())),
    path("tables", floor.TablesEndpoint.as_view()),
    path("tables/<any_case:table>", floor.TableEndpoint.as_view()),
    path("tables/<any_case:table>/game", floor.TableGameEndpoint.as_view()),
    path("tables/<any_case:table>/paused", floor.TablePausedEndpoint.as_view()),
    path("tables/<any_case:table>/closed", floor.TableClosedEndpoint.as_view()),
    path("casino", floor.CasinoEndpoint.as_view()),
    path("casino/paused", floor.CasinoPausedEndpoint.as_view()),
    path("players/<str:outside_id>/protection", protection.ProtectionEndpoint.as_view()),
    path("players/<str:outside_id>/limits", protection.LimitsEndpoint.as_view()),
    path("players/<str:outside_id>/suspended", protection.SuspendedEndpoint.as_view()),
    path("players/<str:outside_id>/break", protection.BreakEndpoint.as_view()),
    path("rounds", rounds.RoundsEndpoint.as_view()),
    path("rounds/<any_case:round>", rounds.RoundEndpoint.as_view()),
    path("rounds/<any_case:round>/void", rounds.VoidEndpoint.as_view()),
    path("report", reports.ReportEndpoint.as_view()),
    path("statement", reports.StatementEndpoint.as_view()),
    path("audits", audits.AuditsEndpoint.as_view()),
    path("audits/start", audits.StartAuditEndpoint.as_view()),
    path("audits/<int:audit>", audits.AuditEndpoint.as_view()),
]
