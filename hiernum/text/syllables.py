"""Scripts in which spaces do not mark off words: Chinese, Japanese, Korean, Thai, Lao, Khmer and Myanmar.

Their tokens are characters or syllables, so that a name is found without a dictionary of words. A katakana
word is one token, since the change of script shows its ends.
"""

import re
from unicodedata import normalize

_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_THAI_LAO = "\u0e01-\u0e4e\u0e81-\u0ecf\u0edc-\u0edf"
_KHMER_MYANMAR = "\u1780-\u17d3\u1000-\u103f\u1050-\u108f"
SCRIPTS = f"\u3041-\u309f{_KATAKANA}{_HAN}{_HANGUL}{_THAI_LAO}{_KHMER_MYANMAR}"
NAME_DOTS = "・･"  # join the parts of a katakana name, as a hyphen does

# Thai and Lao write some vowels before their consonant. Other vowels and the tones come after it.
_LEADING = "\u0e40-\u0e44\u0ec0-\u0ec4"
_FOLLOWING = "\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebd\u0ec8-\u0ecd"
_KHMER_MYANMAR_SIGNS = "\u17b4-\u17d1\u17d3\u102b-\u1038\u103a-\u103e"

CHARACTER = "[\u3041-\u30fa\u3400-\u9fff][\u3099\u309a]?"
SYLLABLE = rf"""
      [{_KATAKANA}][{_KATAKANA}\u3099\u309a]*+
    | [\u1100-\u115f][\u1160-\u11ff]*+                               # Hangul in decomposed form
    | [{_LEADING}]?(?:ห(?=[งญนมยรลว]))?[{_THAI_LAO}][{_FOLLOWING}]*+   # that ห only sets the tone
    | [{_KHMER_MYANMAR}]
      (?: [\u17d2\u1039][{_KHMER_MYANMAR}]                           # a stacked consonant
        | [\u1000-\u1021]\u1037?\u103a | [\u1780-\u17a2]\u17cb       # a consonant marked as final
        | [{_KHMER_MYANMAR_SIGNS}] )*+
    | [{SCRIPTS}][\u3099\u309a]?"""

# What Korean attaches to a noun: particles, the plural, and forms of "to be".
_PARTICLES = """
    이 가 은 는 을 를 의 에 에서 에게 에게서 한테 께 께서 와 과 랑 이랑 하고 로 으로 로서
    으로서 로써 으로써 도 만 부터 까지 보다 처럼 같이 마다 조차 마저 밖에 뿐 나 이나 든지
    이든지 란 이란 라는 이라는 라고 이라고 라면 이라면 들 등 이다 입니다 입니까 이에요 예요 이야
    이고 이며 이면 이라 이지만 인 인지 인데 인가 인가요 일 임 였다 이었다 였고 이었고 였습니다
    이었습니다 였어요 이었어요 때문에"""
_SCRIPT = re.compile(f"[{SCRIPTS}]")
_INSIDE_KOREAN = re.compile(f"(?<=[{_HANGUL}])[{_HANGUL}]")
_OPEN_THAI = re.compile(
    "(?<=[\u0e31\u0e47])|(?<=\u0e31[\u0e48-\u0e4b])"
)  # vowels that need a final consonant
_ENDING = re.compile(f"(?:{'|'.join(_PARTICLES.split())}){{1,3}}(?![{_HANGUL}])")
# A Thai consonant that closes the syllable before it. It has no vowel of its own, and either no consonant
# follows, or it is a usual final and the next consonant starts a syllable without it.
_THAI_FINAL = re.compile(
    f"(?<=[{_THAI_LAO}])(?:[ก-ฮ](?![ก-ฮ{_FOLLOWING}])|[กงดนบมยว](?![รลวหอ])[ก-ฮ][{_FOLLOWING}](?<!\u0e4c))"
)


def has_syllables(text: str) -> bool:
    """Return whether a text has any of these scripts."""
    return not text.isascii() and bool(_SCRIPT.search(text))


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` visibly starts or ends inside a Korean or Thai word.

    >>> cuts_a_word("위암이 있다", 0, 2), cuts_a_word("암호가 있다", 0, 1), cuts_a_word("ยาว", 0, 2)
    (False, True, True)
    """
    if _INSIDE_KOREAN.match(text, start) or _OPEN_THAI.match(text, start) or _THAI_FINAL.match(text, end):
        return True
    return bool(_INSIDE_KOREAN.match(text, end)) and not _ENDING.match(normalize("NFC", text[end : end + 40]))


def without_long_vowel(form: str) -> str:
    """Drop the final long-vowel mark that longer katakana words are written with or without.

    >>> without_long_vowel("サーバー"), without_long_vowel("スキー")
    ('サーバ', 'スキー')
    """
    return form.removesuffix("ー") if form[3:] else form
