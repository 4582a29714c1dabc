"""The ways to write a number and its unit in English: "21" and "twenty-one", "5mg" and "5 milligrams"."""

import re
from collections.abc import Iterator
from itertools import chain, product
from math import prod

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(enumerate(_SMALL.split())) | dict(zip(range(20, 100, 10), _TENS.split(), strict=True))
_VALUES = {word: value for value, word in _WORDS.items()}
_SCALES = {"thousand": 1000, "hundred": 100}
NUMBER_WORDS = frozenset([*_VALUES, *_SCALES])
_DIGITS = {word: str(value) for word, value in _VALUES.items()}
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?![\d-]))")
_LARGEST, _MOST_WORDS = 4, 7  # digits and words of a number that is written both ways

# Each unit's symbols, then its name.
_UNIT_TABLE = """mg milligram, g gm gram, kg kilogram, mcg μg ug microgram, ng nanogram, ml milliliter,
    l liter, dl deciliter, cl centiliter, mm millimeter, cm centimeter, m meter, km kilometer, nm nanometer,
    mmol millimole, meq milliequivalent, iu unit, oz ounce, lb lbs pound, ft foot, inch, gal gallon, qt quart,
    h hr hrs hour, min minute, sec second, ms millisecond, wk week, yr yrs year, v volt, w watt, kw kilowatt,
    hz hertz, kb kilobyte, mb megabyte, gb gigabyte, tb terabyte, kcal kilocalorie, mah, mmhg, % percent"""
_UNITS = {form: forms for forms in map(str.split, _UNIT_TABLE.split(",")) for form in forms}
_UNITS |= {"feet": _UNITS["ft"], "inches": _UNITS["inch"], "µg": _UNITS["ug"]}
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)([^\W\d]*)")

# Roman numerals of one letter are numbers only after such a word. Longer ones are handled as roots.
_NUMBERED = frozenset(["type", "stage", "grade", "class", "phase", "level", "factor", "group", "complex"])
_ROMAN = {"I": "1", "V": "5", "1": "I", "5": "V", "one": "I", "five": "V"}
_MOST_SPELLINGS = 40

Spellings = list[list[str]]  # each is a list of tokens


def in_digits(form: str) -> str:
    """Rewrite a number word, or a number with commas, in plain digits. Return "" for any other word.

    >>> in_digits("two"), in_digits("1,000mg"), in_digits("twin")
    ('2', '1000mg', '')
    """
    return _THOUSANDS_COMMA.sub("", form) if "," in form else _DIGITS.get(form, "")


def is_number(token: str) -> bool:
    """Return whether a token may start a number."""
    return token[0].isdigit() or token in _ROMAN or token.lower() in NUMBER_WORDS


def continues(first: str, second: str) -> bool:
    """Return whether two words are parts of one number: "twenty five" and "five hundred", not "two three"."""
    if first in _SCALES or second in _SCALES:
        return first in NUMBER_WORDS and second in NUMBER_WORDS
    return _VALUES.get(first, 0) >= 20 and 0 < _VALUES.get(second, 0) < 10


def respellings(tokens: list[str]) -> Spellings:
    """Return a name's tokens with its numbers and units in their other spellings, beyond `in_digits`.

    >>> respellings(["trisomy", "21"]), respellings(["5mg"])
    ([['trisomy', 'twenty', 'one']], [['5', 'mg'], ['5', 'milligram']])
    """
    pieces = list(_pieces(tokens))
    if prod(map(len, pieces)) <= _MOST_SPELLINGS:
        choices = list(product(*pieces))
    else:  # too many to mix, so each is written in the same style
        styles = range(max(map(len, pieces)))
        choices = [tuple(piece[style % len(piece)] for piece in pieces) for style in styles]
    return [other for choice in choices if (other := list(chain.from_iterable(choice))) != tokens]


def _pieces(tokens: list[str]) -> Iterator[Spellings]:
    """Cut a name into quantities and other tokens, and yield the spellings of each."""
    place = 0
    while place < len(tokens):
        first, token = place, tokens[place]
        if not is_number(token):
            place += 1
            yield [[token]]
            continue
        number, unit, place = _read_number(tokens, place)
        if not unit and number and place < len(tokens) and (unit := _unit(tokens[place])):
            place += 1
        own = tokens[first:place]
        if unit:
            others = [[number, form] for form in unit]
            others += [
                [number + form] for form in unit if form.isalpha() and (form != unit[-1] or not unit[1:])
            ]
            others += [[*words, form] for words in _spelt(number) for form in (unit[0], unit[-1])]
        elif token in _ROMAN and own == [token] and first and tokens[2:]:
            others = [[_ROMAN[token]]] if tokens[first - 1].lower() in _NUMBERED else []
        elif number and len(own) < len(tokens):
            others = [[number], *_spelt(number)] if own[1:] else _spelt(number)
        else:
            others = []
        lowered = [token.lower() for token in own]
        yield [own, *(other for other in others if other != lowered)]


def _read_number(tokens: list[str], place: int) -> tuple[str, list[str], int]:
    """Return the digits of the number at `place` or "", any unit that is joined to it, and the next place."""
    if written := _NUMBER.fullmatch(tokens[place]):
        unit = _unit(written[2])
        return written[1] if unit or not written[2] else "", unit, place + 1
    stop, previous, thousands, rest = place, "", 0, 0
    for after, word in enumerate(map(str.lower, tokens[place : place + _MOST_WORDS]), place + 1):
        if word == "and" and previous in _SCALES:
            continue
        if not (continues(previous, word) if previous else word in _VALUES):
            break
        stop, previous = after, word
        if word == "thousand":
            thousands, rest = 1000 * rest, 0
        else:
            rest = 100 * rest if word == "hundred" else rest + _VALUES[word]
    return str(thousands + rest) if previous else "", [], max(stop, place + 1)


def _unit(token: str) -> list[str]:
    """Return the spellings of a unit, or [] if the token is none. "5G" and "3M" have no grams or meters."""
    form = token if token in ("G", "M", "H") else token.lower().replace("tre", "ter")
    return _UNITS.get(form) or (_UNITS.get(form.removesuffix("s"), []) if form[2:] else [])


def _spelt(number: str) -> Spellings:
    """Return a whole number in words, without and with "and". Return [] if it takes only one word."""
    number = in_digits(number) or number
    if not number.isdecimal() or number[0] == "0" or len(number) > _LARGEST or int(number) in _WORDS:
        return []
    rest, large = int(number), []
    for word, scale in _SCALES.items():
        times, rest = divmod(rest, scale)
        large += [_WORDS[times], word] if times else []
    parts = [rest] if rest in _WORDS else [rest - rest % 10, rest % 10]
    small = [_WORDS[part] for part in parts if part]
    return [large + small, [*large, "and", *small]] if large and small else [large + small]
