from django.core.management.base import CommandParser
from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Django's command, set up to keep the catalogue sorted and free of guesses."""

    msgmerge_options = [
        *makemessages.Command.msgmerge_options,
        "--no-fuzzy-matching",
        "--sort-output",
    ]

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        # The console is in English only.
        left_out = ["console", "benchmarks", "build", "docs", "tests"]
        parser.set_defaults(
            ignore_patterns=left_out, no_location=True, no_obsolete=True, no_wrap=True
        )
