"""Teaching the parser each question's verb, and each option's role in it."""

import multiprocessing
import os
from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

from chatbot.config import ParserConfig
from chatbot.models.parser import Parser, Reading, Scores, meant
from chatbot.models.scene import BLOCK, FIELDS, FIRST_CLUE, NO_BLOCK, PART, Part
from chatbot.models.stack import HIDDEN
from chatbot.training.parser.examples import ANSWERS, EXAMPLE_PADDING, TARGET, Example, Teacher
from chatbot.training.parser.lessons import Lesson, Lessons
from chatbot.training.parser.marking import EITHER_WAY
from chatbot.training.pretrained import bert_from, start_as_reranker
from chatbot.training.task import batch_by_length

_RIVALS = ((Part.PASSAGE,), (Part.COLUMN,), (Part.NAME, Part.VALUE))
"""Options that compete with each other."""
_SKIMMING = ("skimmer", "verbs", "roles", "worth", "wordings")
_SHARPNESS = 20.0
_LENGTH_STEP = 32
_work: list[tuple[Parser, Lesson, str]] = []
"""Forked workers find their lessons here, since those cannot be pickled."""


class ParserTask:
    def __init__(self, config: ParserConfig, lessons: Lessons) -> None:
        self.config = config
        self.model = bert_from(Parser, config.model, config.training, lessons.texts)
        if config.training.pretrained and not config.training.continues:
            start_as_reranker(self.model.relevance, config.training.pretrained)
        if not config.data.read:
            for name, part in self.model.named_children():
                if name not in _SKIMMING:
                    part.requires_grad_(False)
        self._train, dev = (self._examples(own) for own in (lessons.train, lessons.dev))
        self._dev = batch_by_length(dev, EXAMPLE_PADDING, config.training, Random(0), _LENGTH_STEP)
        print(
            f"{len(self._train):,} examples, and {len(dev):,} of organisations held out", flush=True
        )

    def _examples(self, lessons: Sequence[Lesson]) -> list[Tensor]:
        seed = self.config.training.seed
        # The corpora's lessons come last and take longest.
        _work[:] = [(self.model, own, f"{seed}/{at}") for at, own in enumerate(lessons)][::-1]
        places = tqdm(range(len(_work)), "Making examples", disable=None)
        if "fork" in multiprocessing.get_all_start_methods() and len(_work) > 100:
            with multiprocessing.get_context("fork").Pool(
                os.cpu_count(), torch.set_num_threads, (1,)
            ) as pool:
                made = [
                    own for _, own in zip(places, pool.imap(_make, range(len(_work))), strict=True)
                ]
        else:
            made = list(map(_make, places))
        _work.clear()
        return [torch.from_numpy(example) for own in made for example in own]

    def batches(self, random: Random) -> list[Tensor]:
        settings = self.config.training
        return batch_by_length(self._train, EXAMPLE_PADDING, settings, random, _LENGTH_STEP)

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        batch = batch.long()
        options, reading = _first_tokens(batch), model(batch[..., :FIELDS], self.config.data.read)
        both = (_parsing_loss(own, batch, options) for own in (reading.scores, reading.skimmed))
        wording = cross_entropy(reading.by_wording, batch[:, 0, ANSWERS.start], reduction="sum")
        loss = torch.stack(list(both)).mean() + wording + _shortlist_loss(reading, options)
        return loss / len(batch)

    def evaluate(self) -> dict[str, float]:
        exact = verbs = count = 0.0
        for batch in self._dev:
            batch = batch.to(self.model.device).long()
            scores = self.model(batch[..., :FIELDS], self.config.data.read).scores
            options = _first_tokens(batch)
            roles, right_verbs = (
                options[..., ANSWERS],
                (scores.verbs.argmax(2) == batch[:, 0, ANSWERS]).all(1),
            )
            right_roles = (
                ((scores.roles.argmax(3) == roles) | (roles == EITHER_WAY)).flatten(1).all(1)
            )
            verbs, exact = (
                verbs + right_verbs.sum().item(),
                exact + (right_verbs & right_roles).sum().item(),
            )
            count += len(batch)
        # The share of wrong parses marks the best checkpoint: the loss rises with mere confidence.
        return {"loss": 1 - exact / count, "verbs": verbs / count}

    def samples(self) -> list[str]:
        return []


def _make(place: int) -> list[Example]:
    parser, lesson, seed = _work[place]
    random = Random(seed)
    world, talks = lesson(random)
    return list(Teacher(parser, world, random).examples(talks))


def _first_tokens(batch: Tensor) -> Tensor:
    """[batch, option, field]. Where an example has fewer options, padding."""
    count = max(int(batch[..., BLOCK].max()), 1)
    members = batch[:, None, :, BLOCK] == torch.arange(1, count + 1, device=batch.device)[:, None]
    firsts = batch.gather(1, members.byte().argmax(2)[..., None].expand(-1, -1, batch.shape[2]))
    return torch.where(members.any(2)[..., None], firsts, batch.new_tensor(EXAMPLE_PADDING))


def _shortlist_loss(reading: Reading, options: Tensor) -> Tensor:
    """For the options that a chat finds by meaning, those that BERT reads, and its choice."""
    used, known = (options[..., ANSWERS] > 0).any(2), options[..., ANSWERS.start] != EITHER_WAY
    places = torch.arange(options.shape[1], device=options.device)
    needed = used | (options[..., TARGET, None] == places).any(1)
    worth = binary_cross_entropy_with_logits(
        reading.worth, needed.float(), known.float(), reduction="sum"
    )
    # What only an earlier turn said is not near the message.
    closeness, heard, said = options[..., FIRST_CLUE : FIRST_CLUE + 3].unbind(2)
    fresh = used & ((closeness > 0) | (heard + said == 0) | (options[..., PART] == Part.PASSAGE))
    contests = [_contest(_SHARPNESS * reading.closeness, fresh, options, own) for own in _RIVALS]
    # This keeps BERT to the task that it was pretrained for, while its corrections are learned.
    read = used & (reading.relevance > HIDDEN)
    kinds = (*_RIVALS, (Part.TABLE, Part.PASSAGE))
    judged = [_contest(reading.relevance, read, options, own) for own in kinds]
    return 0.3 * (worth + torch.stack(contests).sum()) + 0.5 * torch.stack(judged).sum()


def _parsing_loss(scores: Scores, batch: Tensor, options: Tensor) -> Tensor:
    roles, odds = options[..., ANSWERS], meant(scores.roles)
    targets = scores.targets.masked_fill((options[..., BLOCK] == NO_BLOCK)[:, None], HIDDEN)
    pairs = (
        (scores.verbs, batch[:, 0, ANSWERS]),
        (scores.roles, roles),
        (targets, options[..., TARGET]),
    )
    loss = sum(
        cross_entropy(own.flatten(0, -2), right.flatten(), reduction="sum") for own, right in pairs
    )
    contests = [_contest(odds[..., 0], roles[..., 0] > 0, options, parts) for parts in _RIVALS]
    return loss + 0.5 * torch.stack(contests).sum()


def _contest(scores: Tensor, right: Tensor, options: Tensor, parts: Sequence[Part]) -> Tensor:
    """The right options against the others of these parts, where an example has any."""
    rivals = (options[..., PART] >= min(parts)) & (options[..., PART] <= max(parts))
    rivals &= options[..., ANSWERS.start] != EITHER_WAY
    everyone, winners = (
        scores.masked_fill(~own, HIDDEN).logsumexp(1) for own in (rivals, rivals & right)
    )
    return torch.where((rivals & right).any(1), everyone - winners, 0).sum()
