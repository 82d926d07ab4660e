"""What a clean audit keeps of one stream, so that the next need not read it all again."""

from msgspec import Raw, Struct


class Bookmark(Struct, array_like=True):
    """A place from which a stream's check can go on, with all that it knew there."""

    version: int
    hash: bytes
    at: int
    state: Raw  # The stream's own state. It is folded from stored events, so it holds no secret.
    memory: Raw  # Whatever else the check of this kind of stream remembers.
    # For each table of sums, the key and amounts of each row that is still being added to.
    sums: dict[str, list[tuple[tuple[str | int, ...], tuple[int, ...]]]]


class StreamMark(Struct, array_like=True):
    version: int
    hash: bytes
    chips: dict[str, int]  # What the stream adds to each account of the books, in cents.
    # It is before `version` if a round was in play, since that round's seed was still to come.
    # Without one, the stream is read from its start.
    bookmark: Bookmark | None
