"""Works the pages' shades out from the owner's two colours, and judges them as WCAG 2 does."""

LEAST_CONTRAST = 4.5
PRINT_ON_FELT = "#ecd9a4"  # The dimmest text on the felt.
PANEL = "#1a2521"  # The lightest background of text in the accent's colour.
ROOM = "#0a0f0d"
_BLACK, _WHITE = "#000000", "#ffffff"


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def felt_shades(felt: str) -> dict[str, str]:
    """Only the glow at the middle of a table is lighter than the colour that was judged."""
    return {
        "felt-glow": _colour([min(255, channel * 1.2) for channel in _channels(felt)]),
        "felt-lit": felt,
        "felt": _mix(felt, _BLACK, 10),
        "felt-shade": _mix(felt, _BLACK, 38),
        "felt-deep": _mix(felt, _BLACK, 45),
    }


def accent_shades(accent: str, felt: str) -> dict[str, str]:
    """The bright shade is also used for text on the felt, so it is made light enough for that."""
    tints = [_mix(accent, _WHITE, percent) for percent in range(30, 101, 5)]
    readable = (tint for tint in tints if contrast(tint, felt) >= LEAST_CONTRAST)
    return {"brass": accent, "brass-bright": next(readable, _WHITE)}


def _mix(colour: str, other: str, percent: int) -> str:
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return _colour([start + (end - start) * percent / 100 for start, end in pairs])


def _luminance(colour: str) -> float:
    red, green, blue = (
        share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4
        for share in (channel / 255 for channel in _channels(colour))
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _colour(channels: list[float]) -> str:
    return f"#{bytes(map(round, channels)).hex()}"
