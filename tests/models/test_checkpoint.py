import json
import os

import pytest
import safetensors
import safetensors.torch
import torch

from chatbot.models.checkpoint import FORMAT_VERSION
from chatbot.models.generator import Generator
from chatbot.models.parser import Parser
from knowledge import InputError
from tests import tiny


@pytest.fixture
def model():
    return tiny.generator()


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path, {"data": "tiny"})
    return tmp_path / "generator.safetensors"


def refusal(path, kind=Generator):
    with pytest.raises(InputError) as raised:
        kind.load(path.parent)
    message = str(raised.value)
    assert str(path) in message
    assert "\n" not in message and len(message) < len(str(path)) + 250
    return message


def test_one_file_holds_the_model_and_describes_it(model, path):
    assert list(path.parent.iterdir()) == [path]
    loaded = Generator.load(path.parent)
    assert not loaded.training
    assert loaded.settings == model.settings
    assert loaded.vocabulary.serialized == model.vocabulary.serialized
    assert loaded.description["format_version"] == FORMAT_VERSION
    assert loaded.description["origin"] == {"data": "tiny"}
    rounded = {name: weights.half().float() for name, weights in model.state_dict().items()}
    torch.testing.assert_close(loaded.state_dict(), rounded, rtol=0, atol=0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data[:30000] + bytes([data[30000] ^ 1]) + data[30001:],
        lambda data: b"<html>Not found</html>",
    ],
    ids=["empty", "cut short", "a bit in the vocabulary", "a bit in the weights", "a web page"],
)
def test_a_damaged_file_is_one_clear_line(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    assert "it is damaged" in refusal(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": FORMAT_VERSION + 1, "kind": None}, "needs a newer release of chatbot"),
        ({"format_version": "one"}, "cannot load"),
        ({"settings": tiny.STACK | {"layers": 3}}, "Missing key"),
        ({"settings": tiny.STACK | {"layers": 1}}, "Unexpected key"),
        ({"settings": tiny.STACK | {"width": 32}}, "size mismatch"),
        ({"settings": tiny.STACK | {"experts": 8}}, "its settings: experts"),
    ],
)
def test_a_description_that_does_not_fit_is_one_clear_line(path, change, cause):
    description = Generator.load(path.parent).description | change
    tensors = safetensors.torch.load(path.read_bytes())
    path.write_bytes(safetensors.torch.save(tensors, {"description": json.dumps(description)}))
    assert cause in refusal(path)


def test_other_files_are_refused(path):
    assert "it holds a generator" in refusal(path.rename(Parser.path_in(path.parent)), Parser)
    with pytest.raises(InputError, match=r"it has no generator\.safetensors"):
        Generator.load(path.parent)
    safetensors.torch.save_file({"weights": torch.zeros(1)}, path)
    assert "not one of our checkpoints" in refusal(path)


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_the_old_checkpoint_stands_until_the_new_one_is_whole(model, path, monkeypatch, failure):
    old = path.read_bytes()

    def fail(_descriptor):
        assert path.read_bytes() == old, "a kill at this moment would lose the old checkpoint"
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        model.save(path.parent, {"data": "newer"})
    assert path.read_bytes() == old
    assert list(path.parent.iterdir()) == [path]


def test_a_compact_checkpoint_is_smaller_and_within_half_a_step_of_each_weight(tmp_path):
    model, path = tiny.generator(width=128, feedforward=512), Generator.path_in(tmp_path)
    model.save(tmp_path, {})
    plain = path.stat().st_size
    model.save(tmp_path, {}, compact=True)
    assert path.stat().st_size < 0.6 * plain
    loaded = Generator.load(tmp_path).state_dict()
    for name, weights in model.state_dict().items():
        assert (loaded[name] - weights).abs().max() <= 0.6 * weights.abs().max() / 127


def test_a_checkpoint_of_the_first_format_opens(model, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("chatbot.models.checkpoint.FORMAT_VERSION", 1)
        model.save(tmp_path, {})
    loaded = Generator.load(tmp_path)
    assert loaded.description["format_version"] == 1
    assert loaded.token_bias.equal(model.token_bias.half().float())
