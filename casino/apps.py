from django.apps import AppConfig
from django.db.models.signals import post_save


class CasinoConfig(AppConfig):
    name = "casino"

    def ready(self) -> None:
        from casino import site_settings
        from casino.restoring import following
        from tables.wording import languages
        from tables.writing.rollbacks import journal_due, restore_noticed

        languages.default = site_settings.default_language
        journal_due.connect(following.apply_journal)
        restore_noticed.connect(following.refund_open_rounds)
        post_save.connect(following.remember_number, sender="ledger.Player")
