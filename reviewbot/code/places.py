"""Knowing a finding's code again on a later push, however it was moved or edited."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewbot.code.known_lines import Code, KnownFile, KnownLines, code_of, line_digest
from reviewbot.model.change import Change
from reviewbot.model.findings import Finding, Fingerprint, Snapshot

_MOST_LINES = 20  # of a long range, its start is what is followed
_MOST_WORDS = 6
_NEARBY_LINES = 12
_NEARBY_CHARS = 4  # of each one's digest
_MOST_COPIES = 25  # of one line or word that are compared, on each side of the last known place
_BEYOND_DOUBT = 3  # points of evidence that settle where a finding's lines are
_LARGEST_SEARCHED = 500_000  # bytes of a file that a finding's lines may have moved to
_NO_EVIDENCE = ("", line_digest(""))  # a neighbour that is out of sight, or blank
_GONE = "gone"


class Sighting(Struct, frozen=True):
    """An earlier finding, looked for in the code as it now stands."""

    finding: Finding  # at its place now, or at its last one
    snapshot: Snapshot
    is_gone: bool | None = False  # from the change; None if its lines are out of sight


def fingerprint(lines: KnownLines, line: int, last_line: int) -> Fingerprint | None:
    """Return what tells these lines from the rest of the file; line 0 stands for all of it."""
    length = last_line - line
    code = _code(lines, line, length)
    if code is None:
        return None
    around = _around(lines, line, length)
    if not line:
        return Fingerprint(code, around, 0, bool(lines.changed))
    others = (number for number in _copies(lines, code, length, line) if number != line)
    rival = max((_agreeing(around, _around(lines, n, length)) for n in others), default=-1)
    needed = min(rival + 1, sum(map(bool, around)))
    words = _own_words(lines, line, last_line)
    near = [*range(line - _NEARBY_LINES, line), *range(last_line + 1, last_line + _NEARBY_LINES)]
    nearby = " ".join(sorted({lines.digests.get(n, "")[:_NEARBY_CHARS] for n in near})).strip()
    return Fingerprint(code, around, needed, lines.is_changed(line), words, nearby)


def snapshot(finding: Finding, file: KnownFile, change_digest: str) -> Snapshot:
    """Return how the code stands at a finding's place."""
    lines, length = file.side(finding.side), finding.last_line - finding.line
    code = _code(lines, finding.line, length) or ""
    near = snapshot_of(code, _around(lines, finding.line, length))
    return Snapshot(near.lines, near.around if lines.whole else "", file.new.digest, change_digest)


def snapshot_of(code: str, around: Sequence[str]) -> Snapshot:
    """Return as much of a snapshot as a fingerprint holds."""
    if not code:
        return Snapshot()
    return Snapshot(line_digest(code), line_digest(",".join([code, *around])))


def digest_of(change: Change) -> str:
    """Return a digest of what a change adds and removes, which a clean rebase leaves as it is."""
    digests = []
    for file in change.files:
        changed = [line for hunk in file.hunks for line in hunk.lines if line[0] != " "]
        digests.append(line_digest("".join([file.path, *changed])))
    return line_digest("".join(digests))


def code_for(findings: Sequence[Finding], change: Change, paths: Iterable[str] = ()) -> Code:
    """Return the findings' files and these; and if one's lines are missing, all that gained any."""
    code = code_of(change, {*paths, *(finding.path for finding in findings)})
    for finding in findings:
        if finding.is_open and _may_move(finding) and not _unedited(finding, code):
            grown = (f for f in change.files if f.added and (f.size or 0) <= _LARGEST_SEARCHED)
            return {**code_of(change, {file.path for file in grown} - code.keys()), **code}
    return code


