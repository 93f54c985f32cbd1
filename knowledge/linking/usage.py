"""What the words around a string say about it. All texts here are folded."""

import re
from collections.abc import Callable
from typing import NamedTuple

from knowledge.linking.names import PLACE_KIND
from knowledge.text import HAN

WINDOW = 24
_END = r"[吗呢吧啊呀么嘛哦啦的了没]*(?:$|[^\w])"
_ASKING = "谁|什么|啥|哪|多少|几|怎|如何|何时|多[大长高久重远宽深贵]"
_WORK = "电影|影片|片子|电视剧|小说|歌曲|专辑|作品"
# What only a film, a book or a song has.
WORK_ATTRIBUTE = re.compile(
    "导演|主演|演员|编剧|上映|票房|片长|片名|首播|集数|剧情|影评|制片|主题曲|豆瓣|主角"
    "|作者|出版|书名|作词|作曲|填词|谱曲|歌手|演唱|原唱|歌曲|专辑|director|author|starring"
)
WORK_KIND = re.compile(f"(?:{_WORK}|纪录片|[单插]曲|图书)$")
_ATTRIBUTE = re.compile(
    f"{WORK_ATTRIBUTE.pattern}|[男女]主|评[分价论]|口碑|类型|时长|年份|结局|配乐|拍摄|发行|出品|获"
    "|得过|简介|内容|价[格钱]|英文|(?:其[他它])?名[字称]"
)
_LONGEST_ATTRIBUTE = 8

_QUOTES = {"《": "》", "“": "”", '"': '"', "「": "」", "『": "』", "‘": "’", "'": "'", "【": "】"}
_OPENS_CLAUSE = re.compile(
    r"(?:^|[^\w])(?:那么?|还有|所以|谁是|.{0,2}请?问一?下?"
    r"|.{0,4}(?:知道|好奇|了解|记得|告诉我|说出|说一?下))?$"
)
_INTRODUCES = re.compile(
    r"(?:聊聊|说说|讲讲|谈谈|(?:聊|说|讲|谈|介绍|了解|查)一?下|介绍|关于|[说问指]的是|换成"
    rf"|叫做?|名字是|[演拍写唱导][的过了]|看[过了完]|[想要爱]看|读过|听过|推荐|{_WORK})$"
)
_MAY_INTRODUCE = re.compile(r"(?:喜欢|讨厌|知道|听说过|了解|觉得|聊|不是|就是|还是|[和跟与比])$")
_CLAUSE_ENDS = re.compile(_END)
_ASKS_ABOUT = re.compile(
    rf"(?:这|那)[部本首张]|这个?(?:{_WORK}|片|剧|字|词)|好看|好不好看|好听|(?:你|我)?(?:看|听)过"
    r"|(?:是由?|有|由)?(?:谁|哪一?[年国位个些部])|[是在]?(?:什么|啥)(?:时候|类型)"
    r"|是?[几多]少?[年分]|讲的?[是了]?(?:什么|啥)|多少钱|多长|字[的有是用一]"
)
_ASKS_VAGUELY = re.compile(rf"呢(?:$|[^\w])|(?:是在|[是有在用由]|属于|[出来]自)?(?:{_ASKING})")
_OPEN_QUESTION = re.compile(rf"(?:是在|[是有在])?(?!(?:怎么?样|如何|是?什么){_END})(?:{_ASKING})")
_WORK_TALK = re.compile(
    rf"{_ATTRIBUTE.pattern}|{_WORK}|[这那哪][部本首张]|[演导拍唱片剧看播曲书]|写的|讲的?[是了]?[什啥]"
    "|哪一?[年国]|什么时候|多长|[几少]分"
)
_INTRODUCES_WORK = re.compile(
    rf"(?:{_WORK}|[演拍写唱导][的过了]|看[过了完]?|推荐|[说问指]的是|聊聊)$"
)
_COMPARES = re.compile(r"(?:[和跟与像]|类似于?)$")
_ALIKE = re.compile("类似|相似|差不多|[一那这]样的|[这那][种类]")
_SETS_ASIDE = re.compile(r"(?:除了|不要|不想看)$")
_COUNTED = re.compile(r"(?<![这那荐])(?:个|[一两几][只条场位]|有什么)$")
_SUBTITLE = re.compile(
    rf"(?::|之(?![前后类中所外间一]))(?!{_ATTRIBUTE.pattern}|{_ASKING})[{HAN}]{{2}}"
)
_STRAY = re.compile(
    rf"(?![家哥姐叔爷总导妈爸片戏剧歌书画男女]|{_END})([{HAN}])(?:{_END}|[的是有在和跟多演])"
)
_TAKES_CLAUSE = re.compile(
    "[听据传]说|觉得|感觉|知道|希望|相信|记得|以为|应该|可能|好像|原来|其实|[也就还不]"
)
_SAYS_OF_WORK = re.compile(
    rf"(?:[是有在由]|[你我])\w*(?:{WORK_ATTRIBUTE.pattern}|{_WORK}|片|[演拍写唱]的|看[过完])|里面?[有的]"
    r"|(?:不?是)?\d{4}年"
)
_PRONOUN = re.compile(r"[我你他她它]")
_QUESTION = re.compile(rf"{_ASKING}|[?吗呢么]|(\w)[不没]\1|推荐|介绍|想|要|买|来[一两个份杯]")
_QUANTIFIED = re.compile(r"[一这那哪几每个][个位名种些点部]?$|[很真太好挺最]$")
_UNIT = (
    "[年月日号点时分秒元块角毛折个位人岁名次杯份斤两克盒包瓶袋件张本只"
    "米层楼路天周星万亿千百多公小毫升寸度]"
)
_ANOTHER_IN_SERIES = re.compile(
    rf" ?(?:(?:[2-9]|\d\d)(?![\d.:%a-z/~-]| ?{_UNIT}|[到至]\d)"
    r"|(?:ii+|iv|[Ⅱ-Ⅸⅱ-ⅹ]|pro|max|plus|mini|ultra)(?![a-z]))"
    rf"|[二三四五六七八九](?=[是的有呢吗好谁]|$|[^\w])|第[二三四五六七八九2-9][部季]|[前外后]传|续集"
)
_MEASURED = re.compile(rf" ?(?:{_UNIT}|[%:/-])")
_PLACE_KIND = re.compile(PLACE_KIND)
_OTHER_KIND = re.compile(
    rf"{PLACE_KIND}|[医剧学]院|大学|[中小]学|[饭酒]店|[动植]物园|广场|机场|[路街站省市县]"
)


