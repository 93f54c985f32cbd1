"""What a message asks: a verb for each of its questions, and each option's role in them.

The skimmer scores all the options. One BERT pass then reads the likeliest, and corrects the scores.
There, each option sees the talk and itself, and the talk sees everything.
"""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad
from tqdm import tqdm

from chatbot.config import ParserSettings
from chatbot.models.bert import CLS, Bert
from chatbot.models.scene import (
    ALL_CLUES,
    BLOCK,
    NO_BLOCK,
    PADDING,
    POSITION,
    TOKEN,
    Part,
    Scene,
    Shown,
    clues_of,
    lay_out,
    means,
    members,
    own_words,
)
from chatbot.models.skimmer import Skimmer
from chatbot.models.stack import HIDDEN, attend
from chatbot.models.vocabulary import Vocabulary
from chatbot.schema import Question

QUESTIONS = 3
"""In one message, at most."""
VERBS, ROLES = 32, 12
"""The heads' sizes. Role 0 is that of an option which is not meant."""
READ = 256
"""How many tokens BERT reads in a chat."""
_UNLIKELY, _RARE = -5.5, -6.0
_POINTER_WIDTH = 32
_GAIN = 4.0
"""Scales what is new around BERT, so that it learns faster than what is pretrained."""
_WORDINGS, _WORDING_GAIN = 1 << 15, 20.0
_OWN_VOTE, _WORDING_VOTE, _RELEVANCE_VOTE = 0.7, 0.5, 0.8
"""Chosen on talks and articles left out of training."""
_TEXTS_AT_ONCE, _SENTENCES_AT_ONCE = 64, 8


class Scores(NamedTuple):
    verbs: Tensor
    """[batch, question, verb]"""
    roles: Tensor
    """[batch, option, question, role]"""
    targets: Tensor
    """[batch, option, option]: the column that a number bounds, or the thing that it counts."""


class Reading(NamedTuple):
    scores: Scores
    skimmed: Scores
    """Before BERT's corrections."""
    worth: Tensor
    """[batch, option]: the log-odds that the option matters, by which BERT's are chosen."""
    closeness: Tensor
    """[batch, option]: the cosine of its vector and the message's."""
    by_wording: Tensor
    """[batch, verb]: a linear model's votes on the first question, from the message alone."""
    relevance: Tensor
    """[batch, option]: BERT's own judgement of those that it read, and HIDDEN for the others."""


