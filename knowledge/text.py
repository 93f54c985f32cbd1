"""The forms of a text: as it is matched, as it is said, and without a segmenter's spaces."""

import re
import unicodedata
from functools import cache
from typing import Any

HAN = "\u3400-\u9fff\U00020000-\U0003134f"
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_LATIN = "A-Za-zÀ-ɏ"
# A space is real where it parts two Latin words or numbers, which would otherwise fuse.
_SEGMENTER_SPACE = re.compile(rf"(?<![{_LATIN}0-9]) | (?![{_LATIN}0-9])")
_RAISABLE = "0123456789+-−()n "
_RAISE = str.maketrans(_RAISABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ ")
_TITLE_MARKS = re.compile(r"《([^《》]+)》")


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


class _Folding(dict[int, str]):
    """A `str.translate` table that works out each character when it is first met."""

    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFKC", chr(code)).lower()
        if _HAN_CHARACTER.fullmatch(folded):
            folded = _simplifier().convert(folded)
        self[code] = folded if len(folded) == 1 else chr(code)
        return self[code]


_FOLDING = _Folding({ord(dot): "·" for dot in "•・･‧∙⋅"} | {ord("妳"): "你"})


def fold(text: str) -> str:
    """Even out width, case, Traditional characters and middle dots. The length is kept."""
    return text.translate(_FOLDING)


def _split_qualifier(name: str) -> tuple[str, str]:
    """Part a name from its closing brackets, which may nest: 陈睿（副县长（挂职））."""
    if name.endswith(("）", ")")):
        depth = 0
        for index in range(len(name) - 1, 0, -1):
            depth += (name[index] in "）)") - (name[index] in "（(")
            if depth == 0:
                return name[:index].rstrip() or name, name[index + 1 : -1].strip()
    return name, ""


def spoken(name: str) -> str:
    """The name as one says it: 王明（画家） is 王明, and 《霸王别姬》 is 霸王别姬."""
    bare = _split_qualifier(name)[0]
    title = _TITLE_MARKS.fullmatch(bare)
    return title[1] if title else bare


def qualifier(name: str) -> str:
    """What tells a name from its namesakes: 画家 for 王明（画家）, else nothing."""
    return _split_qualifier(name)[1]


def raised(text: str) -> str:
    """A superscript as plain text, so that 10³ does not become 103."""
    if not text.strip(_RAISABLE):
        return text.translate(_RAISE)
    return f"^{text}" if text[0].isdigit() else text


def unsegment(text: str) -> str:
    """Remove the spaces that a word segmenter put in, keeping those between Latin words."""
    return _SEGMENTER_SPACE.sub("", " ".join(text.split()))


def search_terms(text: str) -> list[str]:
    """Characters and their pairs, which match where a short text's words would be cut apart."""
    runs = re.findall(r"\w+", fold(text))
    return [run[at : at + n] for run in runs for n in (1, 2) for at in range(len(run) - n + 1)]
