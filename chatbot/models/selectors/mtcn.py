"""M-TCN (Yang et al., 2020), which answers multiple-choice questions about a passage.

Each token of the passage attends to the question and to an option. One temporal convolutional
network gathers those matches into sentences, and another gathers the sentences.
"""

from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm

from chatbot.config import MtcnSettings
from chatbot.models.selectors.embedded import Embedded, distinct
from chatbot.models.selectors.layers import BiLstm
from chatbot.models.selectors.selector import Item, Tokens
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Question

_SENTENCE_ENDS = ".?!。"
_MATCH_BONUS = 3.0


class Tcn(nn.Module):
    """Residual blocks of two causal convolutions of width 2, their dilation doubling each level."""

    def __init__(self, width: int, levels: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.blocks = nn.ModuleList(
            nn.ModuleList(weight_norm(nn.Linear(2 * width, width)) for _ in range(2))
            for _ in range(levels)
        )

    def forward(self, states: Tensor, places: Tensor) -> Tensor:
        """[length, row, width]. `places` restart at 0 with each sequence along the length."""
        for level, block in enumerate(self.blocks):
            dilation = 2**level
            earlier = (torch.arange(len(places), device=places.device) - dilation).clamp(min=0)
            within = (places >= dilation)[:, None, None]
            changed = states
            for convolution in block:  # type: ignore[attr-defined]
                before = changed.index_select(0, earlier) * within
                changed = convolution(torch.cat([before, changed], dim=-1)).relu_()
            # Spatial dropout: a channel is dropped along the whole length.
            kept = nn.functional.dropout(torch.ones_like(states[0]), self.dropout, self.training)
            states = states.addcmul(changed, kept).relu_()
        return states


class Mtcn(Embedded):
    settings: MtcnSettings
    items_at_once = 256

    def __init__(self, settings: MtcnSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, hidden = 2 * settings.recurrent, settings.hidden
        self.encoder = BiLstm(settings.width, settings.recurrent)
        self.key = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.fuse = nn.Linear(2 * width, hidden)
        self.matched = nn.Parameter(torch.randn(hidden) / 2)
        self.from_question = nn.Linear(hidden, hidden)
        self.from_option = nn.Linear(hidden, hidden, bias=False)
        levels = settings.levels if settings.tcn else 0
        self.sentences, self.document = (Tcn(hidden, levels, settings.dropout / 2) for _ in "12")
        self.output = nn.Linear(hidden, 1, bias=False)
        self._ends = [vocabulary.encode(mark)[-1] for mark in _SENTENCE_ENDS]

    def items(self, question: Question) -> list[Item]:
        passage = self.tokens(question.passage, self.settings.max_passage)
        asked = self.tokens(question.text)
        return [(passage, asked, self.tokens(option)) for option in question.candidates]

    def forward(self, items: Sequence[Item]) -> Tensor:
        # One passage at a time needs no padding, and its matches fit in the CPU's cache.
        groups = [(passage, list(group)) for passage, group in groupby(items, lambda item: item[0])]
        passages = self._encode([passage for passage, _ in groups]).unbind()
        texts = [distinct([text for item in group for text in item[1:]]) for _, group in groups]
        rows = [row for own, _ in texts for row in own]
        encoded = self._encode(rows).split([len(own) for own, _ in texts])
        scores = []
        for (passage, _), read, (own, places), states in zip(
            groups, passages, texts, encoded, strict=True
        ):
            tokens = self.padded([passage], Control.PAD)[0]
            matches = self._match(read[: len(passage)], tokens, states, own)
            question, option = torch.tensor(places, device=tokens.device).view(-1, 2).T.contiguous()
            both = self.from_question(matches.index_select(1, question))
            scores.append(
                self._gather(both + self.from_option(matches.index_select(1, option)), tokens)
            )
        return torch.cat(scores).float()

    def _encode(self, rows: Sequence[Tokens]) -> Tensor:
        return self.encoder(*self.embed(rows))

    def _match(
        self, passage: Tensor, tokens: Tensor, texts: Tensor, rows: Sequence[Tokens]
    ) -> Tensor:
        """[passage length, text, hidden]: each token of the passage, fused with what it sees."""
        settings, theirs = self.settings, self.padded(rows, Control.PAD)
        texts = texts[:, : theirs.shape[1]]
        # The passage comes last: a CPU's softmax over a short last dimension is slow.
        same = theirs[..., None] == tokens
        scores = torch.zeros_like(same, dtype=passage.dtype)
        if settings.attention:
            scores = self.key(texts) @ passage.T
            if settings.word_match:
                scores = scores.add(same, alpha=_MATCH_BONUS)
        weights = scores.masked_fill((theirs == Control.PAD)[..., None], -torch.inf).softmax(1)
        attended = weights.mT @ texts
        # A linear map of [attended - passage; attended * passage], without building either half.
        of_difference, of_product = self.fuse.weight.chunk(2, dim=1)
        if settings.fusion:
            fused = (attended * passage) @ of_product.T + weights.mT @ (texts @ of_difference.T)
        else:
            fused = attended @ of_product.T
        fused = fused + (self.fuse.bias - passage @ of_difference.T)
        if settings.word_match:
            fused = fused.addcmul(same.any(1)[..., None].to(fused.dtype), self.matched)
        return fused.relu_().transpose(0, 1)

    def _gather(self, matches: Tensor, tokens: Tensor) -> Tensor:
        """A score for each row of matches [passage length, row, hidden]."""
        starts = torch.isin(tokens, tokens.new_tensor(self._ends)).roll(1)
        starts[0] = True
        offsets, place = starts.nonzero()[:, 0], torch.arange(len(tokens), device=tokens.device)
        states = self.sentences(matches, place - offsets[starts.cumsum(0) - 1])
        sentences = nn.functional.embedding_bag(place, states.flatten(1), offsets, mode="max")
        states = self.document(sentences.view(-1, *matches.shape[1:]), place[: len(offsets)])
        return self.output(states.amax(0))[:, 0]
