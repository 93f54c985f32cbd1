"""The attentive BiLSTM (Li and Wu, 2019): the pooled question attends over the answer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chatbot.config import AttentiveSettings
from chatbot.models.selectors.embedded import Embedded, distinct
from chatbot.models.selectors.layers import BiLstm, max_pooled
from chatbot.models.selectors.selector import Item
from chatbot.models.vocabulary import Vocabulary
from chatbot.schema import Question


class AttentiveBiLstm(Embedded):
    settings: AttentiveSettings

    def __init__(self, settings: AttentiveSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = 2 * settings.recurrent
        self.encoder = BiLstm(settings.width, settings.recurrent)
        self.from_answer = nn.Linear(width, width, bias=False)
        self.from_question = nn.Linear(width, width)
        self.weigh = nn.Linear(width, 1, bias=False)

    def items(self, question: Question) -> list[Item]:
        asked = self.tokens(question.text)
        return [(self.tokens(candidate), asked) for candidate in question.candidates]

    def forward(self, items: Sequence[Item]) -> Tensor:
        questions, places = distinct([asked for _, asked in items])
        embedded, real = self.embed(questions)
        question = max_pooled(self.encoder(embedded, real), real)[places]
        embedded, real = self.embed([said for said, _ in items])
        states = self.encoder(embedded, real)
        if self.settings.attention:
            both = self.from_answer(states) + self.from_question(question)[:, None]
            scores = self.weigh(both.tanh())[..., 0].masked_fill(~real, -torch.inf)
            states = states * scores.softmax(1)[..., None]
        return torch.cosine_similarity(question, max_pooled(states, real)).float()
