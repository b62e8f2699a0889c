"""A file's hunks as pieces to pack. No budget has a say in how they are cut."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from reviewbot.model.change import FileDiff
from reviewbot.model.ranges import Ranges
from reviewbot.reading import render
from reviewbot.reading.rows import Row, changed_ranges, hunk_rows, is_changed, with_jumps
from reviewbot.tokens import TokenCounter

LONG_LINE_TOKENS = 1000
_MOST_TOKENS_A_CHARACTER = 4
_PIECES_COUNTED_AT_ONCE = 200  # bounds the rendered text that is held


class Piece:
    """A file's hunks without their very long lines, or one such line.

    It can be cut between any two atoms: a changed line with the context that leads to it.
    """

    def __init__(
        self, file: FileDiff, counter: TokenCounter, long: Sequence[Row], line: Row | None = None
    ) -> None:
        self.file = file
        self.is_long_line = line is not None
        self.is_whole_file = not long
        self.tokens = 0  # set by `cut_into_pieces`, which counts many at once
        self._counter = counter
        self._long = long
        self._line = line

    def rows(self) -> list[Row]:
        """Made anew on each call: most pieces of a huge change are only ever counted."""
        if self._line:
            return [self._line]
        rows, long = hunk_rows(self.file), set(self._long)
        return with_jumps(self.file, [row for row in rows if row not in long] if long else rows)

    @cached_property
    def frame_tokens(self) -> int:
        return self._counter.count(render.heading(self.file)) + self._counter.count(render.CLOSING)

    @cached_property
    def atoms(self) -> list[tuple[int, int]]:
        """Return, for each atom, the row that it ends before and its tokens."""
        rows, hide = self.rows(), render.hides_line_ends(self.file)
        ends = list(_atom_ends(rows))
        texts = (render.body(rows[start:end], hide) for start, end in pairwise([0, *ends]))
        return list(zip(ends, map(self._counter.count, texts), strict=True))

    @cached_property
    def ranges(self) -> Ranges:
        return self.file.changed if self.is_whole_file else changed_ranges(self.rows())


def cut_into_pieces(files: Sequence[FileDiff], counter: TokenCounter) -> dict[str, list[Piece]]:
    by_path = {file.path: list(_pieces(file, counter)) for file in files}
    waiting = (piece for pieces in by_path.values() for piece in pieces)
    while batch := list(islice(waiting, _PIECES_COUNTED_AT_ONCE)):
        texts = [render.text_of_rows(piece.file, piece.rows()) for piece in batch]
        for piece, tokens in zip(batch, counter.count_many(texts), strict=True):
            piece.tokens = tokens
    return by_path


def _pieces(file: FileDiff, counter: TokenCounter) -> Iterator[Piece]:
    least = LONG_LINE_TOKENS // _MOST_TOKENS_A_CHARACTER
    long = [
        row
        for hunk in file.hunks
        if max(map(len, hunk.lines), default=0) > least
        for row in hunk.numbered()
        if len(row[2]) > least and is_changed(row) and counter.count(row[2][1:]) > LONG_LINE_TOKENS
    ]
    if len(long) < len(file.changed):
        yield Piece(file, counter, long)
    yield from (Piece(file, counter, long, row) for row in long)


def _atom_ends(rows: Sequence[Row]) -> Iterator[int]:
    """An atom ends after its changed line or, at the end of a hunk, after the context too."""
    end = None
    for number, row in enumerate(rows):
        if is_changed(row):
            if end is not None:
                yield end
            end = number + 1
        elif row[2][0] == "@" and end is not None:
            end = number
    yield len(rows)
