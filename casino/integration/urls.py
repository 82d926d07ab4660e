"""The addresses under /api/v1/operator/. A player is `players/<str:outside_id>`."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