def look_for(finding: Finding, code: Code, change_digest: str) -> Sighting:
    """Return where a finding's lines are now, edited or not. In doubt they are not gone."""
    own_path = _path_now(finding, code)
    file = code.get(own_path, KnownFile(all_changes=True))
    unplaced = replace(finding, path=own_path, in_diff=None, fix_applies=False)
    mark = finding.fingerprint
    place = _unedited(finding, code)
    is_unedited = place is not None
    if place is None:
        is_in_sight = file.side(finding.side).whole or (mark and mark.changed and file.all_changes)
        if not (mark and is_in_sight):
            return Sighting(unplaced, Snapshot(file=file.new.digest, change=change_digest), None)
        place = _edited_or_moved(unplaced, mark, code)
    if place is None:
        return Sighting(unplaced, Snapshot(_GONE, _GONE, file.new.digest, change_digest), True)

    path, line = place
    last_line = line + finding.last_line - finding.line
    found = replace(
        finding,
        path=path,
        line=line,
        end_line=last_line if finding.end_line else None,
        in_diff=code[path].side(finding.side).in_diff(line, last_line) if line else None,
        fix_applies=finding.fix_applies and is_unedited,
    )
    return Sighting(found, snapshot(found, code[path], change_digest))


def _path_now(finding: Finding, code: Code) -> str:
    if finding.path in code:
        return finding.path
    renamed = (path for path, file in code.items() if file.old_path == finding.path)
    return next(renamed, finding.path)


def _may_move(finding: Finding) -> bool:
    mark = finding.fingerprint
    return mark is not None and mark.changed and finding.side == "new"


def _unedited(finding: Finding, code: Code) -> tuple[str, int] | None:
    """Return the place in its own file where a finding's lines stand as they were."""
    path, mark = _path_now(finding, code), finding.fingerprint
    if mark is None or path not in code:
        return None
    lines = code[path].side(finding.side)
    if mark.changed and not lines.changed:  # the base has these lines by now, or a twin of them
        return None
    if not finding.line:
        return (path, 0) if lines.digest == mark.code else None
    agreeing, line = _best_copy(finding, mark, lines)
    if line and agreeing >= mark.needed:
        return path, line
    return None


def _best_copy(finding: Finding, mark: Fingerprint, lines: KnownLines) -> tuple[int, int]:
    """Return how many neighbours the likeliest copy of the lines has kept, and its line or 0."""
    length = finding.last_line - finding.line
    scores = {0: -1}
    for number in _copies(lines, mark.code, length, finding.line):
        # A finding on a removed line is settled by putting the line back.
        if finding.side == "new" or lines.is_changed(number) == mark.changed:
            scores[number] = _agreeing(mark.around, _around(lines, number, length))
    best = max(scores, key=lambda n: (scores[n], -abs(n - finding.line)))
    return scores[best], best


def _edited_or_moved(finding: Finding, mark: Fingerprint, code: Code) -> tuple[str, int] | None:
    """Return the likeliest place of lines that are no longer as and where they were."""
    lines = code.get(finding.path, KnownFile()).side(finding.side)
    has_file = bool(lines.changed if mark.changed else lines.text)
    if finding.side == "old" and mark.changed and finding.line:
        length = finding.last_line - finding.line
        copies = _copies(lines, mark.code, length, finding.line)
        if any(_around(lines, number, length) == mark.around for number in copies):
            return None  # the base has it as before, and the change no longer removes it
    if has_file and not finding.line:
        return finding.path, 0

    scores = _traces(finding, mark, lines)
    is_in_doubt = max(scores.values(), default=0) < _BEYOND_DOUBT
    if is_in_doubt and _may_move(finding) and (moved := _in_other_files(finding, mark, code)):
        return moved
    if not has_file:
        return None
    if scores:
        return finding.path, max(scores, key=lambda n: (scores[n], -abs(n - finding.line), -n))
    if mark.changed and (mark.words or _beside_neighbours(finding, mark, lines)):
        return None
    # With nothing to know it by, it may be any line. A reviewer can tell.
    return finding.path, min(finding.line, max(lines.text, default=1))


def _in_other_files(finding: Finding, mark: Fingerprint, code: Code) -> tuple[str, int] | None:
    """Return the place in another file that the lines have moved to, if that is beyond doubt."""
    scores = {}
    for path, file in code.items():
        if path != finding.path and file.new.changed:
            for line, score in _signs_of_a_move(finding, mark, file.new).items():
                if score >= _BEYOND_DOUBT:
                    scores[path, line] = score
    return max(scores, key=lambda place: scores[place], default=None)


