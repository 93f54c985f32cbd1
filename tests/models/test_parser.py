import pytest
import torch
from torch.testing import assert_close

from chatbot.dialogue.query import Role, Verb
from chatbot.models.bert import CLS
from chatbot.models.parser import READ, ROLES, VERBS, Parser, through
from chatbot.models.scene import BLOCK, PADDING, Part, Scene, Shown
from chatbot.schema import Question
from tests import tiny

OPTIONS = [
    Shown(Part.COLUMN, "片长 112分钟"),
    Shown(Part.NAME, "纸灯塔", (5, 1, 0, 0, 0, 0)),
    Shown(Part.NAME, "雪邮差"),
    Shown(Part.PASSAGE, "口碑很好。"),
]
SCENE = Scene("纸灯塔多长？", OPTIONS, ("", "看过纸灯塔吗？", "没有"))
CLOSE = {"atol": 1e-2, "rtol": 1e-3}


@pytest.fixture
def parser():
    return tiny.parser()


def plain(parser, scene, most=READ):
    with torch.no_grad():
        return parser(parser.lay_out(scene)[None], most)


def test_the_heads_have_room_for_every_verb_and_role():
    assert len(Verb) <= VERBS and len(Role) <= ROLES


def test_the_order_of_the_options_changes_no_score(parser):
    order = [2, 0, 3, 1]
    first = parser.parse(SCENE)
    moved = parser.parse(SCENE._replace(options=[OPTIONS[at] for at in order]))
    expected = first._replace(
        roles=first.roles[:, order], targets=first.targets[:, order][:, :, order]
    )
    assert_close(moved, expected, **CLOSE)


def test_bert_corrects_only_the_likeliest_options_that_fit(parser):
    blocks, everything = parser.lay_out(SCENE)[:, BLOCK], plain(parser, SCENE)
    best = int(everything.worth.argmax())
    reading = plain(parser, SCENE, int(((blocks == 0) | (blocks == best + 1)).sum()))

    def corrected(own):
        return (own.scores.roles != own.skimmed.roles).flatten(2).any(2)[0].nonzero()[:, 0].tolist()

    assert (corrected(everything), corrected(reading)) == ([0, 1, 2, 3], [best])


def test_padding_and_a_longer_neighbour_change_nothing(parser):
    scene = Scene("多长", OPTIONS[:2])
    short, long = parser.lay_out(scene), parser.lay_out(SCENE)
    padded = torch.cat([short, short.new_tensor([PADDING] * (len(long) - len(short)))])
    with torch.no_grad():
        verbs, roles, targets = parser(torch.stack([padded, long])).scores
    own = verbs[:1], roles[:1, :2], targets[:1, :2, :2]
    assert_close(own, tuple(plain(parser, scene).scores), **CLOSE)


def test_a_scene_with_no_options_still_has_a_verb(parser):
    assert parser.parse(Scene("好", [])).verbs.isfinite().all()


def test_its_layers_compute_what_transformers_does(parser):
    tokens = torch.tensor([[CLS, *parser.tokens("片长112分钟")]])
    seen = torch.ones(1, tokens.shape[1], tokens.shape[1], dtype=torch.bool).tril()
    theirs = parser.read(tokens, torch.zeros_like(tokens), None, seen).last_hidden_state
    ours = through(parser.bert.encoder.layer, parser.bert.embeddings(tokens), seen)
    assert_close(ours, theirs, **CLOSE)


def test_a_vector_does_not_depend_on_its_batch(parser):
    texts = ["纸灯塔", "好", "片长112分钟。", *(f"雪邮差{number}" for number in range(70))]
    together = parser.embed(texts)
    assert_close(together, torch.cat([parser.embed([text]) for text in texts]), **CLOSE)
    assert_close(together.norm(dim=1), torch.ones(len(texts)))
    assert not together[0].allclose(together[2], **CLOSE)
    assert parser.embed([]).shape == (0, parser.settings.width)


def test_as_a_selector_it_scores_every_candidate(parser):
    many = Question("多长？", tuple(f"片长{number}分钟" for number in range(40)))
    assert list(map(len, parser.score([many, Question("好", ("口碑很好",))]))) == [40, 1]


def test_a_saved_parser_reads_as_before(parser, tmp_path):
    parser.half().float().save(tmp_path, {})
    loaded = Parser.load(tmp_path)
    assert loaded.settings == parser.settings
    assert_close(loaded.parse(SCENE), parser.parse(SCENE))
