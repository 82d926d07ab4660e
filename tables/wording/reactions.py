"""The reactions that a room's members can send. There is no free text to moderate."""

from django.utils.translation import pgettext_lazy

# Each has a sign, and words for those who cannot see it.
REACTIONS = {
    "clap": ("👏", pgettext_lazy("a reaction", "Well played")),
    "laugh": ("😂", pgettext_lazy("a reaction", "Ha ha")),
    "wow": ("😮", pgettext_lazy("a reaction", "Wow")),
    "ouch": ("😖", pgettext_lazy("a reaction", "Ouch")),
    "luck": ("🍀", pgettext_lazy("a reaction", "Good luck")),
    "thanks": ("🙏", pgettext_lazy("a reaction", "Thanks")),
}
