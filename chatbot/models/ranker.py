"""The BERT ranker: how good is each candidate as the next reply?

A sequence holds the facts and the turns, and then a block for each candidate. A block sees that
context and itself, so the context is read once and a score does not depend on the other candidates.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice, pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from chatbot.config import RankerSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.layout import PLACEHOLDERS, name_splitter
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Dialogue
from knowledge import fold

TOKEN, TYPE, POSITION, BLOCK, SIZE = range(5)
"""A candidate's token has a size in characters."""
CONTEXT_BLOCK = 0
PADDING = (Control.PAD, 0, 0, -1, 0)
COST_OF_A_CHARACTER = 0.21
"""A character helps F1 only if it is shared more often than about half of that F1."""
_VALUE_TOKENS = 7
_F1_IN_CHARACTERS = 25.0


class Type(IntEnum):
    """What a token is part of. A candidate's tokens are told what they repeat."""

    OWN_WORDS = 0
    FROM_KNOWLEDGE = 1
    FROM_GOAL = 2
    FROM_TURNS = 3
    KNOWLEDGE = 4
    GOAL = 5
    SAID_FACT = 6
    USER = 7
    BOT = 8


class Judgement(NamedTuple):
    log_odds: float
    """That it is the true reply, from the head on [CLS]."""
    gain: float
    """How many characters it shares with that reply, less a cost for each, by the BiLSTM head."""


class Ranker(Bert):
    kind = "ranker"
    settings_type = RankerSettings
    settings: RankerSettings

    def __init__(self, settings: RankerSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, len(Type))
        width, hidden, recurrent = settings.width, settings.hidden, settings.recurrent
        self.classify = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 2))
        self.lstm = nn.LSTM(settings.layers * width, recurrent, bidirectional=True)
        self.regress = nn.Linear(2 * recurrent, 1)

    @torch.inference_mode()
    def judge(self, dialogue: Dialogue, candidates: Sequence[str]) -> list[Judgement]:
        cells = self.cells(dialogue, candidates)[None].to(self.device)
        return [Judgement(*scores) for scores in self(cells)[0].tolist()]

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        """A judgement [candidate, 2] for each block of cells [batch, length, field], flattened.

        And for each of the candidates' tokens, the log-odds that the true reply has it.
        """
        token, kind, position, block = cells.unbind(-1)[:4]
        visible = (block[:, :, None] == block[:, None]) | (block == CONTEXT_BLOCK)[:, None]
        layers = self.read(token, kind, position, visible, output_hidden_states=True).hidden_states
        own = block > CONTEXT_BLOCK
        first = token[own] == CLS
        classes = self.classify(layers[-1][own][first]).float()
        blocks = torch.cat([states[own] for states in layers[1:]], dim=1).float()
        owners = first.cumsum(0) - 1
        blocks = blocks.split(owners.bincount().tolist())
        with torch.autocast(cells.device.type, enabled=False):
            read = self.lstm(nn.utils.rnn.pack_sequence(list(blocks), enforce_sorted=False))[0]
            states, lengths = nn.utils.rnn.pad_packed_sequence(read, True, padding_value=-1.0)
            real = torch.arange(states.shape[1]) < lengths[:, None]
            shared = self.regress(states[real.to(cells.device)])[:, 0]
            gains = _F1_IN_CHARACTERS * self.regress(states.amax(1))[:, 0]
            if self.settings.per_token:
                own_gains = (shared.sigmoid() - COST_OF_A_CHARACTER) * cells[..., SIZE][own]
                gains = torch.zeros_like(gains).index_add(0, owners, own_gains)
            return torch.stack([classes[:, 1] - classes[:, 0], gains], dim=1), shared

    def cells(self, dialogue: Dialogue, candidates: Sequence[str]) -> Tensor:
        """One sequence [length, field]."""
        settings, names = self.settings, name_splitter(dialogue.topics)
        placeholders = dict(zip(dialogue.topics, PLACEHOLDERS, strict=False))

        def sized(text: str) -> Iterator[tuple[int, int]]:
            for at, part in enumerate(names.split(text[: 4 * settings.max_text])):
                if at % 2:
                    yield placeholders[part], len(part)
                    continue
                done = 0
                for token, _, end in self.vocabulary.located(fold(part)):
                    yield token, end - done
                    done = end

        def encode(text: str) -> list[int]:
            return [token for token, _ in islice(sized(text), settings.max_text)]

        turns = [(turn.role, encode(turn.content)) for turn in dialogue.turns[-12:]]
        heard = _grams(tokens for _, tokens in turns)
        context: list[tuple[int, int]] = []
        sources = {Type.FROM_TURNS: heard}
        for facts, kind, source in (
            (dialogue.goal, Type.GOAL, Type.FROM_GOAL),
            (dialogue.knowledge, Type.KNOWLEDGE, Type.FROM_KNOWLEDGE),
        ):
            values = [encode(fact.object) for fact in facts]
            sources[source] = _grams(values)
            for fact, value in zip(facts, values, strict=True):
                said = value and _grams([value]) <= heard
                tokens = encode(fact.subject)[:1] + encode(fact.predicate) + value[:_VALUE_TOKENS]
                context += [(token, Type.SAID_FACT if said else kind) for token in tokens]
        history = [
            (token, Type.USER if role == "user" else Type.BOT)
            for role, tokens in turns
            for token in (*tokens, SEP)
        ][-settings.max_history :]
        # The turns end, and the candidates begin, at the same position in every sequence.
        start = settings.max_facts + settings.max_history
        cells = [
            (*pair, at, CONTEXT_BLOCK, 0) for at, pair in enumerate(context[: settings.max_facts])
        ]
        cells += [
            (*pair, at, CONTEXT_BLOCK, 0) for at, pair in enumerate(history, start - len(history))
        ]
        for block, text in enumerate(candidates, start=1):
            pairs = [(CLS, 0), *islice(sized(text), settings.max_text), (SEP, 0)]
            tokens = [token for token, _ in pairs]
            cells += [
                (token, _source(tokens, at, sources), start + at, block, size)
                for at, (token, size) in enumerate(pairs)
            ]
        return torch.tensor(cells)


def _grams(texts: Iterable[Sequence[int]]) -> set[tuple[int, ...]]:
    """Each pair of neighbouring tokens, and each token that is a topic or a whole text."""
    grams: set[tuple[int, ...]] = set()
    for tokens in texts:
        grams.update(pairwise(tokens))
        grams.update((token,) for token in tokens if len(tokens) == 1 or token in PLACEHOLDERS)
    return grams


def _source(tokens: Sequence[int], at: int, sources: dict[Type, set[tuple[int, ...]]]) -> Type:
    around = {(tokens[at],), tuple(tokens[max(at - 1, 0) : at + 1]), tuple(tokens[at : at + 2])}
    return next((kind for kind, grams in sources.items() if around & grams), Type.OWN_WORDS)