class Usage(NamedTuple):
    """A string and its neighbourhood."""

    before: str
    name: str
    after: str

    @classmethod
    def of(cls, folded: str, start: int, end: int) -> Usage:
        return cls(
            folded[max(0, start - WINDOW) : start], folded[start:end], folded[end : end + WINDOW]
        )

    def is_quoted(self) -> bool:
        closing = _QUOTES.get(self.before.rstrip()[-1:])
        return closing is not None and self.after.lstrip(" !?").startswith(closing)

    def is_whole_message(self) -> bool:
        return not re.search(r"\w", self.before + self.after)

    def is_part_of_another_name(self) -> bool:
        """叶问 in 叶问3 or in 《少年叶问》, 诺兰 in 乔纳森·诺兰."""
        if self.is_quoted():
            return False
        in_title = self.before.rfind("《") > self.before.rfind("》") and "》" in self.after
        dotted = self.before.endswith("·") or self.after.startswith("·")
        return in_title or dotted or bool(_ANOTHER_IN_SERIES.match(self.after))

    def has_subtitle(self) -> bool:
        """阿凡达 in 阿凡达：水之道."""
        return bool(_SUBTITLE.match(self.after))

    def stray_character(self) -> str:
        """The one character, if any, between it and where the sentence plainly goes on."""
        stray = _STRAY.match(self.after)
        return stray[1] if stray else ""

    def is_counted(self) -> bool:
        """食神 in 你真是个食神."""
        return bool(_COUNTED.search(self.before))

    def precedes_open_question(self) -> bool:
        """活着 in 活着有什么用, which could be asked of the word as well as of the title."""
        return bool(_OPEN_QUESTION.match(self.after))

    def is_amid_talk_of_works(self, is_predicate: Callable[[str], bool]) -> bool:
        """Whether the sentence says of it what is said of a film, a book or a song."""
        if _INTRODUCES_WORK.search(self.before) or _WORK_TALK.search(self.after):
            return True
        return any(
            _opens_with(is_predicate, self.after[start:]) for start in range(len(self.after))
        )

    def place_kind(self) -> str:
        """The 公园 that follows 天坛, if one does."""
        kind = _PLACE_KIND.match(self.after)
        return kind[0] if kind else ""

    def names_another_place(self) -> bool:
        """天坛 in 天坛医院."""
        return bool(_OTHER_KIND.match(self.after))

    def is_quantity(self) -> bool:
        return bool(_MEASURED.match(self.after))

    def is_in_question(self) -> bool:
        return bool(_QUESTION.search(f"{self.before} {self.after}"))

    def is_in_attribute_place(self) -> bool:
        """校长 in 一中的校长, 方言 in 说什么方言."""
        return bool(re.search(r"(?:的|什么|哪[个家种些]|多少|这个)$", self.before))

    def opens_clause(self) -> bool:
        return bool(_OPENS_CLAUSE.search(self.before))

    def is_used_as_name(self, is_predicate: Callable[[str], bool], noun: bool) -> bool:
        """Whether it fills a name's place in the sentence: 聊聊X, X是谁导演的, X的导演."""
        after = self.after.lstrip()
        # 听说是导演 is hearsay, but 英雄是导演的代表作 is about 英雄.
        rest = re.sub("^(?:的|里的?|是)" if noun else "^(?:的|里的?)", "", after)
        has_attribute = bool(_ATTRIBUTE.match(rest)) or _opens_with(is_predicate, rest)
        # Likewise 听说导演很有名, against 听说导演是谁.
        has_attribute &= noun or rest != after or bool(re.search(f"{_ASKING}|呢|还是", after))
        asked = has_attribute or bool(_ASKS_ABOUT.match(after))
        ends = bool(_CLAUSE_ENDS.match(after))
        if _COMPARES.search(self.before) and _ALIKE.match(after):
            return bool(_WORK_TALK.search(after))
        if _SETS_ASIDE.search(self.before):
            return ends or after.startswith(("还", "之外", "以外"))
        if _INTRODUCES.search(self.before):
            return ends or asked or (noun and after[0] in "的和跟与")
        if _MAY_INTRODUCE.search(self.before):
            return asked or (ends and (noun or self.is_in_question()))
        if self.opens_clause():
            if asked or (_ASKS_VAGUELY.match(after) and not _PRONOUN.search(after[:6])):
                return True
            # 活着是张艺谋导演的 is about 活着; 听说是张艺谋导演的 is not about 听说.
            if _SAYS_OF_WORK.match(after) and not _TAKES_CLAUSE.fullmatch(self.name):
                return True
            return noun and self.is_in_question() and after[:1] in tuple("的是有在属和跟与")
        return asked and self.before.endswith("的") and not _QUANTIFIED.search(self.before[:-1])


def _opens_with(is_predicate: Callable[[str], bool], text: str) -> bool:
    return any(is_predicate(text[:length]) for length in range(2, _LONGEST_ATTRIBUTE + 1))
