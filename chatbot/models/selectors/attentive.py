"""The attentive BiLSTM (Li and Wu, 2019): the pooled question attends over the answer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chatbot.config import AttentiveSettings
from chatbot.models.selectors.embedded import Paired
from chatbot.models.selectors.layers import BiLstm, max_pooled
from chatbot.models.selectors.selector import Item
from chatbot.models.vocabulary import Vocabulary
from chatbot.schema import Question


class AttentiveBiLstm(Paired):
    settings: AttentiveSettings

    def __init__(self, settings: AttentiveSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = 2 * settings.recurrent
        self.encoder = BiLstm(settings.width, settings.recurrent)
        self.from_answer = nn.Linear(width, width, bias=False)
        self.from_question = nn.Linear(width, width)
        self.weigh = nn.Linear(width, 1, bias=False)

    def items(self, question: Question) -> list[Item]:
        asked, *said = map(self.tokens, (question.text, *question.candidates))
        marks = self.matcher.marks(question, asked, said)
        return [(own, theirs, asked, ours) for own, (ours, theirs) in zip(said, marks, strict=True)]

    def forward(self, items: Sequence[Item]) -> Tensor:
        said, said_marks, asked, asked_marks = zip(*items, strict=True)
        embedded, real = self.embed_marked(asked, asked_marks)
        question = max_pooled(self.encoder(embedded, real), real)
        embedded, real = self.embed_marked(said, said_marks)
        states = self.encoder(embedded, real)
        if self.settings.attention:
            both = self.from_answer(states) + self.from_question(question)[:, None]
            scores = self.weigh(both.tanh())[..., 0].masked_fill(~real, -torch.inf)
            states = states * scores.softmax(1)[..., None]
        return torch.cosine_similarity(question, max_pooled(states, real)).float()
