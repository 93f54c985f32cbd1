"""Starting weights: BERT's embeddings, its layers where they are wanted, or an earlier run's."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn

from chatbot.config import BertSettings, EmbeddedSettings, Settings, StackSettings, TrainingSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.checkpoint import Model
from chatbot.models.selectors import Selector
from chatbot.models.selectors.embedded import Embedded, piece_of, spaced
from chatbot.models.stack import Stack
from chatbot.models.vocabulary import Vocabulary
from chatbot.paths import SHIPPED_MODELS, in_home
from knowledge import InputError, fold
from knowledge.text import HAN

M = TypeVar("M", bound=Model)
B = TypeVar("B", bound=Bert)
_CHINESE = re.compile(f"[{HAN}]+")
_LATIN = re.compile("▁?[a-z0-9]{2,}")
_EMBEDDING_SPREAD = 0.05
_LAYER_PARTS = {
    "attention_out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "feedforward_norm": "output.LayerNorm",
}


@torch.no_grad()
def bert_from[B: Bert](
    kind: type[B], settings: BertSettings, training: TrainingSettings, texts: Iterable[str]
) -> B:
    """A BERT with the first layers and the commonest Chinese words of the pretrained one."""
    if training.continues:
        return continued(kind, settings, training.continues)
    original, known = _load(training.pretrained) if training.pretrained else (None, {})
    words = sorted((word for word in known if _CHINESE.fullmatch(word)), key=known.__getitem__)
    kept = [word for word in words if fold(word) == word][: settings.vocabulary]
    kept += sorted(filter(_LATIN.fullmatch, known), key=known.__getitem__)[: settings.latin_pieces]
    vocabulary = Vocabulary.train(map(fold, texts), kept)
    torch.manual_seed(training.seed)
    model = kind.build(settings, vocabulary)
    if original is None:
        return model
    _check_shape(settings, original)
    ours, theirs = model.bert.embeddings, original.embeddings
    pieces = vocabulary.pieces() | {int(CLS): "[CLS]", int(SEP): "[SEP]"}
    known |= {new: known[old] for new, old in (("[CLS]", "<s>"), ("[SEP]", "</s>")) if old in known}
    shared = {token: known[text] for token, text in pieces.items() if text in known}
    ours.word_embeddings.weight[list(shared)] = theirs.word_embeddings.weight[list(shared.values())]
    # RoBERTa counts positions from after its padding token.
    places = theirs.position_embeddings.weight[getattr(theirs, "padding_idx", -1) + 1 :]
    places = places[: len(ours.position_embeddings.weight)]
    ours.position_embeddings.weight[: len(places)] = places
    ours.token_type_embeddings.weight[1:] += theirs.token_type_embeddings.weight[0]
    ours.token_type_embeddings.weight[0] = theirs.token_type_embeddings.weight[0]
    ours.LayerNorm.load_state_dict(theirs.LayerNorm.state_dict())
    for layer, source in zip(model.bert.encoder.layer, original.encoder.layer, strict=False):
        layer.load_state_dict(source.state_dict())
    return model


def start_as_reranker(head: nn.Sequential, name: str) -> None:
    """A head of two linear layers takes a pretrained reranker's, if that is what `name` is."""
    import transformers

    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(name).classifier
    if hasattr(theirs, "out_proj") and theirs.out_proj.out_features == 1:
        head[0].load_state_dict(theirs.dense.state_dict())
        head[-1].load_state_dict(theirs.out_proj.state_dict())


@torch.no_grad()
def embedded_from(
    settings: EmbeddedSettings, training: TrainingSettings, texts: Iterable[str]
) -> Selector:
    """A selector with the pretrained BERT's word pieces, and its embeddings reduced by PCA."""
    if training.continues:
        return continued(Selector, settings, training.continues)
    bert, known = _load(training.pretrained) if training.pretrained else (None, {})
    rows = {
        piece: known[word]
        for word in sorted(known, key=known.__getitem__)
        if (piece := piece_of(word))
    }
    pieces = list(rows)[: settings.vocabulary]
    vocabulary = Vocabulary.train(() if pieces else map(spaced, texts), pieces)
    torch.manual_seed(training.seed)
    model = cast(Embedded, Selector.build(settings, vocabulary))
    if bert is not None:
        shared = {token: rows[text] for token, text in vocabulary.pieces().items() if text in rows}
        embeddings = bert.embeddings.word_embeddings.weight[list(shared.values())]
        reduced = _principal_components(embeddings, settings.width)
        model.embedding.weight[list(shared), : reduced.shape[1]] = reduced / reduced.std()
    return model


