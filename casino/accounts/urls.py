from django.templatetags.static import static
from django.urls import path
from django.views.generic import RedirectView, TemplateView
from django.views.i18n import set_language

from casino.accounts.views import (
    account,
    games,
    history,
    limits,
    passwords,
    seating,
    signing,
    statement,
)
from tables.live.lanes import DOWNLOADS, MAIL, ODDS, PASSWORDS, in_lane, posts_in_lane

_fairness = TemplateView.as_view(template_name="accounts/fairness.html")
_reset_sent = TemplateView.as_view(template_name="registration/password_reset_sent.html")

urlpatterns = [
    path("", games.home, name="home"),
    path("lobby", games.lobby, name="lobby"),
    path("games/<slug:name>", games.rules, name="rules"),
    path("fairness", _fairness, name="fairness"),
    path("play", seating.play, name="play"),
    path("tables/<slug:table>/join", seating.join, name="join"),
    path("history", history.history, name="history"),
    path("history/coach", in_lane(ODDS, history.coach), name="coach_report"),
    path("statement", statement.statement, name="statement"),
    path("statement.csv", in_lane(DOWNLOADS, statement.download), name="statement_csv"),
    path("signup", posts_in_lane(PASSWORDS, signing.sign_up), name="signup"),
    path("login", posts_in_lane(PASSWORDS, signing.sign_in), name="login"),
    path("logout", signing.sign_out, name="logout"),
    path("reset", posts_in_lane(MAIL, passwords.reset), name="password_reset"),
    path("reset/sent", _reset_sent, name="password_reset_done"),
    path(
        "reset/<slug:uidb64>/<slug:token>",
        posts_in_lane(PASSWORDS, passwords.ConfirmReset.as_view()),
        name="password_reset_confirm",
    ),
    path("account", account.account, name="account"),
    path("account/password", posts_in_lane(PASSWORDS, passwords.change), name="password_change"),
    path("account/email", posts_in_lane(PASSWORDS, account.change_email), name="change_email"),
    path("account/tokens/<int:token>/revoke", account.revoke_token, name="revoke_token"),
    path("account/top-up", account.top_up, name="top_up"),
    path("account/data", in_lane(DOWNLOADS, account.download), name="personal_data"),
    path("account/close", posts_in_lane(PASSWORDS, account.close), name="close_account"),
    path("account/limits", limits.limits, name="limits"),
    path("account/break", limits.take_break, name="take_break"),
    path("language", set_language, name="set_language"),
    path("favicon.ico", RedirectView.as_view(url=static("casino/favicon.svg"))),
]
