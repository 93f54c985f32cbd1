"""Where the replies of a free chat on the starter graph come from. The scripts are model-written.

python -m benchmarks.free_chat [--talks N] [--seed N] [--show]
"""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from random import Random
from statistics import median

from chatbot import Chatbot
from chatbot.command import run
from chatbot.dialogue.kinds import Kind
from knowledge import spoken

SCRIPTS = """
你好 看过{film}吗？ 是谁导演的？ 讲的什么故事？ 听起来不错 主演都有谁？ 第一个是哪里人？ 谢谢，再见
我很喜欢{person} 有什么代表作？ 挺厉害的 是哪年出生的？ 还演过什么？ 哦 还有呢 票房怎么样？
有点无聊 给我推荐一部电影吧 什么类型的？ 这个看过了，换一部 哪年上映的？ 得过奖吗？ 好的，我去看看
聊聊{film}吧 嗯 是吗 这是喜剧片吗？ 导演是哪里人？ 原来如此 换个话题 有意思
介绍一下{person} 哪个学校毕业的？ 拿过什么奖？ 真不错 那{other}呢？ 没听说过 再说说
{film}是哪个国家的？ 好看吗？ 谁演的？ 不认识 推荐一部类似的 讲的是什么？ 你知道的真多
"""


def conversations(bot: Chatbot, talks: int, random: Random) -> Iterator[list[str]]:
    films, people = (
        [spoken(entity) for entity in bot.store.subjects if bot.world.kind(entity) is kind]
        for kind in (Kind.FILM, Kind.PERSON)
    )
    for script in islice(cycle(SCRIPTS.strip().splitlines()), talks):
        person, other = random.sample(people, 2)
        yield script.format(film=random.choice(films), person=person, other=other).split()


def main(talks: int = 18, seed: int = 0, show: bool = False) -> None:
    bot = Chatbot.load()
    sources, times = Counter[str](), []
    for script in conversations(bot, talks, Random(seed)):
        talk = bot.conversation()
        for message in script:
            began = time.perf_counter()
            reply = talk.send(message)
            times.append(1000 * (time.perf_counter() - began))
            sources[reply.source] += 1
            if show:
                print(message, reply.source, reply.text, sep=" | ")
    shares = (f"{count / sources.total():.0%} {source}" for source, count in sources.most_common())
    print(f"{sources.total()} turns: {', '.join(shares)}")
    print(f"a turn: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    run(main)
