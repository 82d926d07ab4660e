"""Keeps secrets out of the log, even when they are in a failed request's address."""

import logging
import re

# Seeds, keys and API tokens are long runs of hex; a password reset's address ends in one too.
_SECRET = re.compile(r"[0-9a-fA-F]{32,}")


class HideSecrets(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET.sub("[hidden]", record.getMessage()), None
        if record.exc_info:
            trace = logging.Formatter().formatException(record.exc_info)
            record.exc_text = _SECRET.sub("[hidden]", trace)
        return True
