"""How common predicates are put into words. Model-written.

Any other predicate is said as 某某的某属性是某值, and recognised by its own name.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from knowledge import Fact, fold, qualifier, spoken
from knowledge.quantities import unit_named
from knowledge.values import truth


class Phrasing(NamedTuple):
    cue: str
    """A pattern for the words that express the predicate."""
    forms: tuple[str, ...]
    """Sentences in which {s} is the subject, {p} the predicate and {o} the values."""
    inverse: str = "{p}是{o}的有{s}"
    plain: bool = False
    """Whether the value shows its predicate, as 金牛座 does, so that no cue is needed."""


_GENERAL = ("{s}的{p}是{o}", "{s}的{p}为{o}")
_VERBATIM = re.compile(r"：|\{[sp]\}\{o\}")
_DESCRIPTION = "简介|介绍|描述|概述|说明|备注|information|description|summary"
_WHETHER = {"是否": "", "有无": "有", "有没有": "有", "能否": "能", "可否": "可以"}
_VERBS = tuple("含可能需带包送限收提支接适允供参在对开")
"""How the labels begin that are said with 不, unlike 无烟房, which a place has or has not."""
_COUNTERS = "人个件条只张本位名间次份盒瓶袋包杯台辆节分星岁级层楼号页集期座套箱支枚度°℃%"
_KNOWN = {
    "导演": Phrasing(
        "导演|执导|导(?=[的过了])|拍(?=[的过了])", (_GENERAL[0], "{s}是{o}执导的"), "{o}导演过{s}"
    ),
    "主演|演员": Phrasing(
        "主演|演员|出演|参演|(?<![导表])演(?=[的过了])",
        ("{s}的主演有{o}", "{s}是{o}主演的"),
        "{o}主演过{s}",
    ),
    "作者": Phrasing(
        "作者|(?:[写画]|创作)(?=[的过了])", (_GENERAL[0], "{s}是{o}创作的"), "{o}的作品有{s}"
    ),
    "扮演者|饰演者": Phrasing("扮演|饰演|演(?=的)", ("{s}是{o}演的", _GENERAL[0]), "{o}演过{s}"),
    "氛围": Phrasing("", ("{s}很{o}", _GENERAL[0]), plain=True),
    "代表作品?": Phrasing("代表作品?|作品", ("{s}的代表作有{o}", "说到{s}的代表作，有{o}")),
    "上映时间|上映日期": Phrasing("上映时间|上映", ("{s}是{o}上映的", _GENERAL[0])),
    "出生日期|出生时间|生日": Phrasing(
        "出生日期|出生|生于|生日", ("{s}出生于{o}", "{s}是{o}出生的")
    ),
    "出生地点?": Phrasing("出生地|出生|生于", ("{s}出生在{o}", _GENERAL[0])),
    "祖籍|籍贯": Phrasing("祖籍|籍贯|来自", _GENERAL, plain=True),
    "逝世日期|去世时间": Phrasing("逝世|去世", ("{s}于{o}去世", _GENERAL[0])),
    "毕业院校": Phrasing("毕业院校|毕业", ("{s}毕业于{o}", "{s}是{o}毕业的")),
    "获奖|主要奖项|获得奖项": Phrasing(
        "获得|获奖|荣获|[得拿获][过了]", ("{s}获得过{o}", "{s}拿过{o}")
    ),
    "主要成就": Phrasing("主要成就|成就|获得|[得拿获][过了]", _GENERAL, plain=True),
    "剧情介绍|剧情简介|剧情": Phrasing(
        "讲述了?|讲的|讲了|故事|剧情", ("{s}讲的是{o}", "{s}的剧情是{o}")
    ),
    "类型": Phrasing("类型|题材|(?<![这那])类", _GENERAL, plain=True),
    "国家|制片地区": Phrasing("国家|来自", ("{s}是{o}的作品", _GENERAL[0]), plain=True),
    "国籍|职业|星座|血型|民族|标签|描述标签": Phrasing("", _GENERAL, plain=True),
    "(?:时光网|豆瓣)?评分": Phrasing("(?:时光网|豆瓣|网上)?评分|网评|分", _GENERAL),
    "(?:时光网)?短评|评论": Phrasing(
        "网友们?|网评|评论|评价|短评|有人说|网上", ("有人这样评价{s}：{o}",), plain=True
    ),
    "口碑|发布日期信息|是否上映|票房排行": Phrasing("", ("{s}{o}",), plain=True),
    "周边景点": Phrasing("周边|附近", ("{s}周边有{o}", "{s}的周边景点有{o}")),
    _DESCRIPTION: Phrasing("", ("{s}的{p}：{o}", "关于{s}：{o}"), plain=True),
}


@lru_cache(maxsize=4096)
def phrasing(predicate: str) -> Phrasing:
    folded = fold(predicate)
    name = re.escape(folded)
    for pattern, known in _KNOWN.items():
        if re.fullmatch(pattern, folded):
            forms = (
                known.forms[1:] if is_description(predicate) and folded.isascii() else known.forms
            )
            return known._replace(cue=f"{name}|{known.cue}".rstrip("|"), forms=forms)
    if folded.endswith(("于", "自")):
        return Phrasing(name, ("{s}{p}{o}",), "{p}{o}的有{s}")
    return Phrasing(name, _GENERAL)


def is_description(predicate: str) -> bool:
    return bool(re.fullmatch(_DESCRIPTION, fold(predicate)))


def expresses(folded_text: str, predicate: str) -> bool:
    return bool(re.search(phrasing(predicate).cue, folded_text))


def takes_any_wording(predicate: str) -> bool:
    """Whether it is an attribute that is said as others are, as 位于 and 是否精装 are not."""
    return not any(_VERBATIM.search(form) for form in phrasing(predicate).forms)


def label_and_unit(label: str) -> tuple[str, str]:
    """As they are said: 平日价 and 元/晚 for 平日价(元/晚), and 大杯价格 for 价格（大杯）."""
    note, bare = qualifier(label), spoken(label)
    if not note:
        return label, ""
    inner, unit = label_and_unit(bare)
    if unit_named(note) or "/" in note or note in _COUNTERS or note.isascii():
        return inner, note
    note, own_unit = label_and_unit(note)
    return note + inner, unit or own_unit


def with_unit(label: str, value: str) -> str:
    unit = label_and_unit(label)[1]
    return value + unit if value[-1].isdigit() and not value.startswith(("¥", "￥")) else value


def own_wording(fact: Fact) -> str:
    """What follows the subject, where 的某属性是某值 would be stilted: 含早餐, 大杯18元."""
    _, label, value = fact
    if wording := yes_or_no(label, value):
        return wording
    said = label_and_unit(label)[0]
    if said == label:
        return ""
    return (
        said
        + ("" if value[0].isdigit() and not said[-1].isascii() else "是")
        + with_unit(label, value)
    )


def yes_or_no(label: str, value: str) -> str:
    """Empty unless the value says yes or no."""
    holds = truth(value)
    if holds is None:
        return ""
    before, what = next(
        (
            (b, verb + w)
            for word, verb in _WHETHER.items()
            for b, found, w in [label.partition(word)]
            if found
        ),
        ("", label),
    )
    if what.startswith("对") and "有" in what:  # 对猫狗有毒
        return before + (what if holds else what.replace("有", "无", 1))
    if what.startswith("有"):
        return before + ("" if holds else "没") + what
    if not what.startswith(_VERBS) or (what == label and value in ("有", "无")):
        bare = value.removeprefix("不").removeprefix("没")
        verb = bare if len(bare) > 1 and not bare.isascii() else "是" if what != label else "有"
        if what != label and len(what) == 1:  # 是否辣
            return before + (f"是{what}的" if holds else f"不{what}")
        what = verb + what
    return before + ("" if holds else "没" if what[0] == "有" else "不") + what
