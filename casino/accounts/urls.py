from django.urls import path
from django.views.generic import TemplateView

from casino.accounts.views import (
    account,
    invited,
    limits,
    moving,
    passwords,
    signing,
)
from tables.live.lanes import DOWNLOADS, MAIL, PASSWORDS, in_lane, posts_in_lane

_reset_sent = TemplateView.as_view(template_name="registration/password_reset_sent.html")

urlpatterns = [
    path("signup", posts_in_lane(PASSWORDS, signing.sign_up), name="signup"),
    path("login", posts_in_lane(PASSWORDS, signing.sign_in), name="login"),
    path("logout", signing.sign_out, name="logout"),
    path("rounds/<slug:round>/enter", signing.enter_round, name="enter_round"),
    path("invitations/<slug:secret>", invited.welcome, name="site_invitation"),
    path("reset", posts_in_lane(MAIL, passwords.reset), name="password_reset"),
    path("reset/sent", _reset_sent, name="password_reset_done"),
    path(
        "reset/<slug:uidb64>/<slug:token>",
        posts_in_lane(PASSWORDS, passwords.ConfirmReset.as_view()),
        name="password_reset_confirm",
    ),
    path("account", account.account, name="account"),
    path("account/name", account.rename, name="rename"),
    path("account/move", moving.move, name="move_guest"),
    path("guest/<int:player>/<slug:token>", moving.arrive, name="guest_link"),
    path("account/password", posts_in_lane(PASSWORDS, passwords.change), name="password_change"),
    path("account/email", posts_in_lane(PASSWORDS, account.change_email), name="change_email"),
    path("account/tokens/<int:token>/revoke", account.revoke_token, name="revoke_token"),
    path("account/links/<slug:round>/revoke", account.revoke_link, name="revoke_link"),
    path("account/counting", account.say_counting, name="say_counting"),
    path("account/top-up", account.top_up, name="top_up"),
    path("account/data", in_lane(DOWNLOADS, account.download), name="personal_data"),
    path("account/close", posts_in_lane(PASSWORDS, account.close), name="close_account"),
    path("account/limits", limits.limits, name="limits"),
    path("account/break", limits.take_break, name="take_break"),
]
