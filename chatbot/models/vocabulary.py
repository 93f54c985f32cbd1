"""A lossless vocabulary: one token for each common character, and UTF-8 bytes for the rest."""

import io
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Self

import sentencepiece

SPACE_MARK = "▁"


class Control(IntEnum):
    """Tokens that no text encodes to. Token 0 is SentencePiece's unknown, which never occurs."""

    PAD = 1
    END = 2
    USER = 3
    BOT = 4
    DIRECTED_BOT = 5
    FIRST_TOPIC = 6
    SECOND_TOPIC = 7


class Vocabulary:
    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=serialized)
        self._space_mark = [self._pieces.piece_to_id(f"<0x{b:02X}>") for b in SPACE_MARK.encode()]

    @classmethod
    def train(cls, texts: Iterable[str], words: Sequence[str] = ()) -> Self:
        """Each of `words` is one token too."""
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            # The first line ensures that a space has a token, whatever the texts hold.
            sentence_iterator=iter([" ".join("0123456789" * 20), *texts]),
            model_writer=model,
            model_type="char",
            vocab_size=8000 + len(words),
            # The trainer fails if the words leave it no character to count.
            user_defined_symbols=[word for word in words if word != "0"],
            hard_vocab_limit=False,
            # Rare characters stay bytes, so that copying bytes is learned too.
            character_coverage=0.999,
            byte_fallback=True,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            bos_id=-1,
            eos_id=-1,
            control_symbols=[f"<{token.name}>" for token in Control],
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._pieces)

    def encode(self, text: str) -> list[int]:
        # SentencePiece writes a space as ▁, so a typed ▁ has to go as bytes to come back as itself.
        parts = text.split(SPACE_MARK)
        # Half of a surrogate pair is no character, and goes as a question mark.
        first, *rest = (self._pieces.encode(part.encode(errors="replace")) for part in parts)
        return first + [token for part in rest for token in self._space_mark + part]

    def located(self, text: str) -> list[tuple[int, int, int]]:
        """Each token, with where it starts and ends in the text. A character's bytes share it."""
        owners = [
            at for at, character in enumerate(text) for _ in character.encode(errors="replace")
        ]
        found, used = [], 0
        for token in self.encode(text):
            size = self._sizes[token]
            found.append((token, owners[used], owners[used + size - 1] + 1))
            used += size
        return found

    @cached_property
    def _sizes(self) -> list[int]:
        """How many bytes of text each token stands for."""
        return [
            1 if self._pieces.is_byte(token) else len(piece.replace(SPACE_MARK, " ").encode())
            for token, piece in self.pieces().items()
        ]

    def decode(self, tokens: Sequence[int]) -> str:
        return self._pieces.decode(list(tokens))

    def pieces(self) -> dict[int, str]:
        return dict(enumerate(self._pieces.id_to_piece(list(range(len(self))))))

    def characters(self) -> dict[int, str]:
        """The tokens that stand for one whole character."""
        return {token: piece for token, piece in self.pieces().items() if len(piece) == 1}
