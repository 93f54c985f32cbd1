from dataclasses import replace
from random import Random

import pytest

from chatbot.augment import augment as command
from chatbot.corpora import duconv
from chatbot.schema import Dialogue, Turn
from chatbot.training.augmentation import augment
from chatbot.training.faithful import same_claims
from chatbot.training.mined_pairs import mine_pairs
from knowledge import Fact, InputError


def dialogue(film, person, place, born, said="{film}的导演是{person}，祖籍{place}。"):
    return Dialogue(
        (film, person),
        (Fact(film, "导演", person),),
        (
            Fact(film, "领域", "电影"),
            Fact(person, "领域", "明星"),
            Fact(person, "祖籍", place),
            Fact(person, "出生日期", born),
        ),
        (
            Turn("assistant", said.format(film=film, person=person, place=place)),
            Turn("user", f"我没看过{film}"),
            Turn("assistant", f"是{born[:5]}出生的。"),
        ),
    )


DIALOGUES = [
    dialogue("纸灯塔", "高远", "苏州", "1961年3月4日"),
    dialogue("雪邮差", "林岚", "济南", "1975年8月9日"),
    dialogue("长夜", "何静", "无锡", "1983年1月2日"),
]


class Paraphraser:
    def __init__(self, reword):
        self.reword = reword

    def write(self, texts, seed):
        return [self.reword(text) for text in texts]

    def similarity(self, first, second):
        return [1.0] * len(first)


def test_names_and_values_change_together_in_the_talk_and_its_facts():
    variants = list(augment(DIALOGUES, Paraphraser(str), copies=10, seed=0))
    assert len({variant.turns[0] for variant in variants}) > 10
    for variant in variants:
        (film, person), values = variant.topics, {f.predicate: f.object for f in variant.knowledge}
        expected = dialogue(film, person, values["祖籍"], values["出生日期"])
        assert film in ("纸灯塔", "雪邮差", "长夜")
        assert replace(variant, turns=variant.turns[::2]) == replace(
            expected, turns=expected.turns[::2]
        )
        assert film in variant.turns[1].content


def test_a_paraphrase_is_used_only_if_it_is_faithful():
    def user_turns(reword):
        return "".join(d.turns[1].content for d in augment(DIALOGUES, Paraphraser(reword), 5, 0))

    assert "还" in user_turns(lambda text: text.replace("我", "我还"))
    assert "还" not in user_turns(lambda text: text.replace("我没", "我还"))


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("长夜我没看过，评分才7.5", True),
        ("我看过长夜，评分7.5", False),
        ("我没看过长夜，评分7.6", False),
        ("我没看过，评分7.5", False),
        ("我没看过长夜和《晨雾》，评分7.5", False),
        ("我没在北京看过长夜，评分7.5", False),
    ],
)
def test_a_changed_name_number_or_negation_is_noticed(other, same):
    assert same_claims("我没看过长夜，评分7.5", other, ["长夜"]) is same


def test_a_mined_pair_is_two_wordings_of_the_same_facts():
    other = dialogue(
        "雪邮差", "林岚", "济南", "1975年8月9日", "{film}的导演叫{person}，祖籍是{place}哦。"
    )
    pairs = [pair[:2] for pair in mine_pairs([DIALOGUES[0], other], Random(0))]
    assert ("纸灯塔的导演是高远，祖籍苏州。", "纸灯塔的导演叫高远，祖籍是苏州哦。") in pairs


def test_the_command_writes_a_corpus_that_reads_back(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    source = tmp_path / "own.txt"
    source.write_text("".join(map(duconv.as_line, DIALOGUES)), encoding="utf-8")
    assert duconv.read_dialogues(source) == DIALOGUES
    command(str(source), copies=3)
    written = duconv.read_dialogues(tmp_path / "home" / "own-augmented.txt")
    assert len(written) > len(DIALOGUES)
    assert not set(written) & set(DIALOGUES)
    with pytest.raises(InputError, match="overwrite"):
        command(str(source), output=source)
