"""The part of a change that one brief holds."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from reviewbot.change.classify.verdict import Verdict
from reviewbot.model.change import Change, FileDiff
from reviewbot.settings.context import ContextSettings
from reviewbot.tokens import TokenCounter
from reviewbot.util.ranges import Spans, merge

_ROOM_FOR_ANY_EDIT = 2_500


class Part(Struct, frozen=True):
    files: tuple[FileDiff, ...]  # with only the changed lines that the brief holds
    outlined: tuple[FileDiff, ...]
    of_all_briefs: tuple[FileDiff, ...]  # guidelines and docs go by these, for prompt caches
    shown: Mapping[str, Spans]  # the lines at head that the excerpts show
    room: int  # tokens for the code that is looked up, and as many again for what is ranked
    wants_ranked: bool

    @classmethod
    def whole(cls, change: Change, settings: ContextSettings, counter: TokenCounter) -> "Part":
        """Return the part of a reader who has the whole diff."""
        shown = {file.path: _hunk_lines(file) for file in change.files}
        tokens = sum(counter.count_many(hunk.body for file in change.files for hunk in file.hunks))
        room = room_for(tokens, settings.proportion)
        return cls(change.files, (), change.files, shown, room, settings.ranked)


def room_for(excerpt_tokens: int, proportion: float, round_the_hunks: int = 0) -> int:
    """Return the tokens for related code. The lines round the hunks take up to a quarter first."""
    room = _ROOM_FOR_ANY_EDIT + int(excerpt_tokens * proportion)
    return room - min(round_the_hunks, room // 4)


def code_among(files: Iterable[FileDiff], verdicts: Mapping[str, Verdict]) -> list[FileDiff]:
    """Return the files that code can be tied to: source first, and of that the most changed."""

    def order(file: FileDiff) -> tuple[bool, int]:
        # What is taken out can break other code; what is added seldom does.
        return verdicts[file.path].kind != "source", -3 * (file.removed or 0) - (file.added or 0)

    readable = (file for file in files if verdicts[file.path].readable)
    return sorted((f for f in readable if verdicts[f.path].kind not in ("docs", "text")), key=order)


def _hunk_lines(file: FileDiff) -> Spans:
    rows = (row for hunk in file.hunks for row in hunk.numbered())
    return merge((new, new) for _, new, line in rows if line[0] != "-")
