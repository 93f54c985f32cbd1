"""Prices, sizes, dates and times in text, made comparable."""

import re
from functools import lru_cache
from typing import NamedTuple

lazy import cn2an

from knowledge.text import fold

DATE, TIME, MONEY, DURATION, MASS, PLAIN = "date", "time", "money", "duration", "mass", ""
_AREAS = {"平方公里": 1e6, "平方千米": 1e6, "公顷": 1e4, "亩": 666.67}
_AREAS |= dict.fromkeys(("平方米", "平米", "平方", "平", "㎡", "m2"), 1.0)
_LENGTHS = {"公里": 1e3, "千米": 1e3, "km": 1e3, "米": 1, "m": 1}
_LENGTHS |= {"厘米": 0.01, "公分": 0.01, "cm": 0.01, "毫米": 0.001, "mm": 0.001}
_UNITS: dict[str, dict[str, float]] = {
    MONEY: {"元": 1, "块钱": 1, "块": 1, "rmb": 1, "¥": 1, "角": 0.1, "毛": 0.1},
    "dollars": {"美元": 1, "美金": 1, "$": 1},
    "euros": {"欧元": 1},
    "yen": {"日元": 1},
    "hong kong dollars": {"港元": 1, "港币": 1},
    "area": _AREAS,
    "length": _LENGTHS,
    MASS: {"吨": 1e6, "公斤": 1e3, "千克": 1e3, "kg": 1e3, "斤": 500, "克": 1, "g": 1},
    "volume": {"升": 1e3, "l": 1e3, "毫升": 1, "ml": 1},
    "storage": {"tb": 1024, "gb": 1, "mb": 1 / 1024},
    DURATION: {"年": 525_600, "个月": 43_200, "周": 10_080, "天": 1440, "个工作日": 1440}
    | {"个小时": 60, "小时": 60, "个钟头": 60, "h": 60, "分钟": 1, "min": 1, "秒": 1 / 60},
}
UNITS = {unit: (what, size) for what, units in _UNITS.items() for unit, size in units.items()}
"""Each unit's dimension, and its size in that dimension's smallest usual unit."""
_SCALES = {"千": 1e3, "k": 1e3, "万": 1e4, "w": 1e4, "亿": 1e8}
_DAYTIMES = {"凌晨": (0, 6), "早上": (0, 12), "早晨": (0, 12), "上午": (0, 12), "中午": (11, 14)}
_DAYTIMES |= {"下午": (12, 18), "傍晚": (16, 20), "晚上": (18, 24), "夜里": (18, 24)}
_MINUTES = {"半": 30, "一刻": 15, "三刻": 45}
_FREE = ("免费", "免票", "不收费", "免收", "不要钱")
_LONGEST_READ = 200

_UNIT = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
_HAN = "零〇一二两三四五六七八九十"
_SMALL = rf"(?:\d\d?|[{_HAN}]{{1,3}})"
_NUMBER = (
    rf"\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d{{1,18}}(?:\.\d+)?"
    rf"|[{_HAN}][{_HAN}百千万]{{0,15}}(?:点[{_HAN}]{{1,3}})?|[半俩仨]"
)
_READING = re.compile(
    rf"(?P<decade>(?:[12]\d)?\d0|[五六七八九]十)年代"
    rf"|(?<![\d.])(?P<year>[12]\d{{3}})(?:(?:年|[-/.](?=\d\d?[-/.]\d)|[-/](?=\d\d?(?!\d)))"
    rf"(?:(?P<month>\d\d?)(?:月|[-/.]|(?<=[-/]\d)|(?<=[-/]\d\d))(?:(?P<day>\d\d?)[日号]?)?)?)"
    rf"|(?<![\d./])(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<last_year>[12]\d{{3}})"
    rf"|(?P<bare_month>{_SMALL})月(?:(?P<bare_day>{_SMALL})[日号]?)?"
    rf"|(?P<daytime>{'|'.join(_DAYTIMES)}|次日)? ?(?<![\d.])(?P<hour>{_SMALL})"
    rf"(?::(?P<clock>\d\d)|点(?![{_HAN}](?![十刻{_HAN}]))(?P<minute>半|[一三]刻|{_SMALL})?)"
    rf"|(?P<part_of_day>{'|'.join(_DAYTIMES)})"
    rf"|(?P<free>{'|'.join(_FREE)})"
    rf"|(?P<sign>公元前|(?<![\w ])-)?(?P<currency>[¥$])?(?P<number>{_NUMBER}) ?(?P<half>个半)?"
    rf"(?P<scale>[千万亿]|[kw](?![a-z]))?[多余来]? ?"
    rf"(?:(?P<unit>{_UNIT})(?![a-z])(?P<and_half>半)?)?"
)


class Quantity(NamedTuple):
    """An amount in its dimension's smallest usual unit, or the span that 1993年 or 下午 is.

    A date is its year with the month and day as decimals, 1993.0726, and a time is in minutes.
    """

    amount: float
    dimension: str
    span: float = 0.0
    """How much further than `amount` it reaches."""


