"""Sampling several replies at once.

The prompt is read once. The candidates then grow side by side, each seeing it and its own tokens,
and those that are alike so far are one branch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from chatbot.models.generator import MATCH_LENGTH, Generator, copy_clues
from chatbot.models.layout import BLOCK, POSITION, TOKEN, TURNS_BLOCK, Layout
from chatbot.models.stack import Branches, Cache
from chatbot.models.vocabulary import Control
from chatbot.schema import Dialogue

_PROMPT = -1
_STRAGGLERS = 0.2


@dataclass(frozen=True)
class Sampling:
    candidates: int = 32
    top_k: int = 8
    temperature: float = 0.9


class Sample(NamedTuple):
    text: str
    log_probability: float
    """The mean over its tokens."""


class Decoder:
    """The cached state of the branches, at first one, that continue a prompt [length, field]."""

    def __init__(self, model: Generator, prompt: Tensor) -> None:
        self._model = model
        self._last_cell = prompt[-1]
        self._length = len(prompt)
        self._caches = [Cache() for _ in model.stack.layers]
        states = model.stack(prompt[None], model.sequence_bias(prompt[None]), self._caches)
        self._branches = [Branches(cache) for cache in self._caches]
        self._states = self._first_states = states[:, -1:]
        self._steps = 0
        self._facts = int((prompt[:, BLOCK] > TURNS_BLOCK).sum())

        self._source = prompt[None, : self._facts, TOKEN]
        self._copier = model.copier if self._facts else None
        if self._copier is not None:
            turns = prompt[None, self._facts :, TOKEN]
            self._keys = self._copier.key(states[:, : self._facts])
            self._last_token = turns[:, -1:]
            self._first_clues = copy_clues(turns, self._source)[:, -1]
            self._recent, self._clues = self._last_token, self._first_clues

    def probabilities(self) -> Tensor:
        """[branch, vocabulary] for the next token, whether it is written or copied."""
        return self._probabilities(self._states[0], self._clues if self._copier else None)

    def _probabilities(self, states: Tensor, clues: Tensor | None) -> Tensor:
        scores = self._model.token_scores(states).float()
        if self._copier is None or clues is None:
            return scores.softmax(1)
        copies = self._copier(states[None], self._keys, clues[None])[0]
        both = torch.cat([scores, copies], dim=1).softmax(1)
        written, copied = both.split([scores.shape[1], self._facts], dim=1)
        return written.index_add(1, self._source[0], copied)

    def advance(self, parents: Tensor, tokens: Tensor) -> None:
        """Replace the branches by new ones, each an old one with one more token."""
        for branches in self._branches:
            branches.keep(parents)
        self._steps += 1
        cells = self._last_cell.repeat(len(tokens), 1)
        cells[:, TOKEN], cells[:, POSITION] = tokens, self._steps
        places = torch.arange(self._length + self._steps, device=tokens.device)[None, None]
        distance = (places.max() - places) * (places >= self._facts)
        bias = self._model.bias(places >= 0, distance)
        self._states = self._model.stack(cells[None], bias, self._branches)
        if self._copier is not None:
            recent = torch.cat([self._recent[parents], tokens[:, None]], dim=1)
            self._recent = recent[:, -MATCH_LENGTH:]
            self._clues = copy_clues(self._recent, self._source, self._clues[parents, -1])[:, -1]

    def score(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """The log-probability of each whole row after the prompt."""
        model, device = self._model, self._last_cell.device
        targets = pad_sequence([torch.tensor(row, device=device) for row in rows], True, -1)
        # Each row's tokens, but for the last, follow one another in a single sequence.
        owner, step = (targets[:, 1:] >= 0).nonzero().T
        cells = self._last_cell.repeat(len(owner), 1)
        cells[:, TOKEN], cells[:, POSITION] = targets[owner, step], step + 1
        owners = pad(owner, (self._length, 0), value=_PROMPT)
        places = torch.cat([torch.arange(self._length, device=device), self._length + step])
        behind = (self._length + step)[:, None] - places
        visible = (owners == _PROMPT) | ((owners == owner[:, None]) & (behind >= 0))
        bias = model.bias(visible[None], (behind * (places >= self._facts))[None])
        real = targets >= 0
        states = self._first_states.repeat(*targets.shape, 1)
        states[owner, step + 1] = model.stack(cells[None], bias, self._caches)[0]
        clues = None
        if self._copier is not None:
            said = torch.cat([self._last_token.expand(len(rows), -1), targets[:, :-1]], dim=1)
            clues = copy_clues(said, self._source, self._first_clues[:, -1])[real]
        chances = self._probabilities(states[real], clues).gather(1, targets[real][:, None])[:, 0]
        return torch.zeros(len(rows), device=device).index_add(
            0, real.nonzero()[:, 0], chances.log()
        )


class Writer:
    """The generator with one dialogue read, to sample the next turn and then to score others."""

    @torch.inference_mode()
    def __init__(self, model: Generator, dialogue: Dialogue) -> None:
        self._device, self._longest = model.token_bias.device, model.settings.max_reply
        self._layout = Layout(dialogue, model.vocabulary, model.settings)
        prompt = torch.tensor(self._layout.prompt(), device=self._device)
        self._decoder = Decoder(model, prompt)

    @torch.inference_mode()
    def sample(
        self, sampling: Sampling, seed: int, cut_short: bool = False, longest: int | None = None
    ) -> list[Sample]:
        """A candidate that does not end in time is left out, unless it may be `cut_short`."""
        decoder = self._decoder
        unsayable = torch.tensor(self._layout.unsayable(), device=self._device)
        random = torch.Generator(self._device).manual_seed(seed)
        written: list[list[int]] = [[] for _ in range(sampling.candidates)]
        totals = [0.0] * len(written)
        branch_of = dict.fromkeys(range(len(written)), 0)
        longest = min(self._longest, longest or self._longest)
        for step in range(longest):
            likeliest, tokens = (
                decoder.probabilities().index_fill_(1, unsayable, 0).topk(sampling.top_k)
            )
            weights = likeliest[list(branch_of.values())] ** (1 / sampling.temperature)
            choices = torch.multinomial(weights, 1, generator=random)[:, 0].tolist()
            chances, options = likeliest.log().tolist(), tokens.tolist()
            grown: dict[tuple[int, int], int] = {}
            for (candidate, branch), choice in zip(list(branch_of.items()), choices, strict=True):
                written[candidate].append(token := options[branch][choice])
                totals[candidate] += chances[branch][choice]
                if token == Control.END:
                    del branch_of[candidate]
                else:
                    branch_of[candidate] = grown.setdefault((branch, token), len(grown))
            # The last few to go on are ramblers, and each step costs about as much for them alone.
            if len(branch_of) <= len(written) * _STRAGGLERS * cut_short or step + 1 == longest:
                break
            decoder.advance(*torch.tensor(list(grown), device=self._device).T)
        return [
            Sample(
                self._layout.decode([t for t in tokens if t != Control.END]), total / len(tokens)
            )
            for tokens, total in zip(written, totals, strict=True)
            if cut_short or tokens[-1] == Control.END
        ]

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> list[float]:
        """The log-probability of each text as the next turn."""
        rows = [[*self._layout.encode(text)[: self._longest - 1], Control.END] for text in texts]
        return self._decoder.score(rows).tolist()


def sample(
    model: Generator, dialogue: Dialogue, sampling: Sampling, seed: int, cut_short: bool = False
) -> list[Sample]:
    """Candidates for the bot's next turn."""
    return Writer(model, dialogue).sample(sampling, seed, cut_short)
