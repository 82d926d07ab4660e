from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_save


class AccountsConfig(AppConfig):
    name = "casino.accounts"

    def ready(self) -> None:
        from casino.accounts.access import name_words, sign_ins

        user_logged_in.connect(sign_ins.record)
        post_save.connect(name_words.on_save, sender="ledger.Player")
