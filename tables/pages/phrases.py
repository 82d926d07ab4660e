"""The text that the scripts show, in the active language."""

from collections.abc import Mapping
from functools import cache

from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from tables.pages.controls import CONTROLS
from tables.wording.events import AUTOMATIC, OWN_TEMPLATES, SPLIT_HAND, SPOT, TEMPLATES
from tables.wording.names import NAMELESS, RANK_NAMES, REACTIONS, STAND_INS, SUIT_NAMES, game_titles
from tables.wording.rules import felt_print


def _coach() -> dict[str, str]:
    return {
        "hand": _("%(cards)s against %(up)s:"),
        "right": _("“%(move)s” is the chart’s move."),
        "wrong": _("The chart says “%(chart)s”; “%(move)s” costs %(cost)s on average."),
        "slight": _("The chart says “%(chart)s”, by a hair."),
        "index": _(
            "The chart says “%(chart)s”, but at this count “%(move)s” is the right index play."
        ),
        "count": _("Running count %(running)s, true count %(true)s."),
        "counter": _(
            "From the cards already seen, a card counter would choose “%(move)s”, "
            "for %(gain)s more on average."
        ),
        "flawless": _("By the chart: %(right)s of %(all)s"),
        "summary": _("By the chart: %(right)s of %(all)s · cost of mistakes: %(cost)s"),
        "nothing": _("You made no decision in this round."),
        "away": _("The coach cannot be reached just now."),
        "chart": pgettext("a move", "chart"),
        "indexPlay": pgettext("a move", "index play"),
        "played": pgettext("a move", "played"),
        "mistake": pgettext("a move", "mistake"),
    }


def in_practice() -> dict[str, str]:
    return {
        "own": _("One of your mistakes"),
        "close": _("A close call"),
        "again": _("Once more"),
        "move": _("What is your move?"),
        "insurance": _("Insurance?"),
        "right": _("Right: %(move)s."),
        "wrong": _("The chart says: %(move)s."),
        "returns": _("This hand will come back."),
        "played": _("At the table you chose “%(move)s”."),
        "progress": _("%(done)s of %(all)s"),
        "score": _("Right first time: %(right)s of %(all)s"),
        "answer": _("The answer is: %(move)s."),
        "askedAgain": _("This question will come back."),
        "pace": _("%(pace)s for each answer."),
        "before": _("Last time: %(pace)s, with %(share)s right."),
        "unsaved": _("This result could not be saved."),
    }


def _room() -> dict[str, object]:
    return {
        "roundOf": _("Round %(round)s of %(rounds)s"),
        "lastRound": _("Last round"),
        "noEnd": _("No end"),
        "over": pgettext("a room", "Ended"),
        "out": pgettext("a player with too few chips", "out"),
        "left": pgettext("a member of a room", "has left"),
        "removed": pgettext("a member of a room", "removed"),
        "freshStack": _("fresh stack"),
        "freshStacks": _("%(count)s fresh stacks"),
        "placeBet": _("Choose a chip, then your circle"),
        "betOrBeStaked": _("Bet, or the clock stakes %(amount)s for you"),
        "prompts": {
            "over": _("Play has ended"),
            "paused": _("The host has paused the room"),
            "elsewhere": _("You are watching this table"),
            "out": _("You are out, and watching"),
            "waiting": _("Waiting for the other tables"),
            "removed": "",
        },
        "reacts": _("%(name)s: %(reaction)s"),
        "reactions": {
            name: {"sign": sign, "words": str(words)} for name, (sign, words) in REACTIONS.items()
        },
    }


def phrases() -> Mapping[str, object]:
    return _phrases_in(get_language())


@cache
def _phrases_in(language: str) -> Mapping[str, object]:
    """The phrases in the active language. `language` names it, only to key the cache."""
    told_at_the_table = TEMPLATES | OWN_TEMPLATES
    return {
        "events": {key: _(text) for key, text in told_at_the_table.items()},
        "ranks": {key: _(text) for key, text in RANK_NAMES.items()},
        "suits": {key: _(text) for key, text in SUIT_NAMES.items()},
        "plays": {each.play: str(each.name) for group in CONTROLS.values() for each in group},
        "games": game_titles(),
        "automatic": _(AUTOMATIC),
        "spot": _(SPOT),
        "splitHand": _(SPLIT_HAND),
        "nameless": _(NAMELESS),
        "standIns": {kind: _(text) for kind, text in STAND_INS.items()},
        "rooms": _room(),
        **_felt(),
        **_prompts(),
        **_replay(),
    }