def _signs_of_a_move(finding: Finding, mark: Fingerprint, lines: KnownLines) -> dict[int, float]:
    """Return points for another file's lines. Its words alone, which any may share, are too few."""
    if not finding.line:
        return {0: _BEYOND_DOUBT} if lines.digest == mark.code else {}
    shares = _word_shares(finding, mark, lines)
    scores = {line: 2 * share for line, share in shares.items() if share >= 1 / 2}
    agreeing, copy = _best_copy(finding, mark, lines)
    if copy and lines.is_changed(copy) and agreeing >= mark.needed:
        is_distinctive = len(mark.words) > 1  # unlike `return None`
        scores[copy] = _BEYOND_DOUBT if is_distinctive else 2
    length = finding.last_line - finding.line
    for line in scores:
        for number, digest in zip(_neighbours(line, length), mark.around, strict=False):
            if lines.digests.get(number) == digest and lines.words(number):  # not a mere bracket
                scores[line] += 1
    return scores


def _traces(finding: Finding, mark: Fingerprint, lines: KnownLines) -> dict[int, float]:
    """Return the lines that may be the finding's: a point for a neighbour, two for its words."""
    scores = {line: 2 * share for line, share in _word_shares(finding, mark, lines).items()}
    for line, count in _beside_neighbours(finding, mark, lines).items():
        digest = lines.digests.get(line, "")
        was_there = digest in mark.around or digest[:_NEARBY_CHARS] in mark.nearby
        if line in scores or (_may_hold(mark, lines, line) and not was_there):
            scores[line] = scores.get(line, 0) + count
    return scores


def _beside_neighbours(finding: Finding, mark: Fingerprint, lines: KnownLines) -> Counter[int]:
    """Return how many of the finding's neighbours stand as if it were on each line."""
    distances = _neighbours(0, finding.last_line - finding.line)
    counts: Counter[int] = Counter()
    for distance, digest in zip(distances, mark.around, strict=False):
        if digest not in _NO_EVIDENCE:
            found = _nearest(lines.by_digest.get(digest, []), finding.line)
            counts.update(number - distance for number in found)
    return counts


def _word_shares(finding: Finding, mark: Fingerprint, lines: KnownLines) -> dict[int, float]:
    """Return the share of the finding's own words that each line has."""
    counts: Counter[int] = Counter()
    for word in mark.words:
        counts.update(_nearest(lines.by_word.get(word, []), finding.line))
    return {n: count / len(mark.words) for n, count in counts.items() if _may_hold(mark, lines, n)}


def _may_hold(mark: Fingerprint, lines: KnownLines, line: int) -> bool:
    return line in lines.text and (not mark.changed or lines.is_changed(line))


def _own_words(lines: KnownLines, line: int, last_line: int) -> tuple[str, ...]:
    own: dict[str, None] = {}
    for number in range(line, min(last_line + 1, line + _MOST_LINES)):
        for word in lines.words(number):
            if all(line <= other <= last_line for other in lines.by_word[word]):
                own[word] = None
    return tuple(own)[:_MOST_WORDS]


def _code(lines: KnownLines, line: int, length: int) -> str | None:
    if not line:
        return lines.digest or None
    digests = [lines.digests.get(line + n, "") for n in range(min(length + 1, _MOST_LINES))]
    return "".join(digests) if digests and all(digests) else None


def _copies(lines: KnownLines, code: str, length: int, near: int) -> list[int]:
    starts = _nearest(lines.by_digest.get(code[: len(line_digest(""))], []), near)
    return [number for number in starts if _code(lines, number, length) == code]


def _nearest(numbers: list[int], line: int) -> list[int]:
    at = bisect(numbers, line)
    return numbers[max(0, at - _MOST_COPIES) : at + _MOST_COPIES]


def _neighbours(line: int, length: int) -> tuple[int, ...]:
    return line - 2, line - 1, line + length + 1, line + length + 2


def _around(lines: KnownLines, line: int, length: int) -> tuple[str, ...]:
    return tuple(lines.digests.get(number, "") for number in _neighbours(line, length))


def _agreeing(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return sum(bool(a) and a == b for a, b in zip(one, other, strict=False))
