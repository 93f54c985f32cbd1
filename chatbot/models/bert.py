"""A compact BERT on transformers, with our vocabulary and checkpoint format."""

from typing import Any

import torch
from torch import Tensor

from chatbot.config import BertSettings
from chatbot.models.checkpoint import Model
from chatbot.models.stack import HIDDEN
from chatbot.models.vocabulary import Control, Vocabulary
from knowledge import fold

CLS, SEP = Control.USER, Control.END
_POSITIONS = 512


class Bert(Model):
    settings: BertSettings

    def __init__(self, settings: BertSettings, vocabulary: Vocabulary, token_types: int) -> None:
        from transformers import BertConfig, BertModel

        super().__init__(settings, vocabulary)
        shape: dict[str, Any] = {
            "vocab_size": len(vocabulary),
            "hidden_size": settings.width,
            "num_hidden_layers": settings.layers,
            "num_attention_heads": settings.heads,
            "intermediate_size": settings.feedforward,
            "hidden_dropout_prob": settings.dropout,
            "attention_probs_dropout_prob": 0.0,
            "max_position_embeddings": _POSITIONS,
            "type_vocab_size": token_types,
            "pad_token_id": int(Control.PAD),
            # Only a decoder can keep a cache. What a token sees is always set by our own mask.
            "is_decoder": True,
            "use_cache": False,
            "attn_implementation": "eager",
        }
        self.bert = BertModel(BertConfig(**shape), add_pooling_layer=False)

    @property
    def device(self) -> torch.device:
        return self.bert.device

    def tokens(self, text: str) -> list[int]:
        return self.vocabulary.encode(fold(text[: 4 * self.settings.max_text]))[
            : self.settings.max_text
        ]

    def read(
        self, tokens: Tensor, types: Tensor, positions: Tensor | None, visible: Tensor, **more: Any
    ) -> Any:
        """[batch, length] each, and what each token sees: [batch, length or 1, seen]."""
        # Under eager attention, transformers adds the mask to the scores, so it cannot be boolean.
        mask = torch.where(visible, 0.0, HIDDEN)[:, None]
        return self.bert(tokens, mask, types, positions, **more)
