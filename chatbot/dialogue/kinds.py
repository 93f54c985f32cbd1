"""What sort of thing an entity is, judged by its attributes."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

from knowledge import fold, qualifier


class Kind(Enum):
    """The nouns for each kind, and the attributes that betray it."""

    PERSON = (
        "演员|明星|导演|歌手|作家|画家|老师|员工|同事|人物|艺人|人",
        "性别|^出生|生日|职业|国籍|毕业|民族|籍贯|祖籍|星座|血型|代表作|职位|职务|职称|配偶"
        "|妻子|丈夫|入职|工号|部门|年龄|逝世",
    )
    FILM = (
        "电影|影片|片子|电视剧|影视|片|剧",
        "^导演|主演|上映|票房|片长|编剧|制片|剧情|集数|口碑|对白",
    )
    MUSIC = ("歌曲|专辑|曲子|歌", "专辑|歌曲|曲目|填词|作词|谱曲|作曲|编曲|原唱|音乐风格")
    BOOK = ("小说|图书|书籍|书", "^作者|出版|页数|isbn")
    PLACE = (
        "景点|景区|地方|公园|博物馆|场馆|去处",
        "门票|开放时间|营业时间|游玩|周边|地址|占地|景点|景区",
    )
    GROUP = ("公司|乐队|组合|工作室|机构|学校", "^成立|总部|成员|经营|创始|创办")
    ROLE = ("角色", "扮演者|饰演者")
    THING = ("东西|商品|产品|物品|展品|藏品|文物|宝贝|饮品|饮料|菜品|品种|茶叶|画作|画", "(?!)")

    def __init__(self, nouns: str, attributes: str) -> None:
        self.nouns = nouns
        self.attributes = re.compile(attributes)

    def is_like(self, other: Kind) -> bool:
        """A thing of no clear kind may be anything but a person."""
        pair = {self, other}
        return len(pair) == 1 or (Kind.THING in pair and Kind.PERSON not in pair)


IDENTITY = {
    Kind.PERSON: ("职业|职位|职务", "国籍|部门", "代表作"),
    Kind.FILM: ("^上映[时日]", "类型", "^导演"),
    Kind.MUSIC: ("歌手|原唱|演唱", "风格", "发行时间"),
    Kind.BOOK: ("^作者", "类型|类别", "出版时间"),
    Kind.ROLE: ("扮演者|饰演者", "出自"),
}
"""The attributes that say who or what something is."""
WORKS = (Kind.FILM, Kind.BOOK, Kind.MUSIC)
MERITS = ("评分", "口碑", "获奖|奖项|成就", "氛围", "票房$")
"""The attributes that say whether something is any good."""
PERSONAL = re.compile("体重|身高|三围|血型|民族|生肖|家人|妻子|丈夫|配偶")
"""These are told when they are asked for, and never volunteered."""

NOUN = "|".join(sorted("|".join(kind.nouns for kind in Kind).split("|"), key=len, reverse=True))


def kind_named(noun: str) -> Kind | None:
    return next((kind for kind in Kind if re.fullmatch(kind.nouns, noun)), None)


@lru_cache(maxsize=4096)
def kind_with(predicate: str) -> Kind | None:
    return next((kind for kind in Kind if kind.attributes.search(fold(predicate))), None)


def classify(entity: str, predicates: Iterable[str], field: str = "") -> Kind:
    """`field` is the entity's 领域, if it has one."""
    if named := kind_named(field):
        return named
    votes = Counter(kind for predicate in set(predicates) if (kind := kind_with(predicate)))
    if votes:
        return max(Kind, key=votes.__getitem__)
    noun = re.search(f"({NOUN})$", qualifier(entity))
    return (noun and kind_named(noun[1])) or Kind.THING
