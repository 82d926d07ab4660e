from django.urls import path
from django.views.generic import TemplateView
from django.views.i18n import set_language

from casino.accounts.views import seating

home = TemplateView.as_view(template_name="accounts/home.html")

urlpatterns = [
    path("", home, name="home"),
    path("play", seating.play, name="play"),
    path("tables/<slug:table>/join", home, name="join"),
    path("lobby", home, name="lobby"),
    path("games/<slug:name>", home, name="rules"),
    path("fairness", home, name="fairness"),
    path("history", home, name="history"),
    path("statement", home, name="statement"),
    path("account", home, name="account"),
    path("account/limits", home, name="limits"),
    path("login", home, name="login"),
    path("logout", home, name="logout"),
    path("signup", home, name="signup"),
    path("language", set_language, name="set_language"),
]
