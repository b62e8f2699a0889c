"""The passages of a guideline that code can break, without its build steps and descriptions."""

import re
from collections.abc import Iterator

from reviewbot.plan.background.sections import Section, sections
from reviewbot.plan.background.snippet import Snippet
from reviewbot.util.ranges import merge

TITLE_OF_RULES = re.compile(
    r"(?i)style|convention|coding|code (standard|guideline|quality)|principle|naming|compatib"
    r"|error handling|best practice"
)
_TITLE_OF_DEPENDENCIES = re.compile(r"(?i)dependenc")
_TITLE_OF_PROCESS = re.compile(
    r"(?i)releas|publish|triag|set(ting)? ?up|install|getting started|prerequisite|environment"
    r"|workflow|conduct|licen[cs]|\bcla\b|agreement|translat|sponsor|report|issue|debugg|running"
    r"|building|commit|branch|fork|merg|life ?cycle|community|contents|question"
    r"|\bbuild\b|command|quick ?start|personality"
    r"|(\bpr|pull.request).(title|description|template)"
)
_TITLE_OF_A_DESCRIPTION = re.compile(
    r"(?i)overview|architecture|structure|layout|components|director(y|ies)|stack|about|resources"
    r"|references"
)
_DEMAND = re.compile(
    r"(?i)\b(must|should|shall|never|always|avoid|do not|don't|prefer|require|ensure|make sure)\b"
    r"|\b(is|are) required\b"
    r"|^\W*(\d+\W+)?(add|use|write|include|keep|update|document|prefix|follow)\b"
)
_ABOUT_CODE = re.compile(
    r"(?i)\b(test|testcase|function|method|class|type|interface|comment|doc|godoc|docstring|name"
    r"|documentation|api|dependenc(y|ie)|error|exception|changelog|import|variable|constant|header"
    r"|log|secret|style)s?\b"
)
_ABOUT_PROCESS = re.compile(
    r"(?i)\b(fork|clone|branch|commit|squash|rebase|sign|issue|maintainer|draft|title|discuss"
    r"|install|run(s|ning)?\b|pass\b|label|feedback|submit|locally|steps|welcome|thank|interested)"
    r"|!\[|<(img|picture|source)\b"
)
_COMMAND = re.compile(r"(?i)run\b.*`\w+ [^`]*`|[^`]*`\w+ run\b")
_ITEM = re.compile(r"\s*([-*+]|\d+\.)\s")
_FENCE = re.compile(r"\s*(```|~~~)\s*(\w*)")
_NOT_CODE = frozenset({"sh", "bash", "shell", "console", "powershell", "mermaid", "text", ""})
_LONGEST_EXAMPLE = 12


def rules_in(guide: Snippet, is_for_people: bool, has_manifest: bool) -> list[Snippet]:
    """Return the rules. People's rules on dependencies count only if the change has a manifest."""
    parts: list[Snippet] = []
    for section in sections(guide):
        if has_manifest or not (is_for_people and _is_on_dependencies(section)):
            spans = merge((block.start, block.end) for block in _rules_of(section, is_for_people))
            parts += [guide.part(start, end) for start, end in spans]
    return parts


def demands_anything(guide: Snippet) -> bool:
    return any(map(_is_demand, _blocks(guide)))


def _rules_of(section: Section, is_for_people: bool) -> list[Snippet]:
    """Return a section of rules less its commands and charts; of any other, its demands.

    A guide for people is mostly process, so only a title makes a section one of rules. A file for
    agents is mostly rules, in any language, so only a title makes a section something else.
    """
    titles = section.titles[1:] or section.titles  # the first is often the guide's own
    is_process = any(map(_TITLE_OF_PROCESS.search, titles)) and not _is_of_rules(titles[-1])
    is_rules = any(map(_is_of_rules, section.titles))
    if is_for_people:
        if is_process:
            return []
        is_rules = is_rules or _is_on_dependencies(section)
    else:
        is_description = any(map(_TITLE_OF_A_DESCRIPTION.search, titles))
        is_rules = not is_process and (is_rules or not is_description)
    blocks = [block for block in _blocks(section.passage) if not _is_command(block)]
    if is_rules:
        return blocks
    demands = [block for block in blocks if _is_demand(block)]
    if is_for_people or is_process:
        return [block for block in demands if _is_on_code(block)]
    return demands


def _is_command(block: Snippet) -> bool:
    """Return whether it is something to run, a chart or a long listing."""
    if fence := _FENCE.match(block.lines[0]):
        return fence[2].lower() in _NOT_CODE or len(block.lines) > _LONGEST_EXAMPLE
    return len(block.trimmed().lines) == 1 and bool(_COMMAND.match(block.lines[0].lstrip("-*+ ")))


def _is_demand(block: Snippet) -> bool:
    return not _FENCE.match(block.lines[0]) and bool(_DEMAND.search(" ".join(block.lines)))


def _is_on_code(block: Snippet) -> bool:
    text = " ".join(block.lines)
    return bool(_ABOUT_CODE.search(text)) and not _ABOUT_PROCESS.search(text)


def _is_on_dependencies(section: Section) -> bool:
    return any(map(_TITLE_OF_DEPENDENCIES.search, section.titles))


def _is_of_rules(title: str) -> bool:
    return bool(TITLE_OF_RULES.search(title)) and not _TITLE_OF_PROCESS.search(title)


def _blocks(passage: Snippet) -> Iterator[Snippet]:
    """Yield each paragraph, list item and fenced block, with the blank lines after it."""
    start, is_fenced, has_ended = passage.start, False, False
    for number, line in enumerate(passage.lines, passage.start):
        is_fence = _FENCE.match(line) is not None
        begins = line.strip() and (has_ended or is_fence or _ITEM.match(line))
        if begins and not is_fenced and number > start:
            yield passage.part(start, number - 1)
            start = number
        is_fenced ^= is_fence
        has_ended = is_fence or not line.strip() or line.startswith("#")
    yield passage.part(start, passage.end)
