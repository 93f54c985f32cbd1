import pytest
import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

from chatbot.dialogue.query import Role, Verb
from chatbot.models.bert import CLS
from chatbot.models.parser import PADDING, ROLES, VERBS, Parser, Part, Scene, Shown, meant
from chatbot.schema import Question
from tests import tiny

OPTIONS = [
    Shown(Part.COLUMN, "片长 112分钟"),
    Shown(Part.NAME, "纸灯塔", (5, 1, 0, 0, 0, 0)),
    Shown(Part.NAME, "雪邮差"),
    Shown(Part.PASSAGE, "口碑很好。"),
]
SCENE = Scene("纸灯塔多长？", OPTIONS, ("", "看过纸灯塔吗？", "没有"))
CLOSE = {"atol": 1e-4, "rtol": 1e-4}


@pytest.fixture
def parser():
    return tiny.parser()


def plain(parser, scene):
    with torch.no_grad():
        return parser(parser.lay_out(scene)[None], needed=True)[0]


def shift_glance(parser, by):
    with torch.no_grad():
        parser.glance.out.bias += by


def test_the_heads_have_room_for_every_verb_and_role():
    assert len(Verb) <= VERBS and len(Role) <= ROLES


def test_an_option_sees_the_talk_but_no_other_option():
    """In one layer, since from the second on the talk passes on what it saw."""
    parser = tiny.parser(layers=1)
    first = plain(parser, SCENE)
    changed = plain(parser, SCENE._replace(options=[*OPTIONS[:3], Shown(Part.PASSAGE, "剧情")]))
    assert_close(changed.roles[:, :3], first.roles[:, :3], **CLOSE)
    assert not changed.verbs.allclose(first.verbs, **CLOSE)
    other_talk = plain(parser, SCENE._replace(earlier=("", "看过纸灯塔吗？", "好")))
    assert not other_talk.roles.allclose(first.roles, **CLOSE)


def test_the_order_of_the_options_changes_no_score(parser):
    order = [2, 0, 3, 1]
    first = plain(parser, SCENE)
    moved = plain(parser, SCENE._replace(options=[OPTIONS[at] for at in order]))
    expected = first._replace(
        roles=first.roles[:, order],
        targets=first.targets[:, order][:, :, order],
        glance=first.glance[:, order],
    )
    assert_close(moved, expected, **CLOSE)


def test_the_hurried_pass_equals_the_plain_one_when_it_drops_nothing(parser):
    shift_glance(parser, 100)
    assert_close(parser.parse(SCENE), plain(parser, SCENE), **CLOSE)


def test_an_option_dropped_at_a_glance_is_not_meant_but_keeps_its_rank(parser):
    shift_glance(parser, -100)
    scores = parser.parse(SCENE)
    odds = meant(scores.roles)[0, :, 0]
    assert odds.sigmoid().max() < 1e-3
    assert odds.argsort().equal(scores.glance[0].argsort())
    assert scores.verbs.isfinite().all()


def test_padding_and_a_longer_neighbour_change_nothing(parser):
    scene = Scene("多长", OPTIONS[:2])
    short, long = parser.lay_out(scene), parser.lay_out(SCENE)
    padded = torch.cat([short, short.new_tensor([PADDING] * (len(long) - len(short)))])
    with torch.no_grad():
        verbs, roles, targets, glance = parser(torch.stack([padded, long]), needed=True)[0]
    own = verbs[:1], roles[:1, :2], targets[:1, :2, :2], glance[:1, :2]
    assert_close(own, tuple(plain(parser, scene)), **CLOSE)


def test_a_scene_with_no_options_still_has_a_verb(parser):
    assert parser.parse(Scene("好", [])).verbs.isfinite().all()


def test_its_layers_compute_what_transformers_does(parser):
    tokens = torch.tensor([[CLS, *parser.tokens("片长112分钟")]])
    seen = torch.ones(1, 1, tokens.shape[1], dtype=torch.bool)
    theirs = parser.read(tokens, torch.zeros_like(tokens), None, seen, output_hidden_states=True)
    states = theirs.hidden_states[: parser.settings.glance + 1][-1]
    assert_close(parser.embed(["片长112分钟"]), normalize(states.mean(1)), **CLOSE)


def test_a_vector_does_not_depend_on_its_batch(parser):
    texts = ["纸灯塔", "", "片长112分钟。", *(f"雪邮差{number}" for number in range(20))]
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
