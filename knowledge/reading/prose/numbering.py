"""The numbers that Word and PowerPoint put before a list's items."""

from collections.abc import Callable

lazy import cn2an
lazy from roman_numerals import RomanNumeral


def _letters(count: int) -> str:
    return chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)


def _from(symbols: str) -> Callable[[int], str]:
    return lambda count: symbols[count - 1] if count <= len(symbols) else str(count)


def _run(first: str, length: int = 20) -> Callable[[int], str]:
    return _from("".join(chr(ord(first) + at) for at in range(length)))


# By the start of the format's name, in WordprocessingML and in DrawingML.
_FORMATS: dict[tuple[str, ...], Callable[[int], str]] = {
    ("chineseLegal", "ideographLegal"): lambda count: cn2an.an2cn(count, "up"),
    ("chinese", "japanese", "taiwanese", "ideographDigital", "ea1"): lambda n: cn2an.an2cn(n),
    ("ideographTraditional",): _from("甲乙丙丁戊己庚辛壬癸"),
    ("ideographZodiac",): _from("子丑寅卯辰巳午未申酉戌亥"),
    ("ideographEnclosedCircle",): _run("㈠", 10),
    ("decimalEnclosedCircle", "circleNum"): _run("①"),
    ("decimalEnclosedParen",): _run("⑴"),
    ("decimalEnclosedFullstop",): _run("⒈"),
    ("decimalZero",): "{:02}".format,
    ("lowerLetter", "alphaLc"): _letters,
    ("upperLetter", "alphaUc"): lambda count: _letters(count).upper(),
    ("lowerRoman", "romanLc"): lambda count: RomanNumeral(count).to_lowercase(),
    ("upperRoman", "romanUc"): lambda count: RomanNumeral(count).to_uppercase(),
    ("none",): lambda _: "",
}


def numeral(count: int, style: str) -> str:
    spell = next((spell for names, spell in _FORMATS.items() if style.startswith(names)), str)
    return spell(count) if 0 < count < 4000 else str(count)


def numbered(marker: str, text: str) -> str:
    """An item's text after its number. Chinese punctuation brings its own space."""
    marker = marker.strip()
    if not (marker and text.strip()):
        return text
    return marker + ("" if marker[-1] in "、）：．" else " ") + text.lstrip()
