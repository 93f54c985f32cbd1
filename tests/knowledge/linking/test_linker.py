import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge import Fact, Mention, Store

FILMS = "影 家 她 听说 活着 英雄 功夫 霸王别姬 叶问 叶问2 2046 你好，李焕英 蝙蝠侠：黑暗骑士 Up"
FILMS += " 你的名字。 如果·爱 食神 哪吒之魔童降世"
GOODS = "绿茶 红茶 苹果 可乐 手机 西湖龙井 安吉白茶 C++入门 iPhone15"
PLACES = "故宫博物院 天坛公园 北京动物园 八达岭长城 慕田峪长城 颐和园 圆明 人民公园"
PEOPLE = "周星驰 张国荣 张艺谋 林志颖 李安 王明（画家） 王明（歌手） 克里斯托弗·诺兰"
STORE = Store(
    [Fact(name, "导演", "某人") for name in [*FILMS.split(), "处女作", "大明猩"]]
    + [Fact(name, p, o) for name in GOODS.split() for p, o in [("价格", "30元"), ("评分", "5")]]
    + [Fact(name, "门票", "20元") for name in PLACES.split()]
    + [Fact(name, "职业", "演员") for name in PEOPLE.split()]
    + [
        Fact("周星驰", "别名", "星爷、Stephen Chow"),
        Fact("张国荣", "昵称", "哥哥"),
        Fact("林志颖", "别名", "无"),
        Fact("安吉白茶", "类别", "白茶"),
    ]
)


