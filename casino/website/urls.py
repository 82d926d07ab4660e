from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView
from django.views.i18n import set_language

from casino.website.views import coach, games, history, seating, statement
from tables.live.lanes import DOWNLOADS, ODDS, in_lane

_fairness = TemplateView.as_view(template_name="website/fairness.html")

urlpatterns = [
    path("", games.home, name="home"),
    path("lobby", games.lobby, name="lobby"),
    path("games/", games.rules, name="rules"),
    path("games/<slug:name>", games.rules, name="rules"),
    path("fairness", _fairness, name="fairness"),
    path("play", seating.play, name="play"),
    path("tables/<slug:table>/join", seating.join, name="join"),
    path("", include("casino.website.rooms.urls")),
    path("history", history.history, name="history"),
    path("history/coach", in_lane(ODDS, coach.your_play), name="coach_report"),
    path("statement", statement.statement, name="statement"),
    path("statement.csv", in_lane(DOWNLOADS, statement.download), name="statement_csv"),
    path("language", set_language, name="set_language"),
    path("favicon.ico", RedirectView.as_view(url=static("casino/favicon.svg"))),
]