class Found(NamedTuple):
    start: int
    end: int
    quantity: Quantity
    number: float
    """As it is written, without its scale and its unit."""
    is_bare: bool = True
    """False for a time that says in which half of the day it is."""


def quantities_in(folded: str) -> list[Found]:
    found: list[Found] = []
    for match in _READING.finditer(folded):
        try:
            quantity = _quantity(match)
            number = _number(match["number"]) if match["number"] else quantity.amount
        except ValueError, KeyError:  # numerals that make no number, as 三四 does not
            continue
        last = found[-1] if found else None
        if last and last.end == match.start() and _goes_on(last.quantity, quantity):
            whole = last.quantity._replace(amount=last.quantity.amount + quantity.amount)
            found[-1] = last._replace(end=match.end(), quantity=whole)
            continue
        is_range = last and folded[last.end : match.start()].strip() in ("-", "~", "到", "至")
        if last and is_range and last.quantity == (last.number, PLAIN, 0) and last.number < number:
            # 3-5天 has its unit at the end.
            size = 60 if quantity.dimension == TIME else quantity.amount / number
            found[-1] = last._replace(quantity=quantity._replace(amount=last.number * size))
        found.append(Found(*match.span(), quantity, number, not match["daytime"]))
    return found


def _goes_on(first: Quantity, second: Quantity) -> bool:
    """As 1小时 does with 45分."""
    in_minutes = first.dimension == DURATION and second.dimension in (DURATION, PLAIN)
    return in_minutes and second.amount < 60 <= first.amount < 1440 * 2


def _quantity(match: re.Match[str]) -> Quantity:
    if match["decade"]:
        decade = _number(match["decade"])
        return Quantity(decade + (0 if decade > 99 else 1900 if decade > 20 else 2000), DATE, 9.5)
    if match["last_year"]:
        # Month first, as a spreadsheet set to English writes it, unless that cannot be.
        month, day = sorted(map(float, match.group("first", "second")), key=lambda part: part > 12)
        return Quantity(round(int(match["last_year"]) + month / 100 + day / 10_000, 4), DATE)
    if match["year"] or match["bare_month"]:
        month, day = (_number(match[p] or match[f"bare_{p}"] or "0") for p in ("month", "day"))
        amount = round(int(match["year"] or 0) + month / 100 + day / 10_000, 4)
        return Quantity(amount, DATE, 0 if day else 0.005 if month else 0.5)
    if match["hour"]:
        hour, minute = _number(match["hour"]), match["clock"] or match["minute"] or "0"
        if match["daytime"] == "次日":
            hour += 24
        elif match["daytime"] and hour < _DAYTIMES[match["daytime"]][0]:
            hour += 12
        return Quantity(60 * hour + (_MINUTES.get(minute) or _number(minute)), TIME)
    if match["free"]:
        return Quantity(0, MONEY)
    if match["part_of_day"]:
        start, end = _DAYTIMES[match["part_of_day"]]
        return Quantity(60 * start, TIME, 60 * (end - start) - 1)
    amount = _number(match["number"]) + 0.5 * bool(match["half"] or match["and_half"])
    amount *= _SCALES.get(match["scale"], 1) * (-1 if match["sign"] else 1)
    is_year = match["unit"] == "年" and (match["sign"] or amount >= 1000)
    if is_year or match["sign"] == "公元前":
        return Quantity(amount, DATE, 0.5)
    dimension, size = UNITS.get(match["currency"] or match["unit"], (PLAIN, 1))
    return Quantity(amount * size, dimension)


@lru_cache(maxsize=4096)
def _number(text: str) -> float:
    if text[0].isascii():
        return float(text.replace(",", ""))
    return {"半": 0.5, "俩": 2, "仨": 3}.get(text) or float(cn2an.cn2an(text, "smart"))


def unit_named(text: str) -> Quantity | None:
    """One of the unit that a header's 万元 or 元/晚 names."""
    name = fold(text).partition("/")[0].strip()
    scale = 1 if name in UNITS else _SCALES.get(name[:1], 1)
    dimension, size = UNITS.get(name if scale == 1 else name[1:], (PLAIN, 1))
    return Quantity(size * scale, dimension) if dimension or scale > 1 else None


@lru_cache(maxsize=1 << 17)
def measure(value: str) -> Quantity | None:
    """The one quantity that a stored value stands for: its first price, if it has any."""
    folded = fold(value[:_LONGEST_READ])
    has_digits = any(map(str.isdigit, folded))
    found = [
        each
        for each in quantities_in(folded)
        if any(map(str.isdigit, folded[each.start : each.end]))
        or (not each.start and folded.startswith(_FREE))
        or (not has_digits and each.quantity.dimension and not each.quantity.span)
    ]
    if not found:
        return None
    prices = (each.quantity for each in found if each.quantity.dimension == MONEY)
    return next(prices, found[0].quantity)