class Parser(Bert):
    kind = "parser"
    settings_type = ParserSettings
    settings: ParserSettings

    def __init__(self, settings: ParserSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, token_types=1)
        # Few words occur in training, and the others should stay comparable with them.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        width, narrow = settings.width, settings.skimmer.width
        self.skimmer = Skimmer(settings.skimmer, width)
        self.verbs = nn.Linear(narrow, QUESTIONS * VERBS)
        self.roles = nn.Linear(narrow, QUESTIONS * ROLES + 2 * _POINTER_WIDTH)
        self.worth = nn.Linear(narrow, 1)
        self.wordings = nn.Embedding(_WORDINGS, VERBS)
        nn.init.zeros_(self.wordings.weight)
        self.roles.bias.data[: QUESTIONS * ROLES].view(QUESTIONS, ROLES)[:, 1:] = _RARE
        self.clues = nn.Embedding(ALL_CLUES, width, padding_idx=0)
        nn.init.zeros_(self.clues.weight)
        self.relevance = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))
        self.verb_correction = _Correction(3 * width + narrow + 1, width, self.verbs.out_features)
        self.role_correction = _Correction(2 * width + narrow + 1, width, self.roles.out_features)

    def lay_out(self, scene: Scene) -> Tensor:
        return lay_out(scene, self.vocabulary, self.settings.max_text)

    def forward(self, laid: Tensor, most: int = READ, least: float = _UNLIKELY) -> Reading:
        """[batch, length, field]. BERT reads `most` tokens at most, of options worth `least`."""
        laid = laid.long()
        count = max(int(laid[..., BLOCK].max()), 1)
        words = self.bert.embeddings.word_embeddings(laid[..., TOKEN])
        states, closeness = self.skimmer(words, laid, count)
        verbs, roles = self.verbs(states[:, 0]).float(), self.roles(states[:, 1:]).float()
        worth = self.worth(states[:, 1:]).float().squeeze(2)
        scores = skimmed = _scores(verbs, roles)
        relevance = torch.full_like(worth, HIDDEN)
        if most:
            kept = _worth_reading(worth, members(laid[..., BLOCK], count).sum(2), most) & (
                worth > least
            )
            to_verbs, to_roles, relevance = self._by_bert(_narrowed(laid, kept), states, kept)
            scores = _scores(verbs + to_verbs, roles + to_roles)
        return Reading(scores, skimmed, worth, closeness, self._by_wording(laid), relevance)

    def _by_wording(self, laid: Tensor) -> Tensor:
        """Over the message's tokens and their pairs, hashed."""
        tokens, own = laid[..., TOKEN], (own_words(laid) == 0)[..., None]
        pairs = tokens + 7919 * (tokens.roll(1, 1).where(own[..., 0].roll(1, 1), CLS) + 1)
        votes = self.wordings(tokens % _WORDINGS) + self.wordings(pairs % _WORDINGS)
        return _WORDING_GAIN * (votes * own).sum(1)

    def _by_bert(self, laid: Tensor, skimmed: Tensor, kept: Tensor) -> tuple[Tensor, ...]:
        """What to add to the verbs and to the roles, and the relevance."""
        embeddings, blocks, count = self.bert.embeddings, laid[..., BLOCK], kept.shape[1]
        words = embeddings.word_embeddings(laid[..., TOKEN])
        words = words + _GAIN * self.clues(clues_of(laid)).sum(2)
        states = embeddings(inputs_embeds=words, position_ids=laid[..., POSITION])
        states = through(self.bert.encoder.layer, states, _visible(blocks))
        starts = means(states, blocks.masked_fill(laid[..., POSITION] > 0, NO_BLOCK), count)
        relevance = self.relevance(starts).float()
        read = [starts, means(states, own_words(laid), count), skimmed, _GAIN * relevance]
        features = torch.cat(read, dim=2)
        options, to_roles = (own * kept[..., None] for own in self.role_correction(features[:, 1:]))
        # Whether the knowledge has an answer shows in the best of the options.
        _, to_verbs = self.verb_correction(
            torch.cat([features[:, 0], options.amax(1).relu()], dim=1)
        )
        return to_verbs, to_roles, relevance[:, 1:, 0].masked_fill(~kept, HIDDEN)

    @torch.inference_mode()
    def parse(self, scene: Scene, most: int = READ) -> Scores:
        reading = self(self.lay_out(scene)[None].to(self.device), most)
        verbs = reading.scores.verbs
        verbs[:, 0] = _OWN_VOTE * verbs[:, 0] + _WORDING_VOTE * reading.by_wording
        # Among the passages that it read, BERT's own ranking counts too.
        are_passages = torch.tensor([own.part is Part.PASSAGE for own in scene.options] or [False])
        read = are_passages.to(self.device) & (reading.relevance[0] > HIDDEN)
        roles, relevance = reading.scores.roles[0, :, 0], reading.relevance[0, read]
        expected = meant(roles[read]).softmax(0) @ relevance
        roles[read, 0] -= _RELEVANCE_VOTE * (relevance - expected)
        return reading.scores

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """[text, width]. A message's vector is near those of the options that it may mean."""
        vectors = [torch.empty(0, self.settings.width)]
        for some in batched(texts, _TEXTS_AT_ONCE, strict=False):
            scene = Scene("", [Shown(Part.VALUE, text) for text in some])
            laid = self.lay_out(scene)[None].long().to(self.device)
            words = self.bert.embeddings.word_embeddings(laid[..., TOKEN])
            vectors.append(self.skimmer.read(words, laid, len(some))[1][0, 1:].cpu())
        return torch.cat(vectors)

    @torch.inference_mode()
    def score(self, questions: Sequence[Question], progress: bool = False) -> list[list[float]]:
        """As a selector: for each question, how well each of its candidates answers it."""
        scores = []
        for question in tqdm(questions, disable=None) if progress else questions:
            background, own = question.passage or "\n".join(question.candidates), list[float]()
            for some in batched(question.candidates, _SENTENCES_AT_ONCE, strict=False):
                options = [Shown(Part.PASSAGE, text) for text in some]
                scene = Scene(question.text, options, background=background)
                laid = self.lay_out(scene)[None].to(self.device)
                own += self(laid, laid.shape[1], least=HIDDEN).relevance[0].tolist()
            scores.append(own)
        return scores


