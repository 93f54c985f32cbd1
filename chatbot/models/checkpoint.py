"""A checkpoint is one safetensors file: weights, vocabulary, settings and where they came from."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from textwrap import shorten
from typing import Any, ClassVar, Self

import safetensors
import safetensors.torch
import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor, nn

from chatbot.config import explain
from chatbot.models.vocabulary import Vocabulary
from chatbot.paths import SHIPPED_MODELS, write_whole
from knowledge import InputError

FORMAT_VERSION = 2
"""Version 2 may hold a matrix as bytes, with a scale for each row."""
_SCALE = ":scale"
_SMALLEST_COMPACTED = 2**14
_VOCABULARY = "vocabulary"


class Model(nn.Module):
    """A network that is built from its settings and vocabulary, and so can save and load itself."""

    kind: ClassVar[str]
    settings_type: ClassVar[Any]

    def __init__(self, settings: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = vocabulary
        self.description: dict[str, Any] = {}

    @classmethod
    def build(cls, settings: Any, vocabulary: Vocabulary) -> Self:
        return cls(settings, vocabulary)

    @classmethod
    def path_in(cls, folder: Path) -> Path:
        return folder / f"{cls.kind}.safetensors"

    def save(self, folder: Path, origin: Mapping[str, Any], compact: bool = False) -> None:
        """`origin` says how the model was made: its data, training settings and dev figures."""
        tensors = {
            name: value.to("cpu", torch.float16) for name, value in self.state_dict().items()
        }
        if compact:
            tensors = _compacted(tensors)
        tensors[_VOCABULARY] = torch.frombuffer(
            bytearray(self.vocabulary.serialized), dtype=torch.uint8
        )
        description = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "settings": self.settings.model_dump(),
            "origin": origin,
            "sha256": _digest(tensors),
        }
        metadata = {"description": json.dumps(description)}
        write_whole(self.path_in(folder), safetensors.torch.save(tensors, metadata))

    @classmethod
    def load_or_shipped(cls, folder: Path) -> Self:
        return cls.load(folder if cls.path_in(folder).is_file() else SHIPPED_MODELS)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = cls.path_in(folder)
        if not path.is_file():
            raise InputError(f"{folder} is not a model folder: it has no {path.name}")
        try:
            with safetensors.safe_open(path, "pt") as file:
                description = json.loads((file.metadata() or {})["description"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if (version := description["format_version"]) > FORMAT_VERSION:
                raise ValueError(f"its format, {version}, needs a newer release of chatbot")
            if description["kind"] != cls.kind:
                raise ValueError(f"it holds a {description['kind']}")
            if description["sha256"] != _digest(tensors):
                raise ValueError("it is damaged: the weights do not match their checksum")
            vocabulary = Vocabulary(tensors.pop(_VOCABULARY).numpy().tobytes())
            settings = TypeAdapter(cls.settings_type).validate_python(description["settings"])
            model = cls.build(settings, vocabulary)
            model.load_state_dict(_expanded(tensors), strict=True)
        except KeyError as error:
            raise InputError(f"{path} is not one of our checkpoints: it has no {error}") from error
        except ValidationError as error:
            raise InputError(f"cannot load {path}: its settings: {explain(error)}") from error
        except safetensors.SafetensorError as error:
            raise InputError(f"cannot load {path}: it is damaged or cut short ({error})") from error
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot load {path}: {shorten(str(error), 200)}") from error
        model.description = description
        return model.eval()


def _compacted(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    stored = dict(tensors)
    for name, value in tensors.items():
        if value.ndim == 2 and value.numel() >= _SMALLEST_COMPACTED:
            scale = value.float().abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
            stored |= {name: (value / scale).round().to(torch.int8), name + _SCALE: scale}
    return stored


def _expanded(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: value * stored[name + _SCALE] if value.dtype == torch.int8 else value
        for name, value in stored.items()
        if not name.endswith(_SCALE)
    }


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
