"""A notebook as a chapter: its metadata, what it shows and keeps, and its exercises."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stationbook.chapter.study import Chapter

__all__ = ["Chapter"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that listing the chapters does not wait for matplotlib.
    if name == "Chapter":
        from stationbook.chapter.study import Chapter

        return Chapter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
