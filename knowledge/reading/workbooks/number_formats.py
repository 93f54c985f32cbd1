"""Showing a spreadsheet's number or date as its format does: 7 as 007, 0.15 as 15%."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import WINDOWS_EPOCH
lazy from cn2an import an2cn

# Formats that a file names only by number, as Excel shows them in Chinese (ECMA-376, 18.8.30).
BUILT_IN = BUILTIN_FORMATS | {
    5: "¥#,##0;¥-#,##0",
    6: "¥#,##0;¥-#,##0",
    7: "¥#,##0.00;¥-#,##0.00",
    8: "¥#,##0.00;¥-#,##0.00",
    14: "yyyy/m/d",
    22: "yyyy/m/d h:mm",
    30: "m-d-yy",
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    42: "¥#,##0;¥-#,##0",
    44: "¥#,##0.00;¥-#,##0.00",
    **dict.fromkeys([27, 36, 50, 52, 57], "yyyy年m月"),
    **dict.fromkeys([28, 29, 51, 53, 54, 58], "m月d日"),
    **dict.fromkeys([34, 55], "上午/下午h时mm分"),
    **dict.fromkeys([35, 56], "上午/下午h时mm分ss秒"),
}

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|a/p|上午/下午|e[+-]|[ye]+|m+|d+|h+|s+|a{3,4}|.',
    re.IGNORECASE,
)
_GENERAL = ("general", "g/通用格式", "@")
_DIGITS = ("0", "#", "?")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)  # room for any float
ZERO_AS_DASH = re.compile(r"([¥￥$€£]?)\s*[-–—]+\s*[€元]?")
"""How accountants show 0."""

_DATE_CODE = re.compile(r"[ye]+|m+|d+|h+|s+|a{3,4}|\[(?:h+|m+|s+)\]")
_CALENDAR_CODE = re.compile("[ye]+|m+|d+")
_HALF_DAY = {"am/pm", "a/p", "上午/下午"}
_SYSTEM_FORMATS = {  # These follow the computer's settings, whatever codes come after them.
    "[$-f800]": "yyyy年m月d日",
    "[$-x-sysdate]": "yyyy年m月d日",
    "[$-f400]": "h:mm:ss",
    "[$-x-systime]": "h:mm:ss",
}
_CHINESE_LOCALE = re.compile(r"\[\$-(?:zh.*|\w*[048c]04|1004|1404)\]")
_NUMERALS = {"low": r"\[dbnum1\]|\[\$-1e\w{6}\]", "up": r"\[dbnum2\]|\[\$-1f\w{6}\]"}

_MIDNIGHT = re.compile(r"[ T]0?0:00:00$")


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("["):  # a colour, a condition, or a currency such as [$¥-804]
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
    return token


def show_text(text: str, number_format: str) -> str:
    """A format's last part may add to a text, or like ;;; hide it."""
    sections = _sections(number_format)
    if not text or text[0] in "#=\0" or not (len(sections) > 3 or "@" in sections[-1]):
        return text
    return "".join(text if token == "@" else _literal(token) for token in sections[-1]).strip()


def show_value(value: float, number_format: str, epoch: datetime) -> str:
    """A stored number, which under a format for dates counts days from the epoch."""
    if not _is_for_dates(number_format):
        return _show_number(value, number_format)
    # Excel counts a 29 February 1900. And a duration starts at 0 in any calendar.
    days = value + (epoch == WINDOWS_EPOCH and 1 <= value < 60)
    try:
        moment = epoch + timedelta(seconds=round(days * 86400))
        return show_date(moment, number_format, round(value * 86400))
    except OverflowError:  # 20240105 in a date column, which Excel shows as ####
        return _show_number(value, "General")


@lru_cache(maxsize=256)
def _is_for_dates(number_format: str) -> bool:
    tokens = _sections(number_format)[0]
    has_places = "#" in tokens or ("0" in tokens and "s" not in number_format.lower())
    return not has_places and any(_DATE_CODE.fullmatch(token.lower()) for token in tokens)


@lru_cache(maxsize=256)
def _numerals(number_format: str) -> str | None:
    """Which Chinese numerals the format asks for, as cn2an names them: 一二三 or 壹贰叁."""
    code = number_format.lower()
    return next((kind for kind, mark in _NUMERALS.items() if re.search(mark, code)), None)


def _show_number(value: float, number_format: str) -> str:
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel's precision
    sections = _sections(number_format)
    tokens, is_signed = _section_for(number, sections)
    if not number and ZERO_AS_DASH.fullmatch(_words(t for t in tokens if t != "?").strip()):
        tokens = sections[0]
    sign = "-" if number < 0 and is_signed else ""
    number = abs(number)
    numerals = _numerals(number_format) if not number or 1e-3 < number < 1e12 else None
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        digits = an2cn(f"{number:f}", numerals) if numerals else f"{number:f}"
        shown = "".join(digits if t.lower() in _GENERAL else _literal(t) for t in tokens).strip()
        return shown and sign + shown
    first = places[0] - (tokens[places[0] - 1 : places[0]] == ["."])
    last = places[-1] + 1
    if fraction := re.match(r"[^/]*\?/\d+", "".join(token[0] for token in tokens)):
        last = fraction.end()  # a fixed denominator, as in ?/8
    pattern = tokens[first:last]
    while tokens[last : last + 1] == [","]:  # each trailing comma counts in thousands
        number, last = number / 1000, last + 1
    digits = _show_digits(number * 100 ** tokens.count("%"), pattern)
    if not digits.strip("0.,"):
        sign = ""
    if numerals and re.fullmatch(r"\d[\d,]{0,15}(?:\.\d{1,16})?", digits):
        digits = an2cn(digits.replace(",", ""), numerals)
    return sign + (_words(tokens[:first]) + digits + _words(tokens[last:])).strip()


