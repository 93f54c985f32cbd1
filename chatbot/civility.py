"""Words that the bot does not say, even in a quotation. Model-written."""

import re

from knowledge import Fact, fold

_OBSCENE = re.compile(
    r"傻[逼比bx屄叉屌]|[煞沙]笔|[装二牛逗懵]逼|脑残|贱[人货]|婊|骚货|狗屎|屎一样|坨屎|[吃食]屎|他妈的|你妈[的逼]"
    r"|妈蛋|卧槽|[操艹草]你|操蛋|滚蛋(?!吧!)|王八蛋|(?<![a-z])(?:fuck|shit(?![a-z]))"
)
# Each of these is also a name, a code or a neutral term: 尼玛, SB-100, 智障人士.
_RUDE = re.compile(r"智障|弱智|白痴|尼玛|我槽|去死|滚出|畜生|人渣|(?<![a-z])(?:sb|tmd?)(?![a-z])")
# These insult only as an opinion of someone or their work.
_SCORNFUL = re.compile(
    r"垃圾|辣鸡|恶心|(?<!小)丑|蠢|傻|屎|屌|艹|[我窝][操草]|他妈|意淫|骚|娘炮|变态|废物|胸[太不器]|[大有]胸"
)
_OPINION = re.compile("评(?!分)|留言|弹幕|吐槽|反馈|看法|感想|观后|印象|口碑|comment|review")


def is_abusive(text: str) -> bool:
    return bool(_OBSCENE.search(fold(text)) or _RUDE.search(fold(text)))


def is_offensive(fact: Fact) -> bool:
    """Whether the value is not to be passed on, even when it is asked for."""
    value = fold(fact.object)
    if _OPINION.search(fold(fact.predicate)):
        return is_abusive(value) or bool(_SCORNFUL.search(value))
    return bool(_OBSCENE.search(value))
