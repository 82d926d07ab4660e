from django.urls import path, re_path
from django.views.generic import RedirectView, TemplateView
from django.views.i18n import set_language

from casino.website.look import views as look
from casino.website.rooms import actions, coming, entering, page, seasons, television
from casino.website.views import daily, games, header, history, manifest, seating, statement
from tables.live.lanes import DOWNLOADS, ODDS, in_lane

_fairness = TemplateView.as_view(template_name="website/fairness.html")

urlpatterns = [
    path("", games.home, name="home"),
    path("lobby", games.lobby, name="lobby"),
    path("games/", games.rules, name="rules"),
    path("games/<slug:name>", games.rules, name="rules"),
    path("daily", daily.daily, name="daily"),
    path("fairness", _fairness, name="fairness"),
    path("header", header.parts, name="header"),
    path("play", seating.play, name="play"),
    path("tables/<slug:table>/join", seating.join, name="join"),
    path("rooms/new", entering.new_room, name="new_room"),
    path("rooms/<slug:room>", page.room, name="room"),
    path("rooms/<slug:room>/join", entering.join_room, name="join_room"),
    path("rooms/<slug:room>/calendar.ics", coming.calendar, name="room_calendar"),
    path("rooms/<slug:room>/rounds", page.rounds, name="room_rounds"),
    path("rooms/<slug:room>/do/<slug:action>", actions.act, name="room_action"),
    path("screen", television.television, name="television"),
    path("seasons/<str:name>", seasons.season, name="season"),
    path("seasons/<str:name>/players/<int:player>", seasons.tournaments, name="season_tournaments"),
    path("seasons/<str:name>/table.csv", seasons.download, name="season_csv"),
    path("history/rooms", page.rooms, name="past_rooms"),
    path("history", history.history, name="history"),
    path("history/coach", in_lane(ODDS, history.your_play), name="coach_report"),
    path("statement", statement.statement, name="statement"),
    path("statement.csv", in_lane(DOWNLOADS, statement.download), name="statement_csv"),
    path("language", set_language, name="set_language"),
    path("manifest.webmanifest", manifest.manifest, name="manifest"),
    path("site/<slug:digest>/<slug:name>.png", look.image, name="site_image"),
    re_path(
        r"^site/(?P<felt>[0-9a-f]{6})-(?P<accent>[0-9a-f]{6})\.css$",
        look.stylesheet,
        name="site_colours",
    ),
    path("favicon.ico", RedirectView.as_view(url="/static/casino/favicon.svg")),
]