def _words(tokens: Iterable[str]) -> str:
    return "".join(map(_literal, tokens))


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The part of a format that applies, and whether the minus sign is still to be written."""
    if _CONDITION.search("".join(sections[0])):
        for tokens in sections:
            rule = _CONDITION.search("".join(tokens))
            if not rule or "=><"[int(number.compare(Decimal(rule[2])))] in rule[1]:
                return tokens, True
        return ["General"], True
    if number < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if number == 0 and len(sections) > 2 else 0], True


def _show_digits(number: Decimal, tokens: list[str]) -> str:
    pattern = "".join(tokens)
    if scientific := re.fullmatch(r"[0#]+\.?([0#]*)[eE][+-]([0#]+)", pattern):
        mantissa, exponent = f"{float(number):.{len(scientific[1])}E}".split("E")
        return f"{mantissa}E{int(exponent):+0{len(scientific[2]) + 1}}"
    if fraction := re.fullmatch(r'([0#]+[\\"]? "?)?[?#0]+/([?#]+|[1-9]\d*)', pattern):
        if fraction[2].isdigit():
            ratio = Fraction(round(number * int(fraction[2])), int(fraction[2]))
        else:
            ratio = Fraction(number).limit_denominator(10 ** len(fraction[2]) - 1)
        whole, rest = divmod(ratio, 1) if fraction[1] else (0, ratio)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [token for token in tokens[point:] if token in _DIGITS]
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-min(len(decimals), 30)))
    integer, _, tail = f"{rounded:f}".partition(".")
    integer = integer.lstrip("0").zfill(tokens[:point].count("0"))
    tail = tail.rstrip("0").ljust(decimals.count("0"), "0")
    if "," in tokens[:point]:
        integer = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", integer)
    else:  # digits fill their places from the right, as in 000-0000
        pieces = []
        for token in reversed(tokens[:point]):
            pieces.append(integer[-1:] if token in _DIGITS else _literal(token))
            integer = integer[:-1] if token in _DIGITS else integer
        integer += "".join(reversed(pieces))
    return (f"{integer}.{tail}" if tail else integer) or "0"


def show_date(moment: datetime, number_format: str, seconds: int = 0) -> str:
    """A date or a time of day. Codes such as [h] show the `seconds` elapsed."""
    tokens = _date_tokens(number_format)
    codes = [token.lower() for token in tokens]
    is_chinese = any(map(_CHINESE_LOCALE.fullmatch, codes))
    numerals = _numerals(number_format)
    hour = (moment.hour % 12 or 12) if _HALF_DAY & set(codes) else moment.hour
    weekday = "一二三四五六日"[moment.weekday()]
    half, english_half = ("下午", "PM") if moment.hour >= 12 else ("上午", "AM")
    year = str(moment.year)
    if numerals:
        year = an2cn(year, "direct").replace("零", "〇")
    fields = {
        **dict.fromkeys(["am/pm", "a/p"], half if is_chinese else english_half),
        "上午/下午": half,
        **dict.fromkeys(["yyyy", "yyy", "yy", "y", "e", "ee"], year),
        **dict.fromkeys(["mmm", "mmmm", "mmmmm"], f"{moment.month}月"),
        "ddd": f"周{weekday}",
        "aaa": weekday,
        **dict.fromkeys(["dddd", "aaaa"], f"星期{weekday}"),
    }
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute}
    for code, number in (numbers | {"s": moment.second}).items():
        if numerals:
            fields |= dict.fromkeys([code, code * 2], an2cn(number))
        else:
            fields |= {code: str(number), code * 2: f"{number:02}"}
    for code, length in {"h": 3600, "m": 60, "s": 1}.items():
        fields |= {f"[{code}]": str(seconds // length), f"[{code * 2}]": f"{seconds // length:02}"}
    shown = "".join(fields.get(c) or _literal(t) for c, t in zip(codes, tokens, strict=True))
    # Programs that export a plain date give it a time of day that nobody entered.
    return _MIDNIGHT.sub("", shown.strip())


@lru_cache(maxsize=256)
def _date_tokens(number_format: str) -> list[str]:
    """A format's codes, with n for the minute, and the date in Chinese order."""
    for mark, system_format in _SYSTEM_FORMATS.items():
        if mark in number_format.lower():
            return _date_tokens(system_format)
    tokens = [
        t.lower() if _DATE_CODE.fullmatch(t.lower()) else t for t in _sections(number_format)[0]
    ]
    # m is the minute after an hour or before a second, and otherwise the month.
    used = [index for index, token in enumerate(tokens) if _DATE_CODE.fullmatch(token)]
    kinds = " " + "".join(tokens[index].strip("[")[0] for index in used) + " "
    for place, index in enumerate(used, 1):
        if tokens[index] in ("m", "mm") and (kinds[place - 1] == "h" or kinds[place + 1] == "s"):
            tokens[index] = "n" * len(tokens[index])
    # 5/3/26 and 5-Mar would be misread, by a customer and in a comparison.
    calendar = [index for index in used if _CALENDAR_CODE.fullmatch(tokens[index])]
    codes = [tokens[index] for index in calendar if not tokens[index].startswith("ddd")]
    order = "".join(code[0] for code in codes).replace("e", "y")
    has_name = any(code.startswith("mmm") for code in codes)
    if has_name or order not in "ymd":
        parts = [part for part in ("yyyy年", "m月", "d日") if part[0] in order]
        date = "".join(parts) if has_name or len(parts) < 3 else "yyyy/m/d"
        tokens[calendar[0] : calendar[-1] + 1] = _sections(date)[0]
    return tokens
