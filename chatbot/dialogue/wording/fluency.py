"""Faults that show on a reply's surface, whatever its facts."""

import re

from chatbot.civility import is_abusive
from chatbot.schema import Fault
from chatbot.text import has_open_bracket, repeats_a_phrase

_DOUBLED = re.compile(r"([^\W\d]{2,3})\1")
_SAID_TWICE = re.compile(
    "(喜欢|不错|推荐|好看|可以|知道|看过|还有|[网评]..?说).*\\1|(?:片|电影)的?电影|片片|电影是[^，。部]*电影"
)
_BROKEN_OFF = re.compile(r"(?:[，、：；]|[和与把被及]|但是|而且|因为|叫做?)[。！？]?$|\ufffd")
PANNING = re.compile("口碑[^，。]{0,3}(?:差|一般|不好)|烂|难看|失望|无聊|浪费|垃圾")
_GOOD = re.compile("推荐|不错|(?<!不)好看|精彩|值得|(?<!不)喜欢(?!.*吗)|可以去?(?:看|了解|关注)")
_BUT = re.compile("[但不][是过]|但")


def surface_fault(text: str) -> Fault | None:
    if is_abusive(text):
        return "abusive"
    if repeats_a_phrase(text) or _DOUBLED.search(text) or _SAID_TWICE.search(text):
        return "stutters"
    if has_open_bracket(text) or _BROKEN_OFF.search(text):
        return "broken"
    bad = PANNING.search(text)
    if bad and _GOOD.search(text) and not _BUT.search(text, bad.end()):
        return "contradicts itself"
    return None
