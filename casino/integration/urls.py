"""The addresses under /api/v1/operator/. A player is `players/<str:outside_id>`."""

from django.urls import URLPattern, path

from casino.integration.api import feed

urlpatterns: list[URLPattern] = [
    path("feed", feed.FeedEndpoint.as_view()),
]
