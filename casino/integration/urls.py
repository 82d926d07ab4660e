"""The addresses under /api/v1/operator/. A player is `players/<str:outside_id>`."""

from django.urls import include, path

from casino.integration.api import feed, players, transfers

urlpatterns = [
    path("players/<str:outside_id>", players.PlayerEndpoint.as_view()),
    path("players/<str:outside_id>/sessions", players.SessionsEndpoint.as_view()),
    path("feed", feed.FeedEndpoint.as_view()),
    path("players/<str:outside_id>/transfers", transfers.TransfersEndpoint.as_view()),
    path("transfers/<path:transfer_id>", transfers.TransferEndpoint.as_view()),
    path("closed-players/<int:player>", transfers.ClosedPlayerEndpoint.as_view()),
    path("closed-players/<int:player>/transfers", transfers.ClosedTransfersEndpoint.as_view()),
    path("", include("casino.integration.api.floor.urls")),
]