def _felt() -> dict[str, object]:
    return {
        "outcomes": {
            "blackjack": pgettext("outcome", "Blackjack"),
            "win": pgettext("outcome", "Win"),
            "push": pgettext("outcome", "Push"),
            "lose": pgettext("outcome", "Lose"),
            "bust": pgettext("outcome", "Bust"),
            "surrender": pgettext("outcome", "Given up"),
        },
        "print": felt_print(),
        "cardsLeft": _("%(cards)s cards"),
        "freshShoe": _("Fresh shoe"),
        "shuffling": _("Shuffling…"),
        "faceDown": _("a card face down"),
        "circle": _("Circle %(spot)s"),
        "you": _("You"),
        "ready": _("ready"),
        "stake": _("Stake"),
        "insurance": _("Insured"),
        "auto": pgettext("a move made by the clock", "auto"),
        "inPlay": _("Hand in play"),
        "youWin": _("You win"),
        "youLose": _("You lose"),
        "even": _("All square"),
        "net": _("Net"),
        "void": _("Round void: stakes returned"),
    }


def _prompts() -> dict[str, object]:
    return {
        "placeBets": _("Choose a chip, then a circle"),
        "dealWhenReady": _("Add more chips, or deal"),
        "waitingForOthers": _("Waiting for the other players"),
        "tableFull": _("Every spot is taken: you are watching"),
        "cannotStake": _("You cannot bet just now"),
        "outOfChips": _("Not enough chips for this table"),
        "insureSpot": _("Insurance for spot %(spot)s?"),
        "yourTurn": _("Your turn: %(total)s against %(dealer)s"),
        "anAce": _("an ace"),
        "theirTurn": _("%(name)s is playing"),
        "paused": _("This table is paused."),
        "closed": _("This table is closed. Choose another in the lobby."),
        "seconds": _("%(seconds)s s"),
        "hurry": _("Five seconds left"),
        "timedOut": _("Time ran out, so the table decided for you:"),
        "betsBack": _("Time ran out, and your bets went back to you."),
        "chip": _("Chip of %(amount)s"),
        "voided": pgettext("a round’s result", "void"),
        "replayOf": _("%(result)s: replay round %(round)s"),
        "round": _("Round %(round)s"),
        "copied": _("Copied"),
        "unreachable": _("The casino cannot be reached. Try again in a moment."),
    }


def _replay() -> dict[str, object]:
    return {
        "step": _("Step %(step)s of %(last)s"),
        "play": _("Run the replay"),
        "pause": _("Pause the replay"),
        "coach": _coach(),
    }


def verify_phrases() -> dict[str, object]:
    return {
        "verdicts": {
            "fair": _("Verified: this round was dealt, played and paid by the rules."),
            "partly": _("The cards and payouts check out, but not everything could be compared."),
            "failed": _("This round does not verify."),
            "unprovable": _("This round was voided without its seed, so it cannot be proved."),
        },
        "findings": _record_findings() | _draw_findings() | _play_findings() | _note_findings(),
        "fields": _fields(),
        # Verify words each event again, in the third person.
        "events": {key: _(text) for key, text in TEMPLATES.items()},
    }


def _fields() -> dict[str, str]:
    """What a record's fields are called. For any other, a finding's `:detail` sentence is used."""
    names = {
        "amount bet bets stake": pgettext("in a record", "stake"),
        "insurance": pgettext("in a record", "insurance"),
        "paid": pgettext("in a record", "payout"),
        "net": pgettext("in a record", "net result"),
        "stack": pgettext("in a record", "stack"),
        "card cards dealer": pgettext("in a record", "card"),
        "total dealer_total": pgettext("in a record", "total"),
        "outcome": pgettext("in a record", "outcome"),
        "moves": pgettext("in a record", "move"),
        "seed server_seed client_seed client_seeds": pgettext("in a record", "seed"),
        "commitment": pgettext("in a record", "commitment"),
        "sentence lines": pgettext("in a record", "caption"),
    }
    return {field: name for fields, name in names.items() for field in fields.split()}


def _record_findings() -> dict[str, str]:
    return {
        "record:damaged": _("The round’s record is damaged, and cannot be read."),
        "record:field": _("The round’s record is damaged: “%(field)s” cannot be read."),
        "record:field:detail": _("The round’s record is damaged, and cannot be read."),
        "record:other": _("The record is that of round %(found)s, not of %(expected)s."),
    }


def _draw_findings() -> dict[str, str]:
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


def _play_findings() -> dict[str, str]:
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
        "play:event:detail": _("Step %(step)s is not what playing the round again gives."),
        "play:summary:detail": _("The record’s summary is not what playing the round again gives."),
        "play:time": _("Step %(step)s is dated earlier than the step before it."),
        "play:unfinished": _("The record stops before the end of the round."),
        "shown:passed": _("This replay shows the round as it was played."),
        "shown:failed:detail": _("This replay does not show the recorded round."),
        "shown:failed": _(
            "This replay does not show the recorded round: its “%(field)s” is %(found)s, "
            "and should be %(expected)s."
        ),
    }


def _note_findings() -> dict[str, str]:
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
