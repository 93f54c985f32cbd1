"""What jieba's dictionary says of a string: how common it is, and whether it stands as a word.

jieba gives one segmentation and no scores. Linking needs to weigh a segmentation that keeps a
name whole against the best one, so the same unigram model is searched here.
"""

import math
import re
from functools import cache

# Frequencies in 60 million words. 绿茶 has 139, 故宫 1,303, 英雄 5,354.
EVERYDAY_PHRASE = 10
EVERYDAY_WORD = 100
EVERYDAY_NOUN = 2000

_LONGEST_WORD = 8
_OPENS_SPEECH = re.compile("[你您我]们?的|如果|假如|因为|只要|虽然")


class Lexicon:
    def __init__(self) -> None:
        import jieba

        with jieba.Tokenizer().get_dict_file() as file:
            fields = file.read().decode().split()
        words = fields[::3]
        self.counts = dict(zip(words, map(int, fields[1::3]), strict=True))
        tags: dict[str, str] = {}
        self.tags = dict(
            zip(words, map(tags.setdefault, fields[2::3], fields[2::3], strict=False), strict=True)
        )
        self._log_total = math.log(sum(self.counts.values()))

    def score(self, count: float) -> float:
        """The log-probability of a word that was seen so many times."""
        return math.log(count) - self._log_total

    def segment(self, text: str) -> tuple[float, list[str]]:
        """The likeliest split of the text into words, and its log-probability."""
        best = [(0.0, 0)]
        for end in range(1, len(text) + 1):
            options = [(best[-1][0] + self.score(1), end - 1)]
            for start in range(max(0, end - _LONGEST_WORD), end):
                if count := self.counts.get(text[start:end]):
                    options.append((best[start][0] + self.score(count), start))
            best.append(max(options))
        words, end = [], len(text)
        while end:
            words.append(text[best[end][1] : end])
            end = best[end][1]
        return best[-1][0], words[::-1]

    def frequency(self, text: str) -> float:
        """How often a word, or by estimate a phrase, occurs in 60 million words."""
        return math.exp(self.segment(text)[0] + self._log_total)

    def is_noun(self, text: str) -> bool:
        """Whether a word, or every word of a phrase, can name a thing."""
        tags = (self.tags.get(word, "n") for word in self.segment(text)[1])
        return all(tag[0] == "n" or tag in ("vn", "an", "j", "s") for tag in tags)

    def is_pronoun(self, word: str) -> bool:
        """Whether it is 她 or 大家, or a question word with little more, such as 是什么."""
        asks = len(word) < 4 and ("谁" in word or "什么" in word)
        return asks or self.tags.get(word) == "r" or word == "大家"

    def is_small_talk(self, text: str) -> bool:
        """Whether it is like 你的名字 or 如果爱, which people say far more than they write."""
        opening = _OPENS_SPEECH.match(text)
        return opening is not None and self.counts.get(text[opening.end() :], 0) >= EVERYDAY_WORD

    def stands_alone(self, before: str, name: str, after: str, count: float) -> bool:
        """Whether the text reads best with the name as one word, were it seen `count` times."""
        before, after = before[-_LONGEST_WORD:], after[:_LONGEST_WORD]
        as_word = max(self.score(count), self.segment(name)[0])
        apart = self.segment(before)[0] + as_word + self.segment(after)[0]
        return apart >= self.segment(before + name + after)[0] - 1e-6


@cache
def lexicon() -> Lexicon:
    return Lexicon()
