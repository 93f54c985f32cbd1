"""The ways in which a generated clause may hold a fact. Model-written.

A frame is a value with the words that tie it to its predicate. It reduces to one symbol of the
grammar, so a value under the wrong predicate, such as 祖籍是狮子座, fits no frame.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from knowledge import fold


class Frame(NamedTuple):
    symbol: str
    before: re.Pattern[str]
    after: re.Pattern[str]


_IS = "(?:[就也]?是|还?有|叫做?)"
_REACHES = "(?:[就也]?是|有|高达|达到了?)?"
_WINS = "(?:获得|荣获|[得拿获])[过了]#"
_SAYS = "(?:有?网友们?|有人|网上|有?网?评论?|短评)都?(?:评论|评价)?说"
COMMENT = "时光网短评|短评|评论"


def _credit(verbs: str) -> tuple[str, ...]:
    return f"M由?#(?:{verbs})过?(?=的)", f"T#[还也曾]*(?:{verbs})[过了]"


# Each frame is its symbol and then a pattern, in which # is the value.
_FRAMES = {
    "导演": _credit("导演|执导|拍"),
    "主演": _credit("主演|出演|演"),
    "氛围": ("V(?:很|挺|比较)#", "M很?#(?=的)"),
    "代表作品?": ("V有一?部代表作品?(?:叫做?|是)#", "A代表作品?包括#"),
    "类型": (
        "K#(?:(?:类型?|题材)的?)?(?:片子|电影|影片)",
        "K#片",
        "M#(?:类型?|题材)(?=的)",
        "V属于#(?:类型|题材)",
    ),
    "国家|制片地区": ("M(?:出自|来自)?#", "K#片", "V来自#"),
    "职业": ("K#",),
    "描述|标签": ("K#", "V被称为#"),
    "口碑|发布日期信息|是否上映|票房排行": ("M#(?=的)", "V#"),
    "星座": ("M#(?=的)", "A星座是#的"),
    "血型": ("M#型?血(?=的)", "V是#型?血"),
    "民族|国籍": ("K#人", "M#"),
    "祖籍|籍贯": ("A(?:祖籍|籍贯)(?:是在?|在)#的?", "K#人", "M(?:来自)?#(?=的)", "V来自#"),
    "出生地": ("V出生[于在]#", "M在?#出生(?=的)"),
    "出生日期": ("V出?生于#", "M在?#年?出生(?=的)"),
    "逝世日期|去世时间": ("M[在于]?#(?:去世|逝世)(?=的)", "V[在于]#(?:去世|逝世)"),
    "上映时间|上映日期": ("M[在于]?#上映(?=的)", "V[在于]?#上映"),
    "地址|位置": ("A{p}是?在#",),
    "毕业院校|学历": ("V毕业于#", "M[在从]?#毕业(?=的)"),
    "获奖|主要成就|主要奖项|获得奖项": (f"M{_WINS}(?=的)", f"V{_WINS}"),
    "(?:时光网|豆瓣)?评分": (f"A(?:评分|网评分?){_REACHES}#分?", "M评分#分?(?=的)"),
    "票房|身高": (f"A{{p}}{_REACHES}#", "M{p}#(?=的)"),
    COMMENT: (f"Q^{_SAYS}#$",),
    "剧情介绍|剧情简介|剧情": ("V讲(?:述了|了|的是|述的是)#(?:的故事)?", "A剧情是#"),
}
_BY_NAME = f"A{{p}}(?:{_IS}|为)#"
_MEASURED = f"A{{p}}{_REACHES}#分?"
WORK_OF = Frame("K", re.compile("$"), re.compile("的代表作品?"))
"""这部电影是某人的代表作: the one frame around a fact's subject, which tells of its value."""


@lru_cache(maxsize=1024)
def frames(predicate: str) -> tuple[Frame, ...]:
    folded = fold(predicate)
    known = next((f for pattern, f in _FRAMES.items() if re.fullmatch(pattern, folded)), ())
    by_name = _MEASURED if folded.endswith("评分") else _BY_NAME
    written = known if folded == "氛围" else (*known, by_name)  # 氛围有轻松 is no Chinese
    sides = (
        (each[0], *each[1:].replace("{p}", re.escape(folded)).split("#", 1)) for each in written
    )
    return tuple(
        Frame(symbol, re.compile(f"{before}$"), re.compile(after))
        for symbol, before, after in sides
    )
