"""The text of the replay's Verify. The live table has no use for it, so it is sent separately."""

from django.utils.translation import gettext as _

from tables.wording.events import TEMPLATES


def verify_phrases() -> dict[str, object]:
    return {
        "verdicts": {
            "fair": _("Verified: this round was dealt, played and paid by the rules."),
            "partly": _("The cards and payouts check out, but not everything could be compared."),
            "failed": _("This round does not verify."),
            "unprovable": _("This round was voided without its seed, so it cannot be proved."),
        },
        "findings": _reading() | _drawing() | _playing() | _notes(),
        # Verify words each event again, as it is told of a player who is not the viewer.
        "events": {key: _(text) for key, text in TEMPLATES.items()},
    }


def _reading() -> dict[str, str]:
    return {
        "record:damaged": _("The round’s record is damaged, and cannot be read."),
        "record:field": _("The round’s record is damaged: “%(field)s” cannot be read."),
        "record:other": _("The record is that of round %(found)s, not of %(expected)s."),
    }


def _drawing() -> dict[str, str]:
    return {
        "commitment:passed": _("The revealed seed hashes to the round’s commitment."),
        "commitment:failed": _("The revealed seed does not hash to the round’s commitment."),
        "cards:passed": _("All %(count)s cards follow from the seeds and the shoe."),
        "cards:failed": _("Card %(number)s should be the %(expected)s, not the %(found)s."),
        "cards:unused": _("No card was dealt."),
        "cards:unknown": _("Without the seed, the cards cannot be worked out again."),
        "shoe:full": _("The shoe was full."),
        "shoe:passed": _("The shoe was the previous round’s, less the cards dealt in it."),
        "shoe:failed": _("The shoe was neither full nor the previous round’s less its cards."),
        "shoe:damaged": _("The previous round’s record is damaged, so the shoe cannot be traced."),
        "shoe:unknown": _(
            "The previous round is private, so the shoe cannot be traced back to it."
        ),
    }


def _playing() -> dict[str, str]:
    return {
        "play:passed": _("Playing the round again gives the same hands, outcomes and payouts."),
        "play:refused": _("Step %(step)s is not something that the rules allow at that point."),
        "play:event": _(
            "At step %(step)s, the record’s “%(field)s” is %(found)s, but playing the round again "
            "gives %(expected)s."
        ),
        "play:summary": _(
            "The record’s “%(field)s” is %(found)s, but playing the round again gives %(expected)s."
        ),
        "play:time": _("Step %(step)s is dated earlier than the step before it."),
        "play:unfinished": _("The record stops before the end of the round."),
        "shown:passed": _("This replay shows the round as it was played."),
        "shown:failed": _(
            "This replay does not show the recorded round: its “%(field)s” is %(found)s, "
            "and should be %(expected)s."
        ),
    }


def _notes() -> dict[str, str]:
    return {
        "seen:passed": _(
            "The rules, shoe and commitment are those this browser saw before the deal."
        ),
        "seen:commitment": _("The commitment is not the one this browser saw before the deal."),
        "seen:shoe": _("The shoe is not the one this browser saw before the deal."),
        "seen:rules": _("The rules are not those this browser saw before the deal."),
        "seen:unknown": _(
            "This browser did not see the round before the deal, so it cannot tell that the rules, "
            "shoe and commitment were fixed in advance."
        ),
        "seed:passed": _(
            "The random seed that this browser sent with your bet went into every card."
        ),
        "seed:unknown": _(
            "Your bet’s seed did not come from this browser. That is in order if you bet from "
            "another device."
        ),
        "sent:passed": _("Your bets and moves are those that this browser sent."),
        "sent:changed": _("Step %(step)s is not the “%(play)s” that this browser sent."),
        "sent:missing": _(
            "The table accepted a “%(play)s” from this browser, but the record leaves it out."
        ),
        "sent:lost": _(
            "The record lacks a bet or a move that this browser sent. That happens when a site is "
            "restored from a backup, which voids the round."
        ),
        "sent:elsewhere": _(
            "This browser has no note of sending your bets or moves at these steps: %(steps)s. "
            "That is in order if you made them from another device."
        ),
    }
