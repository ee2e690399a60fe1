"""What a user asked to run: stations, and parameters typed as text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from stationbook.chapter.contents import READING_OPTIONS, Entry
from stationbook.chapter.parameters import KINDS
from stationbook.errors import InputError
from stationbook.stations.loading import load
from stationbook.stations.station import Station

Setting = tuple[str, str]


@dataclass(frozen=True)
class Request:
    """One station, its chapters, and ``(name, text)`` settings of which the later one wins."""

    source: str
    entries: Sequence[Entry]
    settings: Sequence[Setting] = field(default_factory=list)
    name: str = ""

    def check(self) -> None:
        """Refuse a setting that no chosen chapter has, or that one of them cannot take."""
        valid = dict.fromkeys(name for entry in self.entries for name in entry.settable)
        del valid["station"]
        for name, _ in self.settings:
            if name not in valid:
                raise InputError(
                    f"No chosen chapter has a parameter {name!r} to set. "
                    f"The valid names are: {', '.join(valid)}."
                )
        for entry in self.entries:
            entry.check(self.parameters(entry))

    def parameters(self, entry: Entry) -> dict[str, Any]:
        """All of a chapter's parameters, each of the same kind as its default."""
        values = entry.settable | {"station": self.source}
        for name, default in entry.settable.items():
            if texts := [text for key, text in self.settings if key == name]:
                try:
                    values[name] = convert(texts, default)
                except (ValueError, KeyError, yaml.YAMLError):
                    kind = KINDS[type(default)]
                    raise InputError(f"{name} must be {kind}, not {texts[-1]!r}.") from None
        return values

    @property
    def options(self) -> dict[str, Any]:
        """The parameters that say how to read the station."""
        parameters = self.parameters(self.entries[0])
        return {name: parameters[name] for name in READING_OPTIONS}

    def load(self) -> Station:
        return load(self.source, name=self.name, **self.options)


def convert(texts: list[str], default: Any) -> Any:
    if isinstance(default, list):
        items = [
            item
            for text in texts
            for item in (yaml.load(text, yaml.BaseLoader) if text.startswith("[") else [text])
        ]
        return [convert([item], default[0] if default else "") for item in items if item]
    if isinstance(default, bool):
        return {"true": True, "false": False}[texts[-1].lower()]
    return type(default)(texts[-1])
