"""What ours is timed against: unified Transformers with random weights, run by transformers."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
import transformers

from chatbot.models.generator import Generator
from chatbot.models.layout import Layout
from chatbot.models.vocabulary import Control
from chatbot.schema import Dialogue

_BERT_VOCABULARY = 21128
_IGNORED = -100


def _model(**shape: Any) -> Any:
    transformers.logging.set_verbosity_error()
    return transformers.BertLMHeadModel(transformers.BertConfig(is_decoder=True, **shape))


def _of_our_size(ours: Generator) -> Any:
    settings = ours.settings
    return _model(
        vocab_size=len(ours.vocabulary),
        hidden_size=settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        intermediate_size=settings.feedforward,
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=0.0,
    )


def _writer(model: Any, read: int, written: int, **sampling: Any) -> Callable[[], object]:
    prompt = torch.randint(100, model.eval().config.vocab_size, (1, read))
    lengths = {"min_new_tokens": written, "max_new_tokens": written}
    return lambda: model.generate(prompt, use_cache=True, pad_token_id=0, **lengths, **sampling)


def peer_reply() -> Callable[[], object]:
    """One cached greedy reply from 12 layers of width 768: 256 tokens in and 20 out."""
    return _writer(_model(vocab_size=_BERT_VOCABULARY), 256, 20, do_sample=False)


def like_for_like(
    ours: Generator, read: int, written: int, candidates: int, top_k: int
) -> Callable[[], object]:
    return _writer(
        _of_our_size(ours),
        read,
        written,
        do_sample=True,
        top_k=top_k,
        num_return_sequences=candidates,
    )


def trainer_seconds(ours: Generator, dialogues: Sequence[Dialogue], batch_size: int) -> float:
    """One epoch of Trainer, with a padded sample for each of the bot's turns."""
    samples = []
    for dialogue in dialogues:
        for at, turn in enumerate(dialogue.turns):
            if turn.role == "assistant":
                layout = Layout(
                    replace(dialogue, turns=dialogue.turns[:at]), ours.vocabulary, ours.settings
                )
                prompt = [int(cell.token) for cell in layout.prompt()]
                reply = [
                    *layout.encode(turn.content)[: ours.settings.max_reply - 2],
                    int(Control.END),
                ]
                samples.append(
                    {"input_ids": prompt + reply, "labels": [_IGNORED] * len(prompt) + reply}
                )

    def collate(batch: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
        padded = {
            name: torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(one[name]) for one in batch], True, padding
            )
            for name, padding in (("input_ids", 0), ("labels", _IGNORED))
        }
        return {**padded, "attention_mask": padded["input_ids"] != 0}

    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=batch_size,
            num_train_epochs=1,
            save_strategy="no",
            use_cpu=True,
        )
        trainer = transformers.Trainer(_of_our_size(ours), arguments, collate, samples)
        started = time.perf_counter()
        trainer.train()
        return time.perf_counter() - started
