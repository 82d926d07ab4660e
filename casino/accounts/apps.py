from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class AccountsConfig(AppConfig):
    name = "casino.accounts"

    def ready(self) -> None:
        from casino.accounts.access import sign_ins

        user_logged_in.connect(sign_ins.record)