def continued[M: Model](kind: type[M], settings: Settings, folder: str) -> M:
    """A model under these settings, with the vocabulary and weights of one already trained."""
    earlier = kind.load(SHIPPED_MODELS if folder == "shipped" else in_home(folder))
    model = kind.build(settings, earlier.vocabulary)
    try:
        model.load_state_dict(earlier.state_dict(), strict=True)
    except RuntimeError as error:
        raise InputError(f"the {kind.kind} in {folder} has another shape") from error
    return model


def _load(name: str) -> tuple[Any, dict[str, int]]:
    """A BERT and its vocabulary."""
    import transformers

    transformers.logging.set_verbosity_error()
    try:
        loaded: Any = transformers.AutoModel.from_pretrained(
            name, add_pooling_layer=False, output_loading_info=True
        )
        known = transformers.AutoTokenizer.from_pretrained(name).get_vocab()
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"could not load {name} ({str(error).splitlines()[0]}); "
            "connect once, or remove `pretrained` from the config"
        ) from error
    bert, report = loaded
    # transformers fills missing weights with random ones, and makes up an empty tokenizer.
    if report["missing_keys"]:
        raise InputError(f"{name} is not a whole BERT: it has no {min(report['missing_keys'])}")
    return bert, known


@torch.no_grad()
def start_from_bert(stack: Stack, vocabulary: Vocabulary, name: str) -> None:
    bert, known = _load(name)
    characters = {token: text.lower() for token, text in vocabulary.characters().items()}
    shared = {token: known[text] for token, text in characters.items() if text in known}
    if len(shared) < 2:
        raise InputError(f"{name} has no tokenizer that knows the data's characters")
    embeddings = bert.embeddings.word_embeddings.weight[list(shared.values())]
    if stack.settings.bert_layers:
        _copy_layers(stack, bert)
        stack.token.weight[list(shared)] = embeddings
    else:
        reduced = _principal_components(embeddings, stack.settings.width)
        stack.token.weight[list(shared), : reduced.shape[1]] = reduced


def _principal_components(embeddings: Tensor, width: int) -> Tensor:
    centred = embeddings - embeddings.mean(0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
    return reduced * _EMBEDDING_SPREAD / reduced.std()


def _check_shape(ours: StackSettings, bert: Any) -> None:
    theirs = bert.config
    shape = (theirs.hidden_size, theirs.num_attention_heads, theirs.intermediate_size)
    if (ours.width, ours.heads, ours.feedforward) != shape or ours.layers > len(bert.encoder.layer):
        raise InputError(
            f"to start from its layers, width, heads and feedforward must be {shape}, "
            f"and layers at most {len(bert.encoder.layer)}"
        )


def _copy_layers(stack: Stack, bert: Any) -> None:
    _check_shape(stack.settings, bert)
    theirs = bert.config
    if len(stack.position.weight) > theirs.max_position_embeddings:
        raise InputError(
            f"with bert_layers, a fact or turn has at most {theirs.max_position_embeddings} tokens"
        )
    embeddings = bert.embeddings
    stack.position.weight.copy_(embeddings.position_embeddings.weight[: len(stack.position.weight)])
    stack.segment.weight.copy_(embeddings.token_type_embeddings.weight[0])
    stack.role.weight.zero_()
    stack.norm.load_state_dict(embeddings.LayerNorm.state_dict())
    for layer, original in zip(stack.layers, bert.encoder.layer, strict=False):
        source, weights = original.state_dict(), {}
        for kind in ("weight", "bias"):
            weights[f"query_key_value.{kind}"] = torch.cat(
                [source[f"attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            )
            weights |= {
                f"{new}.{kind}": source[f"{old}.{kind}"] for new, old in _LAYER_PARTS.items()
            }
        layer.load_state_dict(weights)
