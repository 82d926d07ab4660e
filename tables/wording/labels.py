"""Games, tables, outcomes and times in words, in the active language."""

from django.utils.formats import date_format, number_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext_lazy

from ledger import clock
from tables.blackjack.rules import Rules
from tables.reading import lobby
from tables.reading.lobby import private_table_id
from tables.wording.sentences import game_title

OUTCOMES = {
    "blackjack": pgettext_lazy("outcome", "Blackjack"),
    "win": pgettext_lazy("outcome", "Win"),
    "push": pgettext_lazy("outcome", "Push"),
    "lose": pgettext_lazy("outcome", "Loss"),
    "bust": pgettext_lazy("outcome", "Bust"),
    "surrender": pgettext_lazy("outcome", "Surrender"),
    "voided": pgettext_lazy("outcome", "Void"),
}
MOVES = {
    "hit": pgettext_lazy("move", "Hit"),
    "stand": pgettext_lazy("move", "Stand"),
    "double": pgettext_lazy("move", "Double"),
    "split": pgettext_lazy("move", "Split"),
    "surrender": pgettext_lazy("move", "Surrender"),
    "insure": pgettext_lazy("move", "Insure"),
    "pass": pgettext_lazy("move", "Pass"),
}


def private_tables(player: int) -> dict[str, str]:
    """Titles by id."""
    return {
        private_table_id(player, game): _("%(game)s, private") % {"game": game_title(game.name)}
        for game in lobby.games()
    }


def moment(at: int) -> str:
    """Names the zone, since it is the site's and may not be the reader's."""
    return date_format(localtime(clock.to_datetime(at)), "j F Y, H:i T")


def percent(share: float, places: int = 2) -> str:
    return _("%(number)s%%") % {"number": number_format(f"{share:.{places}f}")}


def duration(seconds: int) -> str:
    if seconds % 60:
        return ngettext("%(count)s second", "%(count)s seconds", seconds) % {"count": seconds}
    minutes = seconds // 60
    return ngettext("%(count)s minute", "%(count)s minutes", minutes) % {"count": minutes}


def highlights(rules: Rules) -> list[str]:
    """What a player compares games by: three rules always, then any that are unusual."""
    usual = Rules()
    lines = {
        ngettext("%(count)s deck", "%(count)s decks", rules.decks) % {"count": rules.decks}: True,
        _("Blackjack pays %(odds)s") % {"odds": rules.blackjack_pays}: True,
        _("Dealer hits soft 17"): rules.hit_soft_17,
        _("Dealer stands on 17"): not rules.hit_soft_17,
        _("Double on %(totals)s") % {"totals": rules.double_on}: rules.double_on != "any",
        _("No double after a split"): not rules.double_after_split,
        _("Split to %(count)s hands") % {"count": rules.max_hands}: rules.max_hands > 2,
        _("Surrender allowed"): rules.surrender,
        _("Insurance costs 1½ bets"): rules.insurance_stake != usual.insurance_stake,
        _("Peek under an ace only"): rules.peek != usual.peek,
    }
    return [line for line, applies in lines.items() if applies]
