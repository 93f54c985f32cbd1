"""The turns of phrase that show what a user wants. All of them match folded text."""

import re

from chatbot.dialogue.kinds import NOUN
from chatbot.models.matcher import ENTITY

PARTICLE = "[的了呢啊呀吗么嘛吧哦啦哈呗哇]"
CLASSIFIER = "[个部位款种首张本家件杯名样座道幅台辆套份尊]"
_WH = (
    "谁|什么|啥|哪|多少|(?<![好十])几(?!乎)|怎么|怎样|咋|如何|何时|何地|何处|为何|是否|"
    "(?<![很好许差不么太更最])多[大长高久重远宽深贵厚快钱]"
)
WH = re.compile(_WH)
YES_NO = re.compile(r"[吗么嘛]\W*$|吧\W*$|(\w)[不没]\1|是否|对[吧吗]|[不没]\W*$")
QUESTION = re.compile(
    rf"{_WH}|\?|[吗呢]\W*$|(?<![那这多要])么\W*$|(\w)[不没]\1|[^\W\d][不没]$|是\w+还是"
    rf"|{ENTITY}[^,就还]*是[^,]+吧\W*$"
)
NOT_ASKING = re.compile(
    r"(?:没有?|不|无论|不管|别管)(?:什么|啥|怎么|咋|多少|几|谁|哪)|(?:什么|啥|谁|哪[里儿]?)[都也]|什么的|哪怕"
    r"|(?:我[去再就先也得]*(?:看看|查查|找找)|干嘛要|不然怎么|第一次[听知])[^?]*$|[不没]了(?:什么|啥)"
    r"|[前这那好]几|(?:(?:还(?!有)|[也真很挺才正可]|不错)\w*|着)呢\W*$"
)
GREETING = re.compile(
    r"^(?:[你您]们?好|嗨|哈[喽啰罗]|hello|hi|hey|在[吗么不]|早上好|[上中下]午好|晚上好|早安?)[啊呀哇]?(?!\w)"
)
REQUEST = re.compile(r"告诉我|想知道|想问|好奇|请问|查一?[下查]|问一?下|说一?下|说说|给我.{0,2}下")
FILLER = re.compile(
    r"^(?:[\s,:、]|那么|那(?![个部位款种首张本家件里儿边些])|请问|请|对了|[嗯哦噢额呃哎唉诶]+|所以|不过|但是|可是|"
    r"另外|还有(?=[," + ENTITY + r"])|顺便|话说|麻烦你?|帮我|不知道|"
    r"(?:你们?|您|有?谁|有人|大家|你们谁)?(?:是否|能|可以|能不能|可不可以)?还?"
    r"(?:知不知道|知道|记得|清楚|晓得|告诉我|给我说|跟我说|说出)(?![吗么不])|"
    r"我?(?:[很好就也还]|特别|非常)*(?:想要?(?:知道|请?问问?)|好奇)|[问查说]?一下|[问查]下)+"
)

