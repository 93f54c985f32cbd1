"""The CNN with text features: stacked convolutions of widths 1, 2 and 3, and 2-max pooling.

The paper does not say how its features enter. Here each token is told whether it belongs to the
pair's three weightiest words by TF-IDF, and whether to the pair's longest common subsequence.
"""

import math
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

import torch
from rapidfuzz.distance import LCSseq
from torch import Tensor, nn

from chatbot.config import CnnSettings
from chatbot.models.selectors.embedded import Paired
from chatbot.models.selectors.selector import Item, Tokens
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Question
from chatbot.text import words
from knowledge import fold

_WIDTHS = (1, 2, 3)
_KEYWORDS = 3
KEYWORD, SUBSEQUENCE = 1, 2


class Cnn(Paired):
    settings: CnnSettings

    def __init__(self, settings: CnnSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.features = nn.Embedding(1 + KEYWORD + SUBSEQUENCE, settings.width, padding_idx=0)
        inputs = [settings.width] + [len(_WIDTHS) * settings.filters] * (settings.layers - 1)
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.Conv1d(channels, settings.filters, width) for width in _WIDTHS)
            for channels in inputs
        )

    def items(self, question: Question) -> list[Item]:
        asked, *answers = (
            [word for word in words(fold(text[: 4 * self.settings.max_text])) if word.isalnum()]
            for text in (question.text, *question.candidates)
        )
        spread = Counter(word for answer in answers for word in set(answer))
        rarity = {word: math.log((1 + len(answers)) / count) for word, count in spread.items()}
        pairs = [self._pair(answer, asked, rarity) for answer in answers]
        said, asked_tokens = [pair[0] for pair in pairs], pairs[0][2] if pairs else ()
        marks = self.matcher.marks(question, asked_tokens, said)
        return [(*pair, *own) for pair, own in zip(pairs, marks, strict=True)]

    def _pair(self, answer: list[str], asked: list[str], rarity: dict[str, float]) -> Item:
        """The tokens and the features of the answer, and then of the question."""
        counts = Counter(asked + answer)
        keywords = nlargest(_KEYWORDS, counts, key=lambda word: counts[word] * rarity.get(word, 0))
        tokens, features = [], []
        for text in (answer, asked):
            marked = [
                (token, KEYWORD * (self.settings.keywords and word in keywords))
                for word in text
                for token in self.tokens(word)
            ][: self.settings.max_text] or [(int(Control.END), 0)]
            tokens.append(tuple(token for token, _ in marked))
            features.append([feature for _, feature in marked])
        if self.settings.subsequence:
            for block in LCSseq.editops(tokens[0], tokens[1]).as_matching_blocks():
                for step in range(block.size):
                    features[0][block.a + step] += SUBSEQUENCE
                    features[1][block.b + step] += SUBSEQUENCE
        return tokens[0], tuple(features[0]), tokens[1], tuple(features[1])

    def forward(self, items: Sequence[Item]) -> Tensor:
        said, said_features, asked, asked_features, asked_marks, said_marks = zip(
            *items, strict=True
        )
        answer = self._encode(said, said_features, said_marks)
        question = self._encode(asked, asked_features, asked_marks)
        return torch.cosine_similarity(question, answer).float()

    def _encode(
        self, rows: Sequence[Tokens], features: Sequence[Tokens], marks: Sequence[Tokens]
    ) -> Tensor:
        states, real = self.embed_marked(rows, marks)
        states, real = (states + self.features(self.padded(features, 0))).mT, real[:, None]
        pad, pool = nn.functional.pad, nn.functional.max_pool1d
        for depth, layer in enumerate(self.layers):
            if depth:
                states, real = pool(states, 2, ceil_mode=True), real[..., ::2]
            states = states * real
            maps = [
                convolution(pad(states, (0, width - 1)))
                for width, convolution in zip(_WIDTHS, layer, strict=True)  # type: ignore[call-overload]
            ]
            # Nothing is below -1 after tanh, so no pooling prefers the padding.
            states = torch.cat(maps, dim=1).tanh().masked_fill(~real, -1.0)
        return pad(states, (0, 1), value=-1.0).topk(2).values.flatten(1)
