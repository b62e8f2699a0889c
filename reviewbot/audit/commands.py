"""Which lines of which files a shell command prints. What is not understood prints none."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviewbot.audit.record import END
from reviewbot.model.ranges import Span, Spans, intersect, merge

_LONGEST_COMMAND = 10_000
_EVERYTHING = ((1, END),)
_ERROR_REDIRECT = re.compile(r"(?<=\s)2>(?:&1| ?/dev/null)")
_LOOP = re.compile(r"\bfor (\w+) in ([^;\n]{1,2000})[;\n]\s*do\s(.{1,500}?)[;\n]\s*done\b", re.S)
_SED_PRINT = re.compile(r"\s*(\d{1,9})(?:,(\$|\+?\d{1,9}))?\s*p\s*")
_AWK_RANGE = re.compile(r"NR *>= *(\d{1,9}) *&& *NR *<= *(\d{1,9})(?: *\{ *print[^}]*\$0[^}]*\})?")
_COUNT_OPTION = re.compile(r"(?:-n ?|--lines[= ]|-(?=\d))(\+?)(\d{1,9})")


@dataclass(frozen=True, slots=True)
class View:
    path: str
    lines: Spans  # empty if they cannot be told from the command, as with `tail`
    revision: str = ""


def views(command: str) -> list[View | None]:
    """Return what a command line prints, in order. None stands for any other output."""
    found: list[View | None] = []
    folder = ""
    for stages in _pipelines(_script(command)):
        if stages[0][:1] == ["cd"]:
            folder = posixpath.join(folder, *stages[0][1:2])
            continue
        shown = _piped(stages)
        found += [
            v if v.revision else replace(v, path=posixpath.join(folder, v.path)) for v in shown
        ]
        found += [] if shown else [None]
    return found


def _script(command: str) -> str:
    """Take the script out of `bash -lc '...'`, and unroll a loop over files."""
    if len(command) > _LONGEST_COMMAND or "<<" in command:
        return ""
    if re.match(r"\S*sh +-l?c ", command):
        command = "".join(_words(command)[2:3])
    return _ERROR_REDIRECT.sub("", _LOOP.sub(_unrolled, command).replace("\\\n", " "))


def _unrolled(loop: re.Match[str]) -> str:
    pieces = re.split(rf"\$\{{?{loop[1]}\b\}}?", loop[3])
    return ";".join(item.join(pieces) for item in _words(loop[2])[:100] if len(pieces) < 10)


def _words(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:
        return []


def _pipelines(script: str) -> Iterator[list[list[str]]]:
    stages: list[list[str]] = [[]]
    certain = True  # what follows `||` may not have run
    for word in [*_words(script), ";"]:
        if word.strip("\n") == "|":
            stages.append([])
        elif word and not word.strip(";&|\n"):
            if certain and all(stages):
                yield stages
            stages, certain = [[]], not word.startswith("||")
        else:
            stages[-1].append(word)


def _piped(stages: list[list[str]]) -> list[View]:
    if any(word.startswith((">", "&>")) for stage in stages for word in stage):
        return []
    shown = _source(stages[0])
    for stage in stages[1:]:
        window = _window(stage)
        if window is None or window[1]:
            return []
        if window[0] != _EVERYTHING:
            # Of several files run together, only the first has known line numbers.
            shown = [replace(view, lines=_within(view.lines, window[0])) for view in shown[:1]]
    return shown


def _source(words: list[str]) -> list[View]:
    if match := re.fullmatch(r"git (?:--no-pager )?show ([^\s:]+):(.+)", " ".join(words)):
        return [View(match[2], _EVERYTHING, match[1])]
    lines, paths = _window(words) or ((), [])
    if words[0].endswith(("sed", "awk")):  # these number on through all their files
        paths = paths[:1]
    return [View(path, lines) for path in paths]


def _window(words: list[str]) -> tuple[Spans, list[str]] | None:
    """Return the lines that a viewer passes on, and the files that it names."""
    program, options = posixpath.basename(words[0]), " ".join(words[1:])
    operands = [word for word in words[1:] if not re.fullmatch(r"-.*|\+?\d+|<", word)]
    if program in ("cat", "nl", "bat", "less", "more") and not re.search(
        r"(^| )-r|-range", options
    ):
        return _EVERYTHING, operands
    if program in ("head", "tail"):
        return _end_lines(program, options), operands
    if program == "sed" and "-n" in words and "-i" not in words and operands:
        prints = [_SED_PRINT.fullmatch(part) for part in operands[0].strip("; ").split(";")]
        spans = [_sed_span(match) for match in prints if match]
        return (merge(spans), operands[1:]) if all(prints) else None
    if program == "awk" and operands and (match := _AWK_RANGE.fullmatch(operands[0])):
        return _within(_EVERYTHING, ((int(match[1]), int(match[2])),)), operands[1:]
    return None


def _end_lines(program: str, options: str) -> Spans:
    given = _COUNT_OPTION.search(options)
    if re.search(r"(^| )(-c|--bytes|-n ?-)", options):
        return ()
    if program == "head":
        return _within(_EVERYTHING, ((1, int(given[2]) if given else 10),))
    return ((max(1, int(given[2])), END),) if given and given[1] else ()


def _sed_span(match: re.Match[str]) -> Span:
    first, last = int(match[1]), match[2] or match[1]
    if last == "$":
        return first, END
    return first, max(first, int(last) + (first if last.startswith("+") else 0))


def _within(lines: Spans, window: Spans) -> Spans:
    """Return the lines that are left when a second viewer cuts a first one's output."""
    if len(lines) != 1:
        return ()
    shift = lines[0][0] - 1
    return intersect(lines, tuple((a + shift, b + shift) for a, b in window if a <= b))
