"""Prices, dates, sizes and other numbers in text, made comparable."""

import re
from functools import lru_cache
from typing import NamedTuple

from knowledge import fold

DATE, MONEY, PLAIN = "date", "money", ""
_UNITS: dict[str, dict[str, float]] = {
    MONEY: {"元": 1, "块钱": 1, "块": 1, "rmb": 1, "角": 0.1, "毛": 0.1},
    "dollars": {"美元": 1, "美金": 1},
    "euros": {"欧元": 1},
    "yen": {"日元": 1},
    "hong kong dollars": {"港元": 1, "港币": 1},
    "area": {"平方公里": 1e6, "平方千米": 1e6, "公顷": 1e4, "平方米": 1, "平米": 1, "亩": 666.67},
    "length": {"公里": 1e3, "千米": 1e3, "km": 1e3, "米": 1, "m": 1}
    | {"厘米": 0.01, "公分": 0.01, "cm": 0.01, "毫米": 0.001, "mm": 0.001},
    "mass": {"吨": 1e6, "公斤": 1e3, "千克": 1e3, "kg": 1e3, "斤": 500, "克": 1, "g": 1},
    "volume": {"升": 1e3, "l": 1e3, "毫升": 1, "ml": 1},
    "duration": {"个月": 43200, "天": 1440, "个小时": 60, "小时": 60, "分钟": 1, "秒": 1 / 60},
    "years": {"年": 1, "岁": 1},
    PLAIN: {"分": 1},
}
_UNIT_SIZES = {unit: (what, size) for what, units in _UNITS.items() for unit, size in units.items()}
_UNIT = "|".join(sorted(_UNIT_SIZES, key=len, reverse=True))
_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,18}(?:\.\d+)?"
_NUMERAL = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千点]{0,15}"
NUMBER = rf"[¥$]?(?:{_DIGITS}|{_NUMERAL}) ?[万亿]? ?(?:{_UNIT})?"
_QUANTITY = re.compile(
    rf"(?P<sign>公元前|(?<![\w ])-)?(?P<currency>[¥$])?(?P<number>{_DIGITS}|{_NUMERAL}) ?"
    rf"(?:[-~至到] ?[\d.]+ ?)?(?P<scale>[万亿])?[多余]? ?(?:(?P<unit>{_UNIT})(?![a-z]))?"
)
_DATE = re.compile(
    r"(?<![\d.])(?<!公元前)([12]\d{3})(?:年(?:(\d\d?)月(?:(\d\d?))?)?|[-/](\d\d?)(?!\d)(?:[-/](\d\d?))?"
    r"|\.(\d\d?)\.(\d\d?))"
)
_FREE = re.compile("免费|免票|不收费")


class Quantity(NamedTuple):
    """A date is its year with the month and day as decimals: 1993.0726."""

    amount: float
    dimension: str

    def fits(self, other: Quantity) -> bool:
        """Whether the two can be compared. A bare number can stand for any measure."""
        pair = {self.dimension, other.dimension}
        return len(pair) == 1 or PLAIN in pair or pair == {DATE, "years"}

    def agrees_with(self, other: Quantity) -> bool:
        """Dates agree as far as both go: 1993年 with 1993年7月."""
        if DATE not in (self.dimension, other.dimension):
            return abs(self.amount - other.amount) < 1e-9
        shorter, longer = sorted((_date_digits(self.amount), _date_digits(other.amount)), key=len)
        return longer.startswith(shorter)


def _date_digits(amount: float) -> str:
    return re.sub(r"(?:00)+$", "", f"{amount:.4f}")


def quantities_in(folded: str) -> list[Quantity]:
    """Dates first, then the other numbers. A Chinese numeral counts only with a unit."""
    found = []
    for date in _DATE.finditer(folded):
        year, month, day, *_ = [int(part) for part in date.groups() if part] + [0, 0]
        found.append(Quantity(year + month / 100 + day / 10_000, DATE))
    for match in _QUANTITY.finditer(_DATE.sub(" ", folded)):
        if (amount := _number(match["number"], bool(match["unit"]))) is None:
            continue
        dimension, size = _UNIT_SIZES.get(match["unit"] or "", (PLAIN, 1))
        if match["currency"]:
            dimension = MONEY if match["currency"] == "¥" else "dollars"
        amount *= (
            size * {"万": 1e4, "亿": 1e8}.get(match["scale"], 1) * (-1 if match["sign"] else 1)
        )
        found.append(Quantity(amount, DATE if match["sign"] == "公元前" else dimension))
    return found


def _number(text: str, has_unit: bool) -> float | None:
    if text[0].isdigit():
        return float(text.replace(",", ""))
    if not has_unit and len(text) == 1:
        return None
    import cn2an

    try:
        return float(cn2an.cn2an(text, "smart"))
    except ValueError:
        return None


@lru_cache(maxsize=1 << 17)
def measure(value: str) -> Quantity | None:
    """The one quantity that a stored value stands for: its first price, if it has any."""
    folded = fold(value[:200])
    if _FREE.match(folded):
        return Quantity(0, MONEY)
    found = [q for q in quantities_in(folded) if q.dimension or re.search(r"\d", folded)]
    if prices := [quantity for quantity in found if quantity.dimension == MONEY]:
        return prices[0]
    if _FREE.search(folded):
        return Quantity(0, MONEY)
    if len(found) == 2 and re.fullmatch(r"\d+小时\d+分钟?", folded):
        return Quantity(found[0].amount + found[1].amount, found[0].dimension)
    return found[0] if found else None
