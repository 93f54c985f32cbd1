import pytest
import torch

from chatbot.training import hardware


@pytest.mark.parametrize(
    ("capabilities", "chosen", "precision"),
    [({"avx2": True}, None, "no"), ({"amx_bf16": True}, None, "bf16"), ({}, "fp16", "fp16")],
)
def test_precision_follows_the_hardware_unless_chosen(monkeypatch, capabilities, chosen, precision):
    monkeypatch.setattr(hardware, "Accelerator", dict)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    monkeypatch.delenv("ACCELERATE_MIXED_PRECISION", raising=False)
    if chosen:
        monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", chosen)
    assert hardware.make_accelerator()["mixed_precision"] == precision
