"""The settings of a model and of its training, read from a TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from chatbot.paths import CONFIGS
from knowledge import InputError
from knowledge.files import read_text


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _unrecorded(default: Any, **limits: Any) -> Any:
    """A setting that a run's recipe leaves out at its default, so as not to tell runs apart."""
    return Field(default=default, exclude_if=lambda value: value == default, **limits)


class StackSettings(Settings):
    layers: PositiveInt = 4
    width: PositiveInt = 256
    heads: PositiveInt = 4
    feedforward: PositiveInt = 1024
    dropout: float = Field(default=0.1, ge=0, lt=1)
    bert_layers: bool = False
    """BERT's layers and their weights, in place of fresh pre-norm ones."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


class GeneratorSettings(StackSettings):
    knowledge_attention: bool = True
    max_sequence: PositiveInt = 512
    max_knowledge: PositiveInt = 320
    max_reply: PositiveInt = 64
    rewrites: bool = _unrecorded(False)
    """Whether it is shown a retrieved reply beside the facts that it is to state."""

    @model_validator(mode="after")
    def _lengths_fit(self) -> Self:
        if self.max_knowledge + self.max_reply >= self.max_sequence:
            raise ValueError("max_sequence must exceed max_knowledge plus max_reply")
        return self


class BertSettings(StackSettings):
    """The limit is in tokens."""

    max_text: PositiveInt = 48
    vocabulary: PositiveInt = 8000
    """At most this many of the starting BERT's words and characters are kept."""
    latin_pieces: NonNegativeInt = _unrecorded(0)
    """And this many of its pieces of Latin words and of numbers."""


class RankerSettings(BertSettings):
    max_facts: PositiveInt = 144
    max_history: PositiveInt = 96
    hidden: PositiveInt = 1024
    """Of the head on [CLS]."""
    recurrent: PositiveInt = 64
    """Of each direction of the BiLSTM head."""
    per_token: bool = _unrecorded(False)
    """The BiLSTM head says which tokens the true reply has too, and not only how many."""


class ParserSettings(BertSettings):
    skimmer: StackSettings = StackSettings(layers=3, width=128, heads=4, feedforward=384)
    """The small Transformer that reads all the options before BERT reads the likeliest."""


class BertSelectorSettings(BertSettings):
    architecture: Literal["bert-fc", "bert-bilstm"]
    hidden: PositiveInt = 1024
    """Of the fully connected head."""
    recurrent: PositiveInt = 64
    """Of each direction of the BiLSTM."""
    word_match: bool = False
    """Tell each token whether the other text has it, and how often the document does."""


class EmbeddedSettings(Settings):
    """A selector that reads BERT's embeddings, reduced to `width`. The limit is in tokens."""

    width: PositiveInt = 192
    vocabulary: PositiveInt = 30000
    tune_embeddings: bool = False
    max_text: PositiveInt = 80
    dropout: float = Field(default=0.2, ge=0, lt=1)
    word_match: bool = False
    """Tell each token whether the other text has it."""


class AttentiveSettings(EmbeddedSettings):
    architecture: Literal["attentive-bilstm"]
    recurrent: PositiveInt = 128
    attention: bool = True
    margin: PositiveFloat = 0.1


class CnnSettings(EmbeddedSettings):
    architecture: Literal["cnn"]
    filters: PositiveInt = 128
    """Of each width."""
    layers: PositiveInt = 2
    keywords: bool = True
    subsequence: bool = True
    margin: PositiveFloat = 0.05


class MtcnSettings(EmbeddedSettings):
    architecture: Literal["m-tcn"]
    recurrent: PositiveInt = 48
    hidden: PositiveInt = 32
    levels: PositiveInt = 3
    max_passage: PositiveInt = 640
    attention: bool = True
    fusion: bool = True
    tcn: bool = True


SelectorSettings = Annotated[
    BertSelectorSettings | AttentiveSettings | CnnSettings | MtcnSettings,
    Field(discriminator="architecture"),
]


class SelectorData(Settings):
    negatives: PositiveInt = 3
    """How many wrong candidates stand against the right one in a step."""
    cmrc: bool = True
    """With dbqa, learn from CMRC's sentences too, if they are at hand."""
    written: bool = _unrecorded(False)
    """And from model-written questions about the other sentences of its articles."""
    repeats: PositiveInt = 1
    """How many times an epoch has each question of `--data`, against once for CMRC's."""
    strangers: bool = False
    """Also learn that a sentence from another article does not answer."""