def linked(text):
    return [entity for mention in STORE.link(text) for entity in mention.entities]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("霸王別姬是誰導演的", "霸王别姬"),
        ("活著的導演", "活着"),
        ("星爷多大了", "周星驰"),
        ("ＳＴＥＰＨＥＮ chow是谁", "周星驰"),
        ("哥哥是哪里人", "张国荣"),
        ("张国荣的哥哥是谁", "张国荣"),
        ("克里斯托弗诺兰", "克里斯托弗·诺兰"),
        ("克里斯托弗.诺兰是谁", "克里斯托弗·诺兰"),
        ("导演诺兰拍过什么", "克里斯托弗·诺兰"),
        ("你好李焕英好看吗", "你好，李焕英"),
        ("蝙蝠侠 黑暗骑士的导演", "蝙蝠侠：黑暗骑士"),
        ("故宫的门票", "故宫博物院"),
        ("那天坛呢", "天坛公园"),
        ("故宫8点开门吗", "故宫博物院"),
        ("从故宫到天坛怎么走", "故宫博物院 天坛公园"),
        ("颐和园景区几点开门", "颐和园"),
        ("龙井怎么卖", "西湖龙井"),
        ("叶问2是谁演的", "叶问2"),
        ("叶问二呢", "叶问2"),
        ("叶问2008年上映的吗", "叶问"),
        ("2046是谁导演的", "2046"),
        ("iphone 15多少钱", "iPhone15"),
        ("c++入门多少钱", "C++入门"),
        ("王明是谁", "王明（画家） 王明（歌手）"),
        ("王明(歌手)是哪里人", "王明（歌手）"),
        ("我说的是画家王明", "王明（画家）"),
        ("活着", "活着"),
        ("活着是谁导演的", "活着"),
        ("活着的票房是多少", "活着"),
        ("谁导演的活着", "活着"),
        ("你看过活着吗", "活着"),
        ("那活着呢？", "活着"),
        ("不是，我说的是活着", "活着"),
        ("活着和霸王别姬哪个评分高", "活着 霸王别姬"),
        ("活着和英雄哪个评分高", "活着 英雄"),
        ("英雄的导演", "英雄"),
        ("张艺谋的英雄好看吗", "张艺谋 英雄"),
        ("英雄是张艺谋导演的吗", "英雄 张艺谋"),
        ("活着是张艺谋导演的吗", "活着 张艺谋"),
        ("活着是1994年上映的吧", "活着"),
        ("活着是喜剧片吗", "活着"),
        ("张艺谋导演了活着吗", "张艺谋 活着"),
        ("活着里有张国荣吗", "活着 张国荣"),
        ("活着我已经看过了", "活着"),
        ("聊聊功夫", "功夫"),
        ("我喜欢功夫", "功夫"),
        ("影的导演是谁", "影"),
        ("家是哪年上映的", "家"),
        ("我觉得《她》和“听说”都不错", "她 听说"),
        ("绿茶多少钱", "绿茶"),
        ("那红茶呢", "红茶"),
        ("你们店有没有苹果", "苹果"),
        ("有可乐吗", "可乐"),
        ("手机保修多久", "手机"),
        ("你的名字。", "你的名字。"),
        ("你的名字是谁导演的", "你的名字。"),
        ("我看过你的名字", "你的名字。"),
        ("你的名字和活着哪个评分高", "你的名字。 活着"),
        ("如果爱好看吗", "如果·爱"),
        ("活着怎么样", "活着"),
        ("活着有哪些演员", "活着"),
        ("除了英雄还有什么", "英雄"),
        ("和活着类似的电影", "活着"),
        ("活着评分高还是英雄评分高", "活着 英雄"),
        ("叶问1呢", "叶问"),
        ("叶问第二部呢", "叶问2"),
        ("叶问Ⅱ", "叶问2"),
        ("叶问之后他演了什么", "叶问"),
        ("哪吒是谁导演的", "哪吒之魔童降世"),
        ("李安啊，他很有名", "李安"),
        ("李安很有名", "李安"),
        ("李安人在哪", "李安"),
        ("王明，歌手那个", "王明（歌手）"),
        ("绿茶2杯，红茶一杯", "绿茶 红茶"),
    ],
)
def test_names_are_linked(text, names):
    assert linked(text) == names.split()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "电影",
        "大家",
        "无",
        "我听说他很厉害",
        "听说是他导演的",
        "听说导演很有名",
        "听说过吗",
        "人活着真累",
        "人为什么活着",
        "他是我心中的英雄",
        "这得下功夫",
        "我想回家了",
        "我家在哪里",
        "这部电影的导演是谁",
        "她主演的电影有哪些",
        "我哥哥很喜欢",
        "林志玲多大了",
        "我是处女座的",
        "他是个大明星",
        "叶问3是谁演的",
        "叶问三呢",
        "《少年叶问》好看吗",
        "iPhone15 Pro多少钱",
        "iPhone150",
        "乔纳森·诺兰是谁",
        "天坛医院在哪",
        "上海动物园的门票",
        "人民的生活",
        "白茶有哪些",
        "2046年会怎样",
        "supper",
        "你的名字",
        "你的名字是什么",
        "告诉我你的名字",
        "那你的名字呢",
        "如果",
        "如果爱一个人怎么办",
        "活着有什么意义",
        "你心中的英雄是谁",
        "功夫有哪些门派",
        "你真是个食神",
        "叶问Ⅲ",
        "叶问：终极一战",
        "叶问之九龙城寨",
        "李安琪是谁",
        "今天周几，星驰吧",
        "这个很圆，明天再说",
    ],
)
def test_ordinary_words_and_other_names_are_not(text):
    assert linked(text) == []


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("周星池", "周星驰"),
        ("张国容", "张国荣"),
        ("霸王别鸡", "霸王别姬"),
        ("八达岭常城", "八达岭长城"),
    ],
)
def test_a_same_sound_typo_is_inexact(typed, name):
    assert STORE.link(f"说说{typed}吧") == [Mention(2, 2 + len(typed), (name,), False)]


def test_a_short_form_of_several_is_inexact():
    assert STORE.link("长城的门票") == [Mention(0, 2, ("八达岭长城", "慕田峪长城"), False)]


def test_a_mention_covers_the_qualifier_but_not_title_marks():
    assert STORE.link("王明（画家）和《影》") == [
        Mention(0, 6, ("王明（画家）",), True),
        Mention(8, 9, ("影",), True),
    ]


@pytest.mark.parametrize("text", ["250g的龙井多少钱", "西湖龙井250g多少钱"])
def test_the_longest_qualifier_beside_a_name_picks_it(text):
    store = Store(Fact(f"西湖龙井（{size}）", "价格", "9") for size in ("50g", "250g"))
    assert [mention.entities for mention in store.link(text)] == [("西湖龙井（250g）",)]


def test_find_names_is_literal():
    found = STORE.find_names("我听说星爷、周星池和诺兰在家")
    assert found == [Mention(1, 3, ("听说",), True), Mention(3, 5, ("周星驰",), True)]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*STORE.subjects, *"的和是吗《》（）· ，2a"]) | st.text(max_size=2))
)
def test_mentions_are_ordered_and_apart(pieces):
    text = "".join(pieces)
    for find in (STORE.link, STORE.find_names):
        previous_end = 0
        for mention in find(text):
            assert previous_end <= mention.start < mention.end <= len(text)
            previous_end = mention.end
