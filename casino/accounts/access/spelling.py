"""How names are written, in any script, and which of them look the same."""

import unicodedata
from collections.abc import Iterator

_PUNCTUATION = " ._-'·・་׳"  # The last four come between the parts of a name in some scripts.
_MOST_STACKED_MARKS = 4
_CONFUSABLE_ALPHABETS = {"LATIN", "CYRILLIC", "GREEK"}
_JOINERS = "\u200c\u200d"  # Persian and Sinhala, among others, need them to shape their letters.
_INVISIBLE = ("JOINER", "VARIATION SELECTOR", "VOWEL INHERENT")
_TYPED_APOSTROPHES = str.maketrans(dict.fromkeys("’‘`´′", "'"))

# The first three groups are digits, Cyrillic letters and Greek letters that pass for Latin ones in
# either case. The fourth passes for an apostrophe, though Unicode counts most of it as letters.
_LOOK_ALIKES = str.maketrans(
    "01iı" + "авеѕіјкмнорстух" + "αβεζηικμνορτυχ" + "ʼʻʹʽʾʿˈˊˋꞌ׳" + "・",
    "olll" + "abesljkmhopctyx" + "abezhlkmnoptyx" + "'''''''''''" + "·",
)
# Each of these vowels looks the same as two or three other signs in a row.
_IN_PIECES = str.maketrans(
    {
        "แ": "เเ",
        "ແ": "ເເ",
        "आ": "अ\u093e",
        "ओ": "अ\u093e\u0947",
        "औ": "अ\u093e\u0948",
        "ऐ": "ए\u0947",
        "\u094b": "\u093e\u0947",
        "\u094c": "\u093e\u0948",
        "আ": "অ\u09be",
        "આ": "અ\u0abe",
        "ਆ": "ਅ\u0a3e",
    }
)


def tidy(typed: str) -> str:
    name = unicodedata.normalize("NFKC", typed.translate(_TYPED_APOSTROPHES))
    # NFKC splits the Thai and Lao vowel AM in two, which fonts then draw badly.
    name = name.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return " ".join(name.split())


def skeleton(name: str) -> str:
    """Reduces a name to a form that ignores letter case, accents and look-alike characters.

    Skeletons are stored, so a change here needs a migration that computes them again.
    """
    signs = unicodedata.normalize("NFKD", tidy(name).casefold()).translate(_IN_PIECES)
    # A mark that is typed twice, or out of order, looks the same, so marks are sorted and made
    # unique.
    return "".join(
        base + "".join(sorted({mark for mark in marks if _is_part_of_spelling(mark, base)}))
        for base, marks in _with_marks(signs)
    ).translate(_LOOK_ALIKES)


def is_well_formed(name: str, also_allowed: str = "") -> bool:
    """Allows letters with their marks, digits, and some punctuation after the first character."""
    if not name or not (name[0].isalnum() or name[0] in also_allowed):
        return False
    return all(
        _is_legible(base, marks)
        if base.isalpha()
        else not marks and (base.isalnum() or base in _PUNCTUATION + also_allowed)
        for base, marks in _with_marks(name)
    )


def mixes_alphabets(name: str) -> bool:
    return len({_script(sign) for sign in name if sign.isalpha()} & _CONFUSABLE_ALPHABETS) > 1


def made_well_formed(typed: str, longest: int) -> str:
    """Keeps what a name may hold, with spaces in place of the rest. Nothing may be left."""
    kept = ""
    for base, marks in _with_marks(tidy(typed)):
        tries = (kept + base + marks, kept + base, f"{kept.rstrip()} ")
        kept = next((t for t in tries if is_well_formed(t) and not mixes_alphabets(t)), kept)
        if len(kept) >= longest:
            break
    return tidy(kept)[:longest].rstrip()


def _with_marks(text: str) -> Iterator[tuple[str, str]]:
    """Yields each base character with the combining marks that follow it."""
    base = marks = ""
    for sign in text:
        if sign in _JOINERS or unicodedata.category(sign) in ("Mn", "Mc"):
            marks += sign
        else:
            if base:
                yield base, marks
            base, marks = sign, ""
    if base:
        yield base, marks


def _is_legible(letter: str, marks: str) -> bool:
    if "FILLER" in unicodedata.name(letter, ""):
        return False
    if _script(letter) in _CONFUSABLE_ALPHABETS and any(map(_is_invisible, marks)):
        return False
    return sum(unicodedata.category(mark) != "Mc" for mark in marks) <= _MOST_STACKED_MARKS


def _is_part_of_spelling(mark: str, letter: str) -> bool:
    """Whether the mark is a vowel, tone or virama of the letter's script, rather than an accent."""
    # Unicode's combining classes: 0 for most vowel signs, 9 for viramas, and 84 to 132 for the
    # other vowels and tones of Telugu, Thai, Lao and Tibetan.
    kind = unicodedata.combining(mark)
    is_essential = kind in (0, 9) or 84 <= kind <= 132
    return is_essential and _script(mark) == _script(letter) and not _is_invisible(mark)


def _is_invisible(mark: str) -> bool:
    return any(word in unicodedata.name(mark, "") for word in _INVISIBLE)


def _script(sign: str) -> str:
    return unicodedata.name(sign, "").partition(" ")[0]
