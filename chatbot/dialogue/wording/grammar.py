"""The clauses that a generated reply may consist of. Model-written.

They are patterns over folded text in which names and frames have become capital letters:

N a name        H a pronoun     K a noun (喜剧片)           M a modifier (1993年上映)
Q a quotation   V a verb phrase (毕业于某校)   A an attribute (导演是某人)   T a verb (某人演过)

None of the remaining words can make a claim: there is no name, number, negation or assent.
"""

import re
from enum import Enum

from chatbot.dialogue.kinds import Kind

_NOUN = "(?:电影|影片|片子|作品|明星|K)"
_THIS = "[这那][部个位]"
_SOME = "(?:另外?)?一?[部个位名]"
_DEGREE = "(?:很|挺|蛮|非常|特别|比较)"
_GOOD = f"(?:(?:也|就|还是|真的)?(?:{_DEGREE}|还|真)?(?:不错|好看|精彩|厉害|有才华|值得一看))"
_MODIFIERS = f"(?:(?:M|{_GOOD})的){{0,2}}"
_CALLED = "(?:(?:的?名字)?就?(?:叫做?|是)|名叫)N"
_COMMON = f"(?:(?:{_THIS}|{_SOME})?{_MODIFIERS}M?{_NOUN}|M的{_SOME}M?{_NOUN})"
_TELLING = f"(?=.*[MK的]){_COMMON}"
_THING = (
    f"(?:{_COMMON}(?:(?:叫做?|名字叫|名叫)?N)?|(?:那[部个]|一部)?(?:M的){{0,2}}N(?:这[部个位]{_NOUN})?"
    f"|{_SOME}叫N的{_NOUN}|H)"
)
_DEFINITE = f"(?:{_THIS}{_NOUN}|(?:M的)?(?:电影|影片)?N(?:这[部个位]{_NOUN})?|H|电影|影片)"
_ALSO = "(?:还|也|(?<=.)(?<!那)可|曾经?){0,2}"
_PREDICATE = f"(?:A|{_ALSO}V|{_ALSO}是(?:{_TELLING}|M的)|{_GOOD}的?|{_CALLED}|{_ALSO}就是N)"
_LOOK = "(?:去?(?:看看|看一?下|了解一?下|关注一?下))"
_KNOW = "(?:看过|知道|喜欢看?|认识|了解|听说过|想看)"
_OPENER = "(?:那|而且|不过|但是|另外|其实)?"
_CLOSER = "[哦呢啊呀吧啦哟]?"


class Clause(Enum):
    STATEMENT = (
        f"{_DEFINITE}?{_PREDICATE}|{_DEFINITE}的A|(?:这(?=.*部))?就?是{_TELLING}|(?:{_DEFINITE})?M的|Q"
        f"|T{_THING}|我(?:觉得|感觉){_DEFINITE}?{_GOOD}的?"
    )
    NAMING = f"(?:M的)?(?:电影|明星)?N(?:这[部个位]{_NOUN})?"
    """A name that the next clause goes on from."""
    OFFER = (
        f"(?:我?(?:[再还也]?(?:给你推荐|推荐给?你?|给你介绍){_LOOK}?|"
        f"(?:[还也]|个人)?{_DEGREE}?喜欢|还?知道){_THING}|还?有(?={_SOME}){_THING}{_GOOD}?)(?:(?<!H)的)?"
    )
    ASIDE = (
        f"(?:(?:有时间|有空|有兴趣)(?:的话)?你?(?:可以)?|你?也?可以|推荐给?你|建议你){_LOOK}{_DEFINITE}?"
        f"|{_DEFINITE}?也?推荐给你|希望你能?喜欢|我觉得你会喜欢的|我(?:也|个人)?{_DEGREE}喜欢[H的]?"
    )
    QUESTION = (
        f"{_THING}你?有?{_KNOW}[吗么]|你?有?{_KNOW}{_THING}?[吗么]|你有喜欢的(?:电影|明星)[吗么]"
        f"|{_THING}?你?知道是(?:谁|哪一?部)[吗么]|你喜欢看?什么(?:类型|样)的(?:电影|明星)"
    )

    def __init__(self, pattern: str) -> None:
        self.pattern = re.compile(f"{_OPENER}(?:{pattern}){_CLOSER}")


INDEFINITE = re.compile(rf"^(?:(?!是|[这那][部个位]).)*?{_SOME}")
"""The clause brings in something new, as 还有一部 does."""
NAMES_IT = re.compile(f"^{_OPENER}(?:{_DEFINITE}?{_CALLED}|N$)")
PLAIN = re.compile("N的?A[哦呢]?"), re.compile("A[哦呢]?")
"""The first clause about a subject that is no film or star, and any further one."""
HEADLESS = re.compile(f"{_OPENER}{_ALSO}(?:[是VA]|M的$)")
_WORDS_OF = {
    Kind.FILM: re.compile("部|电影|影片|片子|作品|看|精彩"),
    Kind.PERSON: re.compile("位|一名|明星|认识|才华|厉害|谁|关注"),
}


def clause_type(symbols: str) -> Clause | None:
    return next((each for each in Clause if each.pattern.fullmatch(symbols)), None)


def kinds_in(symbols: str) -> set[Kind]:
    """What the clause's own words take its subject to be."""
    return {kind for kind, words in _WORDS_OF.items() if words.search(symbols)}