class DialogueData(Settings):
    """What a generator learns from, besides the dialogues of `--data`."""

    directed: bool = True
    """Single replies that are handed their facts, as a chat hands them."""
    augmented: str | None = None
    """A corpus from `chatbot augment`. A relative path is also looked for in the home folder."""
    kdconv: bool = False
    pool: NonNegativeInt = 0
    """How many examples to make from the shipped pool of replies."""
    desks: bool = _unrecorded(False)
    """Replies about any subject: CrossWOZ's, RiSAWOZ's and the pool's about the written tables."""
    unseen: float = _unrecorded(0.0, ge=0, lt=1)
    """The share of the dialogues to leave out, so that a ranker can learn from samples for them."""


class RankerData(Settings):
    """How many of the bot's turns a ranker learns from, at most."""

    sampled: NonNegativeInt = 6000
    """With the candidates that a generator's samples give."""
    unsampled: NonNegativeInt = 3000
    directed: NonNegativeInt = 3000
    generator: str | None = None
    """The folder of the generator to sample from, if not the shipped one."""


class ParserData(Settings):
    draws: PositiveInt = 2
    """How many times an epoch has each written talk, each time with other changes and options."""
    corpus_draws: NonNegativeFloat = 1
    """The same for the corpora that are found. A fraction takes that share of their talks."""
    fan_draws: NonNegativeInt = _unrecorded(2)
    """Each of `draws` has the talks about the starter graph this many times."""
    read: NonNegativeInt = 144
    """How many tokens of an example BERT reads. With 0, only the skimmer is trained."""
    talks: str | None = None
    """A folder of labelled talks to learn from instead of the shipped ones."""


class TrainingSettings(Settings):
    pretrained: str | None = None
    """The BERT, a hub name or a folder, that gives the starting weights."""
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 48
    batch_tokens: PositiveInt | None = None
    """Makes batches of long examples smaller than `batch_size`."""
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.01
    warmup_steps: NonNegativeInt = 200
    gradient_clip: PositiveFloat = 1.0
    evaluations: PositiveInt = 10
    seed: NonNegativeInt = 0
    continues: str | None = _unrecorded(None)
    """A model folder whose model of this kind is trained further, with its vocabulary."""
    averaging: float = _unrecorded(0.0, ge=0, lt=1)
    """Keep a moving average of the weights that decays by this much each step."""
    compact: bool = _unrecorded(False)
    """Store each weight of a matrix in one byte, not two."""


class Stages(Settings):
    """The stages that word a reply. A chat has them all; an experiment may leave some out."""

    retrieve: bool = True
    generate: bool = True
    rank: bool = True


class GeneratorConfig(Settings):
    task: Literal["generator", "seq2seq"]
    model: GeneratorSettings = GeneratorSettings()
    data: DialogueData = _unrecorded(DialogueData())
    training: TrainingSettings = TrainingSettings()


class ParserConfig(Settings):
    task: Literal["parser"]
    model: ParserSettings = ParserSettings()
    data: ParserData = ParserData()
    training: TrainingSettings = TrainingSettings()


class SimBertConfig(Settings):
    task: Literal["simbert"]
    model: BertSettings = BertSettings()
    training: TrainingSettings = TrainingSettings()


class RankerConfig(Settings):
    task: Literal["ranker"]
    model: RankerSettings = RankerSettings()
    data: RankerData = RankerData()
    training: TrainingSettings = TrainingSettings()


class SelectorConfig(Settings):
    task: Literal["selector"]
    model: SelectorSettings
    data: SelectorData = SelectorData()
    training: TrainingSettings = TrainingSettings()


class PipelineConfig(Settings):
    """An experiment that trains nothing of its own."""

    task: Literal["pipeline"]
    trained: str | None = None
    """The experiment whose generator and index replace the shipped ones."""
    stages: Stages = Stages()


ModelConfig = GeneratorConfig | ParserConfig | SimBertConfig | RankerConfig | SelectorConfig
Config = ModelConfig | PipelineConfig
_TASKS: dict[str, type[Config]] = {
    "generator": GeneratorConfig,
    "seq2seq": GeneratorConfig,
    "parser": ParserConfig,
    "simbert": SimBertConfig,
    "ranker": RankerConfig,
    "selector": SelectorConfig,
    "pipeline": PipelineConfig,
}


def explain(error: ValidationError) -> str:
    """The first problem, on one line."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def load_config(name_or_file: str) -> Config:
    """Read a shipped config by its name, or any other by its path."""
    shipped = {path.stem: path for path in sorted(CONFIGS.glob("*.toml"))}
    path = shipped.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(f"config {name_or_file!r} is no file, nor one of: {', '.join(shipped)}")
    try:
        table = tomllib.loads(read_text(path))
        if (task := str(table.get("task"))) not in _TASKS:
            choices = ", ".join(f'"{name}"' for name in _TASKS)
            raise InputError(f"{path}: begin the file with task = one of {choices}")
        return _TASKS[task].model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error
