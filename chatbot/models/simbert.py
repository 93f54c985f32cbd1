"""simBERT: one BERT that embeds a sentence and paraphrases it.

A sequence is [CLS] sentence [SEP] paraphrase [SEP]. The sentence sees only itself, in both
directions, and its mean state is its vector. The paraphrase sees that and its own past.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chatbot.config import BertSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.generator import KnowledgeAttention, copy_clues
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.text import repeats_a_phrase
from knowledge.text import search_terms

SENTENCE, PARAPHRASE = 0, 1
CLOSE = 0.85
"""The least cosine between a text and its paraphrase."""
_NOTHING = -2
_BATCH = 64
_TOP_K = 5
_FULL_WIDTH = str.maketrans(",?!:;()", "，？！：；（）")


class SimBert(Bert):
    kind = "simbert"
    settings_type = BertSettings

    def __init__(self, settings: BertSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, token_types=2)
        width = settings.width
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
        self.token_bias = nn.Parameter(torch.zeros(len(vocabulary)))
        self.copier = KnowledgeAttention(width)
        # BERT's steps are too small to move a bias far, and most of a paraphrase is copied.
        self.copier.clue_weights.bias.data = torch.tensor([3.5, 1.0, 0.5, -3.0])

    def sentence(self, text: str) -> list[int]:
        return [CLS, *self.tokens(text), SEP]

    def forward(self, tokens: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's vector, and the negative log-likelihood of each token of the paraphrases."""
        states, in_sentence = self._states(tokens, types)
        learned = (types == PARAPHRASE).roll(-1, dims=1)
        targets = tokens.roll(-1, dims=1)[learned]
        # To the copier, a paraphrase starts as the sentence does.
        said = tokens.where(types == PARAPHRASE, torch.where(learned, CLS, _NOTHING))
        clues = copy_clues(said, tokens.where(in_sentence, -1))
        copies = self._copy_scores(states, self.copier.key(states), clues, in_sentence)[learned]
        odds = self._probabilities(states[learned], copies, tokens[learned.nonzero()[:, 0]])
        return _pooled(states, in_sentence), -(odds.gather(1, targets[:, None])[:, 0] + 1e-9).log()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors [text, width], whose products are the texts' similarities."""
        vectors = torch.empty(len(texts), self.settings.width, device=self.device)
        for places, tokens in self._batches(texts):
            vectors[places] = _pooled(*self._states(tokens, torch.zeros_like(tokens)))
        return vectors

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> list[float]:
        """The cosine of each pair of texts."""
        return (self.embed(first) * self.embed(second)).sum(1).tolist()

    def paraphrase(self, text: str, tries: int = 16, seed: int = 0) -> list[str]:
        """Other wordings of the text that keep close to its meaning, the closest first."""
        written = dict.fromkeys(self.write([text] * tries, seed))
        others = [new for new in written if new and search_terms(new) != search_terms(text)]
        scores = dict(zip(others, self.similarity([text] * len(others), others), strict=True))
        close = (new for new in others if scores[new] >= CLOSE and not repeats_a_phrase(new))
        return sorted(close, key=scores.__getitem__, reverse=True)

    @torch.inference_mode()
    def write(self, texts: Sequence[str], seed: int = 0) -> list[str]:
        """One unchecked try at rewording each text, or "" where it does not come to an end."""
        random = torch.Generator(self.device).manual_seed(seed)
        written = [""] * len(texts)
        for places, tokens in self._batches(texts):
            for place, row in zip(places, self._write(tokens, random).tolist(), strict=True):
                if SEP in row:
                    text = self.vocabulary.decode(row[: row.index(SEP)])
                    written[place] = text.translate(_FULL_WIDTH)
        return written

    def _write(self, source: Tensor, random: torch.Generator) -> Tensor:
        visible = in_sentence = source != Control.PAD
        types, lengths = torch.zeros_like(source), in_sentence.sum(1, keepdim=True)
        output = self.read(source, types, None, visible[:, None], use_cache=True)
        keys = self.copier.key(output.last_hidden_state)
        states = output.last_hidden_state.take_along_dim(lengths[..., None] - 1, dim=1)
        written = source[:, :1]
        for step in range(2 * source.shape[1]):
            clues = copy_clues(written, source.where(in_sentence, -1))[:, -1:]
            copies = self._copy_scores(states, keys, clues, in_sentence)[:, 0]
            likeliest, tokens = self._probabilities(states[:, 0], copies, source).topk(_TOP_K)
            tokens = tokens.gather(1, torch.multinomial(likeliest, 1, generator=random))
            written = torch.cat([written, tokens], dim=1)
            if (written == SEP).any(1).all():
                break
            visible = nn.functional.pad(visible, (0, 1), value=True)
            output = self.read(
                tokens,
                torch.full_like(tokens, PARAPHRASE),
                lengths + step,
                visible[:, None],
                use_cache=True,
                cache=output.cache,
            )
            states = output.last_hidden_state
        return written[:, 1:]

    def _states(self, tokens: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
        in_sentence = (types == SENTENCE) & (tokens != Control.PAD)
        place = torch.arange(tokens.shape[1], device=tokens.device)
        past = (types == PARAPHRASE)[:, :, None] & (place[:, None] >= place)
        visible = in_sentence[:, None] | past
        return self.read(tokens, types, None, visible).last_hidden_state, in_sentence

    def _copy_scores(
        self, states: Tensor, keys: Tensor, clues: Tensor, in_sentence: Tensor
    ) -> Tensor:
        return self.copier(states, keys, clues).masked_fill(~in_sentence[:, None], -torch.inf)

    def _probabilities(self, states: Tensor, copies: Tensor, source: Tensor) -> Tensor:
        """[row, vocabulary] for the next token, which is written or copied from the sentence."""
        embeddings = self.bert.embeddings.word_embeddings.weight
        scores = nn.functional.linear(self.head(states), embeddings, self.token_bias).float()
        both = torch.cat([scores, copies], dim=1).softmax(1)
        written, copied = both.split([scores.shape[1], copies.shape[1]], dim=1)
        return written.scatter_add(1, source, copied)

    def _batches(self, texts: Sequence[str]) -> list[tuple[list[int], Tensor]]:
        rows = [torch.tensor(self.sentence(text), device=self.device) for text in texts]
        order = sorted(range(len(rows)), key=lambda place: len(rows[place]))
        groups = (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
        return [
            (group, nn.utils.rnn.pad_sequence([rows[p] for p in group], True, Control.PAD))
            for group in groups
        ]


def _pooled(states: Tensor, in_sentence: Tensor) -> Tensor:
    return nn.functional.normalize((states.float() * in_sentence[..., None]).sum(1), dim=-1)
