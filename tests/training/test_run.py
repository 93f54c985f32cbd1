import json

import pytest
import torch

from chatbot.training.run import FORMAT_VERSION, Position, Run
from knowledge import InputError

RECIPE = {"data": "对话.txt", "config": {"learning_rate": 5e-5}, "minutes": None}
MODEL = torch.nn.Linear(2, 2)
OPTIMIZER = torch.optim.AdamW(MODEL.parameters())


@pytest.fixture
def run(tmp_path):
    """A run that was stopped at step 5."""
    run = Run(tmp_path, "generator", RECIPE)
    with run.writing():
        run.keep(MODEL, OPTIMIZER, Position(step=5))
    return run


def test_the_same_recipe_goes_on_and_another_is_refused(run, tmp_path):
    with pytest.raises(InputError, match="choose another --output"):
        Run(tmp_path, "generator", RECIPE | {"minutes": 1.0}).claim()
    assert run.claim()
    assert run.resume(MODEL, OPTIMIZER) == Position(step=5)


def test_a_finished_run_is_not_repeated_unless_its_model_is_gone(run, tmp_path):
    weights = tmp_path / "generator.safetensors"
    weights.touch()
    run.finish(Position())
    assert not run.claim()
    weights.unlink()
    assert run.claim()
    with run.writing():
        weights.touch()
    assert run.claim(), "the second attempt has not finished"


def test_a_start_that_saved_nothing_leaves_the_folder_free(tmp_path):
    with Run(tmp_path, "generator", RECIPE).writing():
        pass
    assert Run(tmp_path, "generator", RECIPE | {"minutes": 1.0}).claim()


@pytest.mark.parametrize("name", ["generator.safetensors", "generator-resume.pt"])
def test_work_of_unknown_origin_is_neither_overwritten_nor_resumed(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="choose another --output"):
        Run(tmp_path, "generator", RECIPE).claim()


def test_another_kind_of_model_may_share_the_folder(run, tmp_path):
    parser = Run(tmp_path, "parser", {})
    assert parser.claim()
    assert parser.resume(MODEL, OPTIMIZER) == Position()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"recipe": ', "is damaged"),
        ("[]", "is damaged"),
        (json.dumps({"format_version": FORMAT_VERSION + 1}), "needs a newer release"),
    ],
)
def test_an_unreadable_record_is_named(run, tmp_path, text, cause):
    (tmp_path / "generator-run.json").write_text(text)
    with pytest.raises(InputError, match=rf"generator-run\.json {cause}"):
        run.claim()


@pytest.mark.parametrize("kept", [slice(0), slice(500), slice(500, None)])
def test_a_damaged_state_is_named(run, tmp_path, kept):
    path = tmp_path / "generator-resume.pt"
    path.write_bytes(path.read_bytes()[kept])
    with pytest.raises(InputError, match=r"generator-resume\.pt is damaged"):
        run.resume(MODEL, OPTIMIZER)