INTRODUCE = re.compile(
    r"介绍|聊[聊一下点]|说说|讲[讲一下]|谈谈|说一?下|了解|关于|知道|听说?过|看过|去过|认识|"
    r"想[去看聊]|回到|熟悉"
)
_ACQUAINTED = "(?:[看听去]过|听说过|了解|认识|知道|熟悉|喜欢)"
_THAT_ONE = rf"{ENTITY}(?:这{CLASSIFIER}?(?:{NOUN}))?"
OPENER = re.compile(
    rf"(?:(?:^|{_ACQUAINTED}(?:{NOUN})?){_THAT_ONE}|{_THAT_ONE}你?[有也]?{_ACQUAINTED}过?)"
    r"[吗么吧没不]\W*$"
)
"""Asks only whether we know of something."""
SEEN = re.compile(r"(?<!没)(?<!没有)(?:[看去喝吃听读买玩试]过|[看读]完?了)")
NEEDS_NO_CONTENT = re.compile(
    r"多少|多[大长高久重远]|几|哪[里儿年天国]|什么时候|啥时候|在哪|为什么|怎么[去走]"
)
"""Question words that say by themselves what is asked for."""
OF_A_PERSON = re.compile(
    "哪里人|哪儿人|哪国人|哪的人|多大了|多大年|几岁|出生|毕业|身高|生日|代表作|星座|[演拍导写画唱]过"
    "|(?:别|其[他它])的?作品"
)
DEFINE = re.compile(
    rf"介绍|讲讲|说说|{ENTITY}\W*是(?:谁|什么|啥|个?什么样?的?(?:{NOUN})(?!的)|做什么的|干什么的|干嘛的){PARTICLE}*\W*$"
    rf"|^(?:什么|谁)是\W*{ENTITY}\W*$"
)
CORRECTION = re.compile(
    r"^(?:不是|不对|错了|不|搞错了|说错了)\W*(?=我|是|$)|我(?:想|要|刚才|其实)?[说问指]的?(?:其实)?是"
)
MORE = re.compile(
    rf"^(?:还有|然后|别的|其他的?|继续|接着说|再说点|多说点|再来)(?:别的|其他的?|什么|啥|谁|哪些)?{PARTICLE}*\W*$"
)
ANOTHER = re.compile(
    rf"换一?{CLASSIFIER}(?!话题)|换换|再(?:来|推荐|换)|下一{CLASSIFIER}|(?:别|其他|其它)的(?:推荐|{NOUN})"
)
NEW_TOPIC = re.compile(r"换一?个话题|[聊说]点?(?:别|其他)的|不想?聊")
TURNED_DOWN = re.compile(rf"{SEEN.pattern}|不喜欢|不想|不要|不感兴趣|没兴趣|太贵")
DISLIKE = re.compile(
    r"(?<!喜)不(?:太|怎么|是很)?(?:喜欢|爱|想[看要喝吃听去]|[看喝吃](?!看)|感兴趣)|讨厌|(?<!要)不要|"
    r"别(?:推荐|给我|再)|没兴趣|受不了|害怕"
)
LIKE = re.compile(r"我.{0,3}(?:喜欢|爱)")
RECOMMEND = re.compile(
    rf"推荐|安利|(?:介绍|来|找|选|挑)[一几]?{CLASSIFIER}|(?:什么|啥)(?:{NOUN})?好[看喝吃玩听]|"
    rf"[看喝吃买玩听]点?(?:什么|啥)(?:{NOUN})?好|想[看喝吃买听](?:点|一?{CLASSIFIER}|.{{0,8}}(?:{NOUN}))"
)

_DEMONSTRATIVE = (
    rf"(?P<back>刚才|刚刚|之前|前面|先前|上面|最开始|一开始|最初)?(?:[说聊提问][的到]+|的)?"
    rf"(?:(?:[这那]|(?P<previous>[上前]))一?(?P<classifier>{CLASSIFIER})(?P<noun>{NOUN})?"
    rf"|(?:[这此该]|(?<![几少一两三哪\d])本)(?P<bare_noun>{NOUN}))"
)
PRONOUN = re.compile(
    rf"(?<!其)(?P<personal>[他她它])(?![们俩])家?|(?P<there>[这那](?:里|儿|边))|{_DEMONSTRATIVE}"
    rf"|^这(?=[是有在要能](?:一?(?P<counted>{CLASSIFIER}))?)|^(?P<unmarked>影片|片子)(?!有哪些)"
)
ORDINAL = re.compile(
    rf"(?:第(?P<place>[一二三四五六七八九十]|\d\d?)|(?P<last>最后|后面)[一那]?|(?P<first>前面)[一那]?(?=个))"
    rf"{CLASSIFIER}(?:{NOUN})?|(?P<former>前者)|(?P<latter>后者)"
)
THESE = re.compile(
    rf"其中|这些|那些|[他她它]们|[这那][几两三]{CLASSIFIER}|这里面|[他她它这那]俩|两{CLASSIFIER}"
)
TEASER = re.compile(rf"(?:有|另外?|推荐|介绍|看[了过]|知道|喜欢)一?[部个位]|一[部位]|{WH.pattern}")
"""How a speaker brings something up without yet naming it."""

OPINION = re.compile(
    r"你(?:[也还最很都]|比较|平时|一般)*(?:觉得|认为|感觉|喜欢|喜不喜欢|爱|怎么看|看过|去过|听说?过|看了|呢|说呢)|"
    r"好不?好?[看玩喝吃听]|值不?值?得|怎么样|咋样|如何\W*$|有意思|有趣|精彩|厉害|漂亮|帅|^[是对]吗|真的|是不是啊"
)
