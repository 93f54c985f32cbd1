import pytest

from chatbot.config import GeneratorSettings, load_config
from chatbot.paths import CONFIGS
from knowledge import InputError

GENERATOR = 'task = "generator"\n'


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_config_loads_by_name_and_by_path(path):
    assert load_config(path.stem) == load_config(str(path))


def test_generator_bert_holds_the_papers_settings():
    config = load_config("generator-bert")
    model, training = config.model, config.training
    assert (model.layers, model.width, model.heads, model.feedforward) == (12, 768, 12, 3072)
    assert model.bert_layers
    assert (model.max_sequence, model.max_knowledge, model.max_reply) == (512, 256, 128)
    assert training.pretrained == "google-bert/bert-base-chinese"
    assert (training.epochs, training.batch_size, training.batch_tokens) == (3, 8, None)
    assert (training.learning_rate, training.weight_decay) == (5e-5, 0.01)
    assert (training.warmup_steps, training.gradient_clip) == (2500, 0.1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_an_own_file_changes_only_what_it_names(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_text(f"# 两层的小模型\n{GENERATOR}[model]\nlayers = 2\n", encoding, newline="\r\n")
    assert load_config(str(path)).model == GeneratorSettings(layers=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", 'begin the file with task = one of "generator", '),
        ('task = "painter"', "begin the file with task"),
        ("task = [1]", "begin the file with task"),
        (GENERATOR + "[model]\nlayer = 2", "model.layer: Extra inputs"),
        (GENERATOR + "[model]\nlayers = 0", "model.layers: Input should be greater than 0"),
        (GENERATOR + "[model]\nheads = 3", "model: width must be a multiple of heads"),
        (GENERATOR + "[model]\nmax_reply = 192", "model: max_sequence must exceed"),
        (GENERATOR + "[training]\nlearning_rate = inf", "training.learning_rate: "),
        ('task = "parser"\n[model]\nmax_reply = 9', "model.max_reply: Extra inputs"),
        (GENERATOR + "[model]\nlayers = two\n", "Invalid value (at line 3"),
    ],
)
def test_a_bad_config_is_one_line_with_the_file_and_the_setting(tmp_path, text, cause):
    path = tmp_path / "bad.toml"
    path.write_text(text)
    with pytest.raises(InputError) as refusal:
        load_config(str(path))
    assert str(refusal.value).startswith(f"{path}: {cause}")
    assert "\n" not in str(refusal.value)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"'huge' is no file, nor one of: .*generator-bert"):
        load_config("huge")
