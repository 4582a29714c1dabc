"""Text to mentions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

_WORD = re.compile(r"\w+|[.;,!?]")


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    concept: str
    negated: bool = False


def _key(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(word.casefold().removesuffix("s") for word in words)


class Tagger:
    def __init__(self, onto: Any, *, nested: bool = False, ignore: Iterable[str] = ()) -> None:
        self.settings: dict[str, Any] = {"nested": nested, "ignore": sorted(ignore)}
        self._names = {_key(_WORD.findall(name.text)): id for id in onto for name in onto[id].names}
        for name in self.settings["ignore"]:
            self._names.pop(_key(_WORD.findall(name)), None)

    def tag(self, text: str, nested: bool | None = None) -> list[Mention]:
        nested = self.settings["nested"] if nested is None else nested
        words = list(_WORD.finditer(text))
        keys, found, free = _key(word[0] for word in words), [], 0
        for i in range(len(keys)):
            for j in range(min(len(keys), i + 10), i, -1):
                if keys[i:j] in self._names and (nested or i >= free):
                    negated = i > 0 and keys[i - 1] in ("no", "without", "без")
                    found.append(Mention(words[i].start(), words[j - 1].end(), self._names[keys[i:j]], negated))
                    free = j
        return found