def meant(roles: Tensor) -> Tensor:
    """The log-odds that an option has any role."""
    return roles[..., 1:].logsumexp(-1) - roles[..., 0]


class _Correction(nn.Module):
    def __init__(self, features: int, width: int, scores: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(features, width), nn.Linear(width, scores, bias=False)
        self.hidden.weight.data /= _GAIN
        # Random weights would teach BERT to give them a constant, and BERT never recovers.
        nn.init.zeros_(self.out.weight)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The hidden layer, and what to add to the scores."""
        hidden = gelu(_GAIN * self.hidden(features))
        return hidden, _GAIN * self.out(hidden).float()


def _scores(verbs: Tensor, options: Tensor) -> Scores:
    roles, sources, targets = options.split([QUESTIONS * ROLES, *[_POINTER_WIDTH] * 2], dim=2)
    return Scores(
        verbs.unflatten(1, (QUESTIONS, VERBS)),
        roles.unflatten(2, (QUESTIONS, ROLES)),
        (sources @ targets.mT).float() / _POINTER_WIDTH**0.5,
    )


def _worth_reading(worth: Tensor, sizes: Tensor, most: int) -> Tensor:
    """The likeliest options, as many as fit beside the talk. `sizes` are the blocks'."""
    order = worth.argsort(dim=1, descending=True)
    ends = sizes[:, :1] + sizes[:, 1:].gather(1, order).cumsum(1)
    return (ends.gather(1, order.argsort()) <= most) & (sizes[:, 1:] > 0)


def _narrowed(laid: Tensor, kept: Tensor) -> Tensor:
    """With only the tokens of the talk and of the options that are kept, and then padding."""
    blocks = laid[..., BLOCK]
    stays = pad(kept, (1, 0), value=True).gather(1, blocks.clamp(min=0)) & (blocks != NO_BLOCK)
    order = (~stays).byte().argsort(dim=1, stable=True)[:, : int(stays.sum(1).max()), None]
    return torch.where(stays[..., None], laid, laid.new_tensor(PADDING)).take_along_dim(order, 1)


def _visible(blocks: Tensor) -> Tensor:
    """[batch, seeing, seen]"""
    seeing, seen = blocks[:, :, None], blocks[:, None]
    return (seeing == seen) | (seen == 0) | ((seeing == 0) & (seen != NO_BLOCK))


def through(layers: Iterable[Any], states: Tensor, visible: Tensor) -> Tensor:
    """BERT's layers. Plain products in bfloat16 train twice as fast as transformers' attention."""
    bias = torch.where(visible, 0.0, HIDDEN)
    for layer in layers:
        own, heads = layer.attention.self, layer.attention.self.num_attention_heads
        queries, keys, values = (
            part(states).unflatten(2, (heads, -1)).transpose(1, 2).flatten(0, 1)
            for part in (own.query, own.key, own.value)
        )
        if len(bias) < len(queries):
            bias = bias.to(queries.dtype).repeat_interleave(heads, 0)
        mixed = attend(queries, keys, values, bias).unflatten(0, (-1, heads))
        states = layer.attention.output(mixed.transpose(1, 2).flatten(2), states)
        states = layer.feed_forward_chunk(states)
    return states
