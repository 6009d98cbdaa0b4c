"""How a user wants a search run and shown, whatever it is for."""

import math
import os
import re
import sys
from enum import StrEnum
from typing import NamedTuple

from ppl_rdf.languages.project import read_settings
from ppl_rdf.languages.registry import WRITABLE
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.saving import StrPath

SETTINGS = ("format", "detail", "min-hits", "max-hits", "max-delay")
FORMATS = ("text", "json", *WRITABLE)
USUAL_HITS = 20

_ALIASES = {"spark-l": "spark", "owls": "owl-s", "ttl": "turtle", "every-step": "steps"}
_DURATION = re.compile(r"([0-9]*\.?[0-9]+(?:e-?[0-9]{1,2})?) *(ms|s|)")


class Detail(StrEnum):
    NAMES = "names"
    OUTLINE = "outline"  # the steps at the top level
    STEPS = "steps"  # every step


class Profile(NamedTuple):
    format: str = "text"
    detail: Detail = Detail.NAMES
    min_hits: int = 0
    max_hits: int | None = None
    max_delay: float = math.inf

    @property
    def most(self) -> int:
        """How many hits to keep."""
        return max(USUAL_HITS, self.min_hits) if self.max_hits is None else self.max_hits

    def but(self, setting: str, value: object) -> "Profile":
        """This profile with one of `SETTINGS` changed. The value may be given as text."""
        text = str(value).strip().lower()
        match setting:
            case "format":
                return self._replace(format=_one_of(setting, text, FORMATS))
            case "detail":
                return self._replace(detail=Detail(_one_of(setting, text, tuple(Detail))))
            case "min-hits":
                return self._replace(min_hits=_count(setting, text, 0))
            case "max-hits":
                most = sys.maxsize if text == "all" else _count(setting, text, 1)
                return self._replace(max_hits=most)
            case "max-delay":
                return self._replace(max_delay=_seconds(text))
        raise InputError.at(f"{setting!r} is none of the settings {', '.join(SETTINGS)}")


def read_profile(file: StrPath) -> Profile:
    """The profile in a TOML file, whose keys are the `SETTINGS`."""
    profile, name = Profile(), os.fspath(file)
    for setting, value, position in read_settings(name, SETTINGS):
        try:
            profile = profile.but(setting, value)
        except InputError as fault:
            raise InputError.at(fault.diagnostics[0].message, position, name) from None
    return profile


def usual_name(text: str) -> str:
    """The name of a format or a level of detail as we spell it."""
    name = "-".join(text.lower().split())
    return _ALIASES.get(name, name)


def _one_of(setting: str, text: str, known: tuple[str, ...]) -> str:
    if usual_name(text) not in known:
        raise InputError.at(f"{setting} must be one of {', '.join(known)}, not {text!r}")
    return usual_name(text)


def _count(setting: str, text: str, least: int) -> int:
    if not re.fullmatch("[0-9]{1,15}", text) or int(text) < least:
        raise InputError.at(f"{setting} must be a whole number from {least}, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    if len(text) > 30 or not (duration := _DURATION.fullmatch(text)):
        raise InputError.at(f"max-delay must be seconds, such as 2, 0.5 or 50ms, not {text!r}")
    return float(duration[1]) / (1000 if duration[2] == "ms" else 1)
