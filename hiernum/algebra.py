"""Hierarchical numbers: paths from the top of a taxonomy, their similarity S, and the sign rule."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from math import fsum
from operator import index

from hiernum.errors import HiernumError

SEPARATOR = ".-1."
_DOTTED = re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})*")
_DOTLESS = re.compile(r"[+-]?[0-9]+")
_BINARY = re.compile(r"[+-]?[01]*0")


@dataclass(frozen=True, order=True, slots=True)
class HierNum:
    """A path from the top of a taxonomy, such as 0.1.14. Sorting numbers walks their tree depth first.

    Attributes:
        parts: Non-negative integers. Each says which child the path takes at that level.
        negative: Whether the concept is denied. The sign is no part of the path, so ancestry ignores it.

    >>> a = HierNum.parse("0.1.1.1")
    >>> a.common_ancestor(HierNum.parse("0.1.0"))
    HierNum('0.1')
    >>> len(a), str(-a.parent), a.binary()
    (4, '-0.1.1', '0101010')
    """

    parts: tuple[int, ...]
    negative: bool = False

    def __post_init__(self) -> None:
        try:
            parts = tuple(map(index, self.parts))
        except TypeError:
            parts = ()
        if not parts or min(parts) < 0:
            raise HiernumError(
                f"A hierarchical number needs one or more non-negative integers, not {self.parts!r}. "
                "To read one from text, use HierNum.parse."
            )
        object.__setattr__(self, "parts", parts)

    @classmethod
    def parse(cls, text: str, *, dotless: bool = False) -> HierNum:
        """Read a number from text.

        Args:
            text: An optional sign and parts joined by dots, such as `0.1.14`.
            dotless: Read each digit as one part, as in `011`.
        """
        if dotless:
            digits, negative = _unsigned(text, _DOTLESS, "digits, such as 011")
            return cls(tuple(map(int, digits)), negative)
        if isinstance(text, str) and SEPARATOR in text:
            raise HiernumError(f"{text!r} holds several numbers. Read it with hiernum.algebra.parse_set.")
        digits, negative = _unsigned(text, _DOTTED, "non-negative integers joined by dots, such as 0.1.14")
        return cls(tuple(map(int, digits.split("."))), negative)

    @classmethod
    def from_binary(cls, text: str) -> HierNum:
        """Read a number in the form that `binary` writes.

        Args:
            text: An optional sign, then ones and zeros that end in a zero.
        """
        bits, negative = _unsigned(text, _BINARY, "ones and zeros that end in a zero, such as 010110")
        return cls(tuple(map(len, bits[:-1].split("0"))), negative)

    def binary(self) -> str:
        """Write each part d as d ones and a zero, so an ancestor's form is a prefix of its descendants'."""
        return self._sign + "".join("1" * part + "0" for part in self.parts)

    def dotless(self) -> str:
        """Write each part as one digit, without dots. Refuse a part above 9."""
        if max(self.parts) > 9:
            raise HiernumError(f"{self} has a part above 9, so it has no dotless form. Use the binary form.")
        return self._sign + "".join(map(str, self.parts))

    @property
    def parent(self) -> HierNum | None:
        """The number without its last part, or None for a number of one part."""
        return HierNum(self.parts[:-1], self.negative) if len(self) > 1 else None

    def child(self, part: int) -> HierNum:
        """Return the number of one of this number's children.

        Args:
            part: The child's position among its siblings, from 0.
        """
        return HierNum((*self.parts, part), self.negative)

    def is_ancestor_of(self, other: HierNum) -> bool:
        """Tell whether this number is a proper prefix of another.

        Args:
            other: The possible descendant.
        """
        return len(self) < len(other) and other.parts[: len(self)] == self.parts

    def common_ancestor(self, *others: HierNum) -> HierNum | None:
        """Return the longest shared prefix, or None if even the first parts differ.

        It is negative only if all the numbers are.

        Args:
            others: The numbers to compare with this one.
        """
        numbers = (self, *others)
        length = _shared_length(*numbers)
        return HierNum(self.parts[:length], all(n.negative for n in numbers)) if length else None

    @property
    def _sign(self) -> str:
        return "-" if self.negative else ""

    def __neg__(self) -> HierNum:
        return HierNum(self.parts, not self.negative)

    def __len__(self) -> int:
        return len(self.parts)

    def __str__(self) -> str:
        return self._sign + ".".join(map(str, self.parts))

    def __repr__(self) -> str:
        return f"HierNum('{self}')"


def _unsigned(text: str, form: re.Pattern[str], expected: str) -> tuple[str, bool]:
    """Check `text` against `form`, and return its digits and whether it is negative."""
    if not isinstance(text, str) or not form.fullmatch(text.strip()):
        raise HiernumError(
            f"{text!r} is not a hierarchical number: expected an optional sign and {expected}."
        )
    return text.strip().lstrip("+-"), text.strip().startswith("-")


def _shared_length(*numbers: HierNum) -> int:
    levels = zip(*(number.parts for number in numbers), strict=False)
    return sum(1 for _ in takewhile(lambda level: len(set(level)) == 1, levels))


def parse_set(text: str, *, dotless: bool = False) -> tuple[HierNum, ...]:
    """Read the numbers of a concept that has several parents.

    Args:
        text: Numbers with the part `-1` between them.
        dotless: Read each digit as one part, as `HierNum.parse` does.

    >>> parse_set("0.1.1.-1.0.0.1")
    (HierNum('0.1.1'), HierNum('0.0.1'))
    """
    pieces = re.split(r"(?<=[0-9])-1", text) if dotless else text.split(SEPARATOR)
    return tuple(HierNum.parse(piece, dotless=dotless) for piece in pieces)


def format_set(numbers: Iterable[HierNum]) -> str:
    """Join numbers into the text that `parse_set` reads."""
    return SEPARATOR.join(map(str, numbers))


def similarity(first: Iterable[HierNum], second: Iterable[HierNum]) -> float:
    """Return the paper's similarity S of two concepts, given their numbers.

    Two numbers v and w that share a prefix of L parts score 2L / (|v| + |w|), as in Wu and Palmer's measure.
    S is twice the sum of that over all pairs, divided by the count of numbers on both sides. It lies in 0..1
    for one number a side, and can pass 1 for several.

    Args:
        first: The numbers of one concept.
        second: The numbers of the other.

    >>> round(similarity(parse_set("0.1.1.1"), parse_set("0.1.0")), 4)
    0.5714
    """
    left, right = list(first), list(second)
    if not left or not right:
        raise HiernumError("S needs at least one number on each side, and one side has none.")
    total = fsum(2 * _shared_length(v, w) / (len(v) + len(w)) for v in left for w in right)
    return 2 * total / (len(left) + len(right))


def signed(s: float, mu: float) -> float:
    """Apply the paper's sign rule: return `s` if it is above `mu`, and otherwise `-s`.

    Args:
        s: A similarity.
        mu: The threshold.

    >>> signed(0.8, 0.5), signed(0.5, 0.5)
    (0.8, -0.5)
    """
    return s if s > mu else -s
