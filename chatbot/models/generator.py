"""The unified Transformer: facts are read in both directions and turns left to right."""

from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn

from chatbot.config import GeneratorSettings
from chatbot.models.checkpoint import Model
from chatbot.models.layout import (
    BLOCK,
    NO_TARGET,
    SEGMENTS,
    TARGET,
    TOKEN,
    TURNS_BLOCK,
    Role,
)
from chatbot.models.packed import PackedLinear, pack
from chatbot.models.stack import HIDDEN, Stack
from chatbot.models.vocabulary import Vocabulary

MATCH_LENGTH = 3


class KnowledgeAttention(nn.Module):
    """Scores each token of the facts as the one to copy next."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        # Weighs the clues of `copy_clues`. It starts out favouring a copy that is under way.
        self.clue_weights = nn.Linear(width, MATCH_LENGTH + 1)
        nn.init.zeros_(self.clue_weights.weight)
        self.clue_weights.bias.data = torch.tensor([2.0] * MATCH_LENGTH + [-1.0])

    def forward(self, states: Tensor, keys: Tensor, clues: Tensor) -> Tensor:
        """[batch, length, width] and [batch, source, width] -> [batch, length, source]."""
        scores = (self.query(states) @ keys.mT).float() * states.shape[-1] ** -0.5
        return scores + (self.clue_weights(states).float()[..., None] * clues).sum(-2)


def copy_clues(tokens: Tensor, source: Tensor, said: Tensor | None = None) -> Tensor:
    """Clues [batch, length, clue, source] to where a copy continues.

    For each token and each place in the source: whether the last 1, 2 and 3 tokens are those before
    that place, and whether the source was already said there. `said` [batch, source] is that last
    clue as it stood before `tokens`.
    """
    equal = tokens[:, :, None] == source[:, None, :]
    runs = [equal]
    for _ in range(MATCH_LENGTH - 1):
        runs.append(equal & nn.functional.pad(runs[-1], (1, -1, 1, -1)))
    now_said = runs[1].cumsum(1, dtype=torch.int16) > 0
    if said is not None:
        now_said |= said[:, None]
    return torch.stack([*(nn.functional.pad(run, (1, -1)) for run in runs), now_said], dim=2)


class Generator(Model):
    kind = "generator"
    settings_type = GeneratorSettings
    settings: GeneratorSettings
    slopes: Tensor

    def __init__(self, settings: GeneratorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = settings.width
        self.stack = Stack(settings, len(vocabulary), settings.max_reply, SEGMENTS, len(Role))
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
        self.token_bias = nn.Parameter(torch.zeros(len(vocabulary)))
        self.copier = KnowledgeAttention(width) if settings.knowledge_attention else None
        # Each head prefers near tokens to its own degree. BERT's heads were trained without that.
        slopes = torch.logspace(-1, -8, settings.heads, base=2) * (not settings.bert_layers)
        self.register_buffer("slopes", slopes[:, None, None], persistent=False)
        self._packed_output: Callable[[Tensor], Tensor] | None = None

    def bias(self, visible: Tensor, distance: Tensor) -> Tensor:
        """[batch, length, seen] each -> the attention bias [batch, heads, length, seen]."""
        hidden = torch.where(visible, 0.0, HIDDEN)
        return torch.addcmul(hidden[:, None], distance[:, None].float(), self.slopes, value=-1)

    def sequence_bias(self, cells: Tensor) -> Tensor:
        """A fact sees itself; a turn sees every fact and all that was said before."""
        block = cells[..., BLOCK]
        place = torch.arange(block.shape[1], device=block.device, dtype=torch.int16)
        distance = place[:, None] - place
        together = block[:, :, None] == block[:, None, :]
        in_turns = (block == TURNS_BLOCK)[:, :, None]
        visible = (in_turns & (distance >= 0)) | (~in_turns & together)
        return self.bias(visible, distance.abs() * together)

    def token_scores(self, states: Tensor) -> Tensor:
        """Scores for writing each token of the vocabulary. They share a softmax with the copies."""
        if self._packed_output:
            return self._packed_output(self.head(states))
        return nn.functional.linear(self.head(states), self.stack.token.weight, self.token_bias)

    def for_chat(self) -> Self:
        """The same model, decoding faster where torch has oneDNN. It can no longer be trained."""
        if torch.backends.mkldnn.is_available():
            pack(self.stack)
            self._packed_output = PackedLinear(self.stack.token.weight, self.token_bias).forward
        return self

    def forward(self, cells: Tensor) -> Tensor:
        """The negative log-likelihood of each target in cells [batch, length, field], flattened."""
        states = self.stack(cells, self.sequence_bias(cells))
        learned = cells[..., TARGET] != NO_TARGET
        targets = cells[..., TARGET][learned][:, None]
        scores = self.token_scores(states[learned]).float()
        if self.copier is None:
            return nn.functional.cross_entropy(scores, targets[:, 0], reduction="none")
        copies, sources = self._copy_scores(self.copier, cells, states, learned)
        # A target can be written, or copied from any place that holds it.
        places = torch.arange(sources.shape[1], device=cells.device) + scores.shape[1]
        ways = torch.cat([targets, places.expand_as(sources)], dim=1)
        right = torch.cat([targets, sources], dim=1) == targets
        likelihoods = torch.cat([scores, copies], dim=1).log_softmax(1).gather(1, ways)
        return -likelihoods.where(right, HIDDEN).logsumexp(1)

    @staticmethod
    def _copy_scores(
        copier: KnowledgeAttention, cells: Tensor, states: Tensor, learned: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each target, the score and the token at each place in the facts: [target, source]."""
        is_fact, in_turns = cells[..., BLOCK] > TURNS_BLOCK, cells[..., BLOCK] == TURNS_BLOCK
        # No row has turns before `first`, or facts after `last`.
        first, last = int(is_fact.sum(1).min()), max(int(is_fact.sum(1).max()), 1)
        source = cells[:, :last, TOKEN].where(is_fact[:, :last], -1)
        clues = copy_clues(cells[..., TOKEN].where(in_turns, -2)[:, first:], source)
        copies = copier(states[:, first:], copier.key(states[:, :last]), clues)
        sources = source[learned.nonzero()[:, 0]]
        return copies[learned[:, first:]].where(sources >= 0, HIDDEN), sources
