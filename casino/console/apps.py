from django.apps import AppConfig
from django.contrib.auth.signals import user_login_failed
from django.db.models.signals import post_migrate


class ConsoleConfig(AppConfig):
    name = "casino.console"

    def ready(self) -> None:
        from casino.console.access import failures, looks, rights
        from tables.reading.access import operator_looked

        post_migrate.connect(rights.install_groups, sender=self)
        user_login_failed.connect(failures.on_login_failed)
        operator_looked.connect(looks.at_table)
