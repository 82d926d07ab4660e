from django.urls import path, re_path, register_converter
from django.urls.converters import SlugConverter
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tables.api import coach, me, rooms, seasons, tables
from tables.api.errors import NOTHING_HERE, refused


@extend_schema(exclude=True)
class UnknownEndpoint(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    def http_method_not_allowed(self, request: Request, *args: object) -> Response:  # type: ignore[override]
        return refused(NOTHING_HERE)


class AnyCase(SlugConverter):
    """Ids are stored in lower case, so an address may spell one in any case."""

    def to_python(self, value: str) -> str:
        return value.lower()


register_converter(AnyCase, "any_case")

urlpatterns = [
    path("tables/<any_case:table>/commands", tables.CommandsEndpoint.as_view()),
    path("tables/<any_case:table>/hint", coach.HintEndpoint.as_view()),
    path("tables/<any_case:table>", tables.TableEndpoint.as_view()),
    path("tables", tables.TablesEndpoint.as_view()),
    path("games", tables.GamesEndpoint.as_view()),
    path("me", me.MeEndpoint.as_view()),
    path("me/limits", me.LimitsEndpoint.as_view()),
    path("me/standing", me.StandingEndpoint.as_view()),
    path("me/top-up", me.TopUpEndpoint.as_view()),
    path("rounds", tables.RoundsEndpoint.as_view()),
    path("rounds/<any_case:round>", tables.RoundEndpoint.as_view(), name="round-record"),
    path("rounds/<any_case:round>/review", coach.ReviewEndpoint.as_view()),
    *rooms.routes(),
    path("seasons/<str:name>", seasons.SeasonEndpoint.as_view()),
    re_path("", UnknownEndpoint.as_view()),
]
