"""Rendering the built-in templates, and users' own, in Jinja2's sandbox."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from traceback import walk_tb
from typing import Any

from jinja2 import (
    BaseLoader,
    Environment,
    StrictUndefined,
    Template,
    TemplateNotFound,
    pass_context,
)
from jinja2.exceptions import TemplateSyntaxError
from msgspec import Struct

from reviewbot.render.sandbox import BoundedEnvironment, watched
from reviewbot.util import figures
from reviewbot.util.errors import UserError
from reviewbot.util.limits import MAX_TEMPLATE_OUTPUT
from reviewbot.util.text import Markdown, plural

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout has it beside it.
TEMPLATES_FOLDER = _PACKAGE / "templates"
if not TEMPLATES_FOLDER.is_dir():
    TEMPLATES_FOLDER = _PACKAGE.parent / "templates"


class Dialect(Struct, frozen=True):
    """How values are made safe: as prose, which every value is by default, or as a name."""

    prose: Callable[[str], str]
    name: Callable[[str], str]


class TemplateFile(Struct, frozen=True):
    name: str
    text: str | None = None  # None for a built-in template


def render(source: TemplateFile, dialect: Dialect, values: Mapping[str, Any], rows: int) -> str:
    """Render a template, whose `top` filter keeps `rows` items and `rest` counts the others."""
    values = {**values, "_rows": rows}
    if source.text is None:
        return _compiled(source, dialect).render(values)
    try:
        with watched():
            return _bounded(_compiled(source, dialect), values)
    except Exception as error:  # a template can raise whatever Python can
        raise UserError(f"{source.name}{_line(error)}: {error}. Correct the template.") from None


def _bounded(template: Template, values: Mapping[str, Any]) -> str:
    chunks, size = [], 0
    for chunk in template.generate(values):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_TEMPLATE_OUTPUT:
            raise OverflowError(
                f"its output is over the limit of {MAX_TEMPLATE_OUTPUT:,} characters"
            )
    return "".join(chunks)


def _line(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f", line {error.lineno}"
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
    if not lines:
        return ""
    return f", line {lines[-1]}"


@cache
def _compiled(source: TemplateFile, dialect: Dialect) -> Template:
    environment = _environment(dialect)
    if source.text is None:
        return environment.get_template(source.name)
    return environment.from_string(source.text)


class _BuiltIn(BaseLoader):
    def __init__(self) -> None:
        self._paths = set(TEMPLATES_FOLDER.rglob("*.j2"))

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:
        path = TEMPLATES_FOLDER / template
        if path not in self._paths:
            raise TemplateNotFound(template, f"`{template}` is not a built-in template")
        return path.read_text(encoding="utf-8"), str(path), None


@cache
def _environment(dialect: Dialect) -> Environment:
    @pass_context  # so that no expression is worked out at compile time, outside the limits
    def escape(_: Any, value: Any) -> Any:
        if isinstance(value, Markdown | int | float):
            return value
        return dialect.prose(str(value))

    environment = BoundedEnvironment(
        loader=_BuiltIn(),
        undefined=StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
    )
    environment.filters |= {
        "code": lambda value: Markdown(dialect.name(str(value))),
        "number": lambda value: Markdown(figures.number(value)),
        "percent": lambda value: Markdown(figures.percent(value).replace("<", "under ")),
        "dollars": lambda value: Markdown(figures.dollars(value).replace("<", "under ")),
        "size": lambda value: Markdown(figures.size(value)),
        "plural": lambda count, *nouns: Markdown(plural(count, *nouns)),
        "top": pass_context(lambda context, items: list(items)[: context["_rows"]]),
        "rest": pass_context(lambda context, items: len(list(items)[context["_rows"] :])),
    }
    return environment
