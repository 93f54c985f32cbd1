"""The baseline: a plain Transformer that encodes the facts and decodes the turns."""

import torch
from torch import Tensor, nn

from chatbot.config import GeneratorSettings
from chatbot.models.checkpoint import Model
from chatbot.models.decoding import Sampling, sample
from chatbot.models.generator import Generator
from chatbot.models.layout import (
    BLOCK,
    NO_TARGET,
    POSITION,
    SEGMENTS,
    TARGET,
    TOKEN,
    TURNS_BLOCK,
    Layout,
    Role,
)
from chatbot.models.stack import HIDDEN, Stack
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Dialogue


class Seq2Seq(Model):
    kind = "seq2seq"
    settings_type = GeneratorSettings
    settings: GeneratorSettings

    def __init__(self, settings: GeneratorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.stack = Stack(settings, len(vocabulary), settings.max_reply, SEGMENTS, len(Role))
        layer = nn.TransformerDecoderLayer(
            settings.width,
            settings.heads,
            settings.feedforward,
            settings.dropout,
            "gelu",
            batch_first=True,
            norm_first=True,
        )
        layer.self_attn.dropout = layer.multihead_attn.dropout = 0.0
        self.decoder = nn.TransformerDecoder(layer, settings.layers, nn.LayerNorm(settings.width))
        for weights in self.decoder.parameters():
            if weights.ndim > 1:
                nn.init.normal_(weights, std=0.02)
        self.token_bias = nn.Parameter(torch.zeros(len(vocabulary)))

    def forward(self, cells: Tensor) -> Tensor:
        """The negative log-likelihood of each target in cells [batch, length, field], flattened."""
        turns = cells[:, int((cells[..., BLOCK] > TURNS_BLOCK).sum(1).min()) :]
        learned = turns[..., TARGET] != NO_TARGET
        scores = self._scores(self._decode(turns, *self._encode(cells))[learned])
        return nn.functional.cross_entropy(scores, turns[..., TARGET][learned], reduction="none")

    @torch.inference_mode()
    def greedy(self, dialogue: Dialogue) -> str:
        layout = Layout(dialogue, self.vocabulary, self.settings)
        cells = torch.tensor([layout.prompt()], device=self.token_bias.device)
        memory, turns = self._encode(cells), cells[:, cells[0, :, BLOCK] == TURNS_BLOCK]
        written: list[int] = []
        while len(written) < self.settings.max_reply - 1:
            scores = self._scores(self._decode(turns, *memory)[0, -1])
            scores[layout.unsayable()] = -torch.inf
            if (token := int(scores.argmax())) == Control.END:
                break
            written.append(token)
            turns = torch.cat([turns, turns[:, -1:]], dim=1)
            turns[0, -1, TOKEN], turns[0, -1, POSITION] = token, len(written)
        return layout.decode(written)

    def _encode(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        is_fact = cells[..., BLOCK] > TURNS_BLOCK
        last = max(int(is_fact.sum(1).max()), 1)
        facts, hidden = cells[:, :last], torch.where(is_fact[:, :last], 0.0, HIDDEN)
        # Positions start again in each fact, so a token must be told which fact is its own.
        together = facts[:, :, None, BLOCK] == facts[:, None, :, BLOCK]
        return self.stack(facts, torch.where(together, 0.0, HIDDEN)[:, None]), hidden

    def _decode(self, turns: Tensor, memory: Tensor, hidden_memory: Tensor) -> Tensor:
        length = turns.shape[1]
        return self.decoder(
            self.stack.embed(turns),
            memory,
            tgt_mask=torch.full((length, length), 2 * HIDDEN, device=turns.device).triu(1),
            tgt_key_padding_mask=torch.where(turns[..., BLOCK] == TURNS_BLOCK, 0.0, HIDDEN),
            memory_key_padding_mask=hidden_memory,
            tgt_is_causal=False,
        )

    def _scores(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.stack.token.weight, self.token_bias).float()


def greedy(model: Generator | Seq2Seq, dialogue: Dialogue) -> str:
    """The likeliest token at each step, unverified and unranked."""
    if isinstance(model, Seq2Seq):
        return model.greedy(dialogue)
    replies = sample(model, dialogue, Sampling(candidates=1, top_k=1), seed=0, cut_short=True)
    return replies[0].text
