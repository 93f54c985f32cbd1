"""Telling the words that carry a message's content from those that only hold it together."""

import re
from itertools import groupby

from chatbot.dialogue.kinds import NOUN
from knowledge.linking.lexicon import lexicon

_EMPTY_WORDS = """
    的 地 得 了 着 过 是 有 在 和 与 跟 或 及 也 都 还 又 就 才 很 太 挺 真 最 更 不 没 别 再 把
    被 给 对 从 于 为 由 我 你 您 他 她 它 们 这 那 哪 谁 啥 几 多 少 个 部 位 款 种 首 张 本 家
    件 些 点 一 下 里 儿 吗 呢 啊 呀 吧 嘛 么 哦 噢 嗯 哈 啦 呗 哇 哎 唉 诶 额 呃 喔 哟 咦 嘿 呵
    嘻 好 行 要 想 能 会 可 说 讲 聊 看 听 去 来 叫 问 用 请 啰 咯 滴 该 此 咋 中 俩 嘞 哒 喽
    知道 了解 记得 清楚 告诉 介绍 觉得 认为 感觉 喜欢 可以 应该 需要 推荐 请问 看看 聊聊 说说
    讲讲 谈谈 听说 看过 听过 去过 见过 读过 听到 看到 认识 熟悉 印象 具体 详细 大概 大约 一般
    通常 主要 到底 究竟 分别 一共 总共 所有 全部 其他 别的 其中 比较 非常 特别 真的 确实 原来
    不错 好看 好玩 好喝 好吃 好听 有趣 有意思 厉害 经典 精彩 有名 著名 值得 这样 那样 现在 目前
    今天 最近 平时 时候 名字 一下 一点 一些 有点 还有 还是 就是 但是 没有 没错 不是 是不是 有没有
    好像 可能 肯定 当然 明白 谢谢 继续 然后 接着 随便 里面 方面 相关 关于 感兴趣 兴趣 不了 哈哈
    哈哈哈 呵呵 嘿嘿 嘻嘻 好吧 是的 对啊 好的 是啊 是吗 ok 没想到 原来如此 不知 来着 记不清 忘记
    真是 真不错 挺不错 挺好 很棒 太棒了 看来 听起来 看起来 有空 有时间 回头 下次 一定 想想 试试
    帮忙 麻烦 以前 刚才 之前 已经 你好 您好
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_SURNAMES_TOO = "张于和都家"
_EMPTY_TAGS = frozenset({"r", "c", "p", "u", "y", "e", "o", "d", "rr", "rz", "mq"})
PROPER_TAGS = frozenset({"nr", "nrt", "nrfg", "ns", "nt", "nz"})
_KIND_NOUN = re.compile(NOUN)
_COUNTED = re.compile("[这那哪几一两每]+[个部位款种首张本家件些歌片杯座幅台辆套份尊]")


def split_words(text: str) -> list[str]:
    words: list[str] = []
    for latin, group in groupby(lexicon().segment(text)[1], key=str.isascii):
        run = list(group)
        words += re.findall(r"\w+|\W", "".join(run)) if latin else run
    # The dictionary has 电影吧 and 音乐吧 as places, but in a chat that 吧 is a particle.
    return [part for word in words for part in re.split("(?<=..)(?=吧$)", word)]


def is_content(word: str) -> bool:
    if not word[0].isalnum() or word in _EMPTY or _KIND_NOUN.fullmatch(word):
        return False
    if len(word) == 1:
        return True
    made_of_empty = _EMPTY.issuperset(word) and not is_noun(word)
    if made_of_empty or _COUNTED.fullmatch(word):
        return False
    return lexicon().tags.get(word) not in _EMPTY_TAGS


def content_runs(text: str) -> list[str]:
    """The stretches of content. A name that the dictionary lacks comes out whole."""
    return ["".join(run) for wanted, run in groupby(split_words(text), is_content) if wanted]


def is_noun(word: str) -> bool:
    return lexicon().tags.get(word, "n").startswith("n")


def names_a_thing(run: str) -> bool:
    """Whether the run has a noun or a set phrase in it, and is not all verbs and adjectives."""
    return any(lexicon().tags.get(word, "n")[0] in "nil" for word in split_words(run))


def looks_like_name(text: str) -> bool:
    """Whether the text begins with a proper noun, or with characters that make no known word."""
    words = split_words(text)
    if not words or len(text) < 2:
        return False
    if len(words[0]) == 1:
        if words[0] in _EMPTY:
            return words[0] in _SURNAMES_TOO and len(words) > 1 and is_content(words[1])
        acts = lexicon().tags.get(words[0], "n")[0] in "vd"
        return len(words) > 1 and not acts and (len(words[1]) == 1 or is_noun(words[0]))
    return lexicon().tags.get(words[0], "nz") in PROPER_TAGS
