"""One refusal for all that is in doubt, ending in options that have been seen to work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from stationbook.errors import InputError
from stationbook.stations.files.hints import Hints, looks_garbled

T = TypeVar("T")
MOST_DOUBTS = 8


class Doubt(InputError):
    """Something that stops the reading until the user settles it.

    Parameters
    ----------
    text : str
    columns, select
        The ``--column`` and ``--select`` options with which the reading can go on.
    supported : bool
        Whether the values support those options. If not, they serve only to find further doubts.
    """

    def __init__(
        self, text: str, columns: Sequence[str] = (), select: str = "", supported: bool = False
    ) -> None:
        super().__init__(text)
        self.text, self.columns, self.select, self.supported = text, columns, select, supported
        self.opening = ""


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Name the source in whatever goes wrong inside."""
    opening = f"Cannot read {source}. "
    try:
        yield
    except Doubt as doubt:
        doubt.opening = opening
        raise
    except (InputError, OSError) as error:
        raise InputError(f"{opening}{error}") from error
    except MemoryError:
        raise InputError(
            f"{opening}It is too large for the memory that is free. Keep one station and the "
            "columns that you need."
        ) from None


def settle(read: Callable[[Hints], T], hints: Hints) -> T:
    """Return ``read(hints)``, or refuse with every doubt at once.

    After each doubt the source is read again with the options that answer it. So the ``Try:``
    line is offered only when a whole reading with exactly those options has succeeded.
    """
    found: list[tuple[str, str]] = []
    line = ""
    options: dict[str, str] = {}
    select, supported = "", True
    while len(found) < MOST_DOUBTS:
        attempt = hints.afresh(options.values(), select)
        try:
            result = read(attempt)
        except Doubt as doubt:
            if (doubt.opening, doubt.text) in found:
                break
            found.append((doubt.opening, doubt.text))
            if not (doubt.columns or doubt.select):
                break
            options |= {option.rpartition("=")[0]: option for option in doubt.columns}
            select, supported = doubt.select or select, supported and doubt.supported
        except InputError as error:
            if not found:
                raise
            if supported:
                found.append((found[-1][0], str(error).removeprefix(found[-1][0])))
            break
        else:
            if not found:
                return result
            # A column's number would mean another column in another layout.
            by_number = any(header.startswith("#") for header in options)
            if supported and not (by_number and len(set(map(tuple, attempt.headers))) > 1):
                line = "\nTry: " + " ".join(f'--column "{each}"' for each in options.values())
            break
    garbled = any(looks_garbled(header) for table in attempt.headers for header in table)
    aside = " Its headers look garbled: see --encoding." if garbled else ""
    raise InputError(_together(found) + aside + line)


def _together(found: list[tuple[str, str]]) -> str:
    opening = found[0][0]
    texts = [text if where == opening else where + text for where, text in found]
    if len(texts) == 1:
        return opening + texts[0]
    return f"{opening}Several things are in doubt:\n" + "\n".join(f"- {text}" for text in texts)
