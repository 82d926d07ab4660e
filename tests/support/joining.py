"""Changes who may join, without the wait that `casino site` makes for other processes."""

from casino.console.forms.site import SiteForm


def set_joining(joining: str) -> None:
    form = SiteForm({"joining": joining, "reason": "Why"}, only=["joining"])
    assert form.is_valid()
    form.save("Why")
