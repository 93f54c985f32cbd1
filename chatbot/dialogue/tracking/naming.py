"""The names in a question about documents, where no list of entities can be looked up."""

import re
from collections import Counter
from functools import cache
from itertools import groupby, pairwise

from chatbot.dialogue.tracking.content import PROPER_TAGS, split_words
from knowledge.linking.lexicon import EVERYDAY_WORD, lexicon

_TITLE = re.compile('[《“"]([^《》“”"]+)[》”"]')
_ASKING = re.compile(
    r"什么(?:时[候间])?|多少.?|[哪几][一两几]?.?|谁|是否|有没有|怎么样?|如何|何[时地处年]|[的是在有]"
)
_PARTING_TAGS = "rcpuyt"
_NAMES_ENDED = 6
# Common words that the dictionary takes for places. Model-labelled.
_NO_PLACES = re.findall(
    r"\w+",
    """城市 东西 城镇 都市 外国 大街 海洋 湖泊 太阳 阳光 美丽 上市 上门 入口 入市 深度 长度 长大
    大桥 商城 高山 大海 山坡 山水 山峰 山区 山脉 平原 高原 上山 下山 登山 沙滩 海滩 河水 湖水 泉水
    温泉 古城 古典 海关 新建 中断 中毒 青春 治安 和平 正文 通讯 西瓜 池塘 城堡 南门 北门 东门 西门
    高潮 普通 上台 关联 保安 新鲜 安静 中餐 西餐 大堂 下水 开水 热水""",
)


@cache
def _endings() -> frozenset[str]:
    """Words such as 大学 and 出版社, in which many of the dictionary's names end."""
    tags = lexicon().tags
    names = (word for word, tag in tags.items() if tag in ("nt", "ns", "nz") and len(word) > 3)
    counts = Counter(name[-size:] for name in names for size in (2, 3) if name[-size:] in tags)
    return frozenset(ending for ending, count in counts.items() if count >= _NAMES_ENDED)


def _is_proper(word: str) -> bool:
    # The dictionary takes many common words of two characters for people: 顾客, 论文, 毛巾.
    if len(word) == 2 and lexicon().counts.get(word, 0) >= EVERYDAY_WORD:
        return _tag(word) == "ns" and word not in _NO_PLACES
    return _tag(word) in PROPER_TAGS or bool(re.match("[a-z]", word))


def _tag(word: str) -> str:
    return lexicon().tags.get(word, "n")


def _parts(word: str) -> bool:
    acts = len(word) > 1 and _tag(word) in ("v", "d")
    return not word[0].isalnum() or acts or _tag(word)[0] in _PARTING_TAGS


def names_in(question: str) -> list[str]:
    """Titles in their marks, and each stretch of words from the start of a name to its end."""
    names = _TITLE.findall(question)
    for parting, group in groupby(split_words(_ASKING.sub(" ", _TITLE.sub(" ", question))), _parts):
        words = [] if parting else list(group)
        odd = [
            len(word) == 1 and _tag(word)[0] not in "vdmqf" and not word.isdigit() for word in words
        ]
        # A name that the dictionary lacks falls into single characters.
        own = [
            at
            for at, word in enumerate(words)
            if _is_proper(word) or (odd[at] and sum(odd[max(at - 1, 0) : at + 2]) > 1)
        ]
        ends = own + [at for at, word in enumerate(words) if at and word in _endings()]
        if ends and len(name := "".join(words[min(own, default=0) : max(ends) + 1])) > 1:
            names.append(name)
    return names


def is_about(question: str, text: str) -> bool:
    """Whether the text has the question's first or longest name, if it has any. Both are folded.

    A name may be in pieces, but 安徽建筑大学 is not found in 安徽工业大学 and 建筑.
    """
    names = names_in(question)
    chief = (names[0], max(names, key=len)) if names else ("",)
    return any(all(a + b in text for a, b in pairwise(name)) for name in chief)
