"""The guide in each kit, as a page for a browser and as Markdown."""

import re
from collections.abc import Sequence
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from stationbook.paths import SOURCES
from stationbook.publishing.kit import plans
from stationbook.publishing.kit.lessons import Lesson
from stationbook.stations.station import Station


def guide_files(role: str, lessons: Sequence[Lesson], station: Station | None) -> dict[str, bytes]:
    """``README.md`` and ``README.html`` for the ``student`` or the ``instructor``."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES / "book" / "templates"),
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["text"] = _as_text
    facts = {
        "lessons": lessons,
        "station": station,
        "half_day": plans.half_day(lessons),
        "two_days": plans.two_days(lessons),
    }
    guide = templates.get_template(f"{role}.md")
    # A browser would show a notebook as raw JSON, so the page names each one and links none.
    markdown = guide.render(facts, notebook=lambda title, file: f"[{title}](<{file}>)")
    unlinked = guide.render(facts, notebook=lambda title, file: f"{title} `{file}`")
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(unlinked)
    title = markdown.partition("\n")[0].lstrip("# ")
    page = templates.get_template("guide.html").render(title=title, body=body)
    return {"README.md": markdown.encode(), "README.html": page.encode()}


def _as_text(text: Any) -> str:
    """Markdown that shows ``text`` as it is, with no more backslashes than that takes."""
    active = r"[\\`*\[\]<|$~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)](?= )"
    return re.sub(active, r"\\\g<0>", " ".join(str(text).split()))
