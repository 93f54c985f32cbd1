"""Whole conversations. Each case is the knowledge, the messages, and the values to be stated."""

import pytest

from knowledge import Fact, Store


def cases(table):
    return [
        pytest.param(knowledge, messages, expected, id=messages)
        for line in table.strip().splitlines()
        for knowledge, messages, *expected in [line.split()]
    ]


DIRECT = """
films 霸王别姬是谁导演的？ 陈凯歌
films 霸王別姬的導演是誰 陈凯歌
films 周星池是哪里人 中国香港
films 星爷的生日是哪天 1962年6月22日
films 活着是哪年的 1994年
films 活着的主演有哪些 葛优 巩俐
films 活着第一次上映是哪年 1994年
tea 龙井能放多久 18个月
sights 故宫怎么走 北京市东城区景山前街4号
books 雾港哪年出的 2015
films 请问一下，泰坦尼克号是谁拍的呀 詹姆斯·卡梅隆
tea 龙井多少钱 128元
tea 碧螺春能放多久 15个月
tea 祁红喝起来怎么样 醇厚带花香
tea 铁观音产地 福建安溪
sights 故宫几点开门 8:30-17:00
sights 青铜鼎有多重 83公斤
staff 林晓雯的工号是多少 007
staff 周大鹏是什么时候来公司的 2016-07-15
staff 何静在哪个部门 技术部
"""
FOLLOWING = """
films 霸王别姬是谁导演的|他是哪里人 北京
films 霸王别姬是谁导演的|他是哪里人|这部电影是哪年上映的 1993年
films 霸王别姬是谁导演的|不是，我说的是活着 张艺谋
films 活着是谁导演的|主演有谁 葛优 巩俐
films 活着是谁导演的|票房多少？|它是哪年上映的 1994年
films 霸王别姬是谁导演的|那功夫呢 周星驰
films 活着是谁导演的|聊聊周星驰|回到活着，它是哪年上映的 1994年
films 陈凯歌导演过什么|第二个是哪年上映的 1984年
sights 故宫在哪里|门票呢？ 60元
sights 故宫门票多少钱|那天坛呢？ 15元
sights 故宫门票多少钱|谢谢|那里几点开门 8:30-17:00
sights 故宫附近有什么景点|第二个门票多少 10元
sights 故宫门票多少|天坛门票多少|刚才那个地方的地址是什么 北京市东城区景山前街4号
sights 王明是哪里人|画家 江苏无锡
sights 王明是哪里人|第二个 山东济南
sights 王明是哪里人|馆长那个|他的电话是多少 0510-8800123
sights 画家王明是哪里人 江苏无锡
sights 王明的电话|馆长 0510-8800123
sights 天坛门票多少|那故宫呢，地址是什么 北京市东城区景山前街4号
tea 碧螺春多少钱|小种呢 45元
tea 哪些茶产自福建|第二个多少钱 58元
tea 龙井多少钱|碧螺春呢|产地呢 江苏苏州
staff 林晓雯在哪个部门|周大鹏呢|她的邮箱是什么 lin@example.com
"""
SEVERAL_STEPS = """
films 功夫的导演是哪里人 周星驰 中国香港
films 聊聊霸王别姬|它的导演是哪里人 陈凯歌 北京
films 活着的导演和主演分别是谁 张艺谋 葛优 巩俐
films 活着是谁导演的，哪年上映的？ 张艺谋 1994年
sights 溪山图的作者是哪里人 王明（画家） 江苏无锡
sights 故宫的门票和开放时间 60元 8:30-17:00
sights 故宫和天坛的门票多少钱 60元 15元
tea 龙井多少钱？产地是哪里？ 128元 浙江杭州
"""


@pytest.mark.parametrize(
    ("knowledge", "messages", "values"), cases(DIRECT) + cases(FOLLOWING) + cases(SEVERAL_STEPS)
)
def test_an_answer_cites_and_states_just_the_values_asked_for(
    last_reply, knowledge, messages, values
):
    reply = last_reply(knowledge, messages)
    assert (reply.act, {fact.object for fact in reply.facts}) == ("answer", set(values)), reply.text
    assert all(value.split("（")[0] in reply.text for value in values)
    assert "（" not in reply.text


SEARCHES = """
films 陈凯歌导演过什么 霸王别姬 黄土地 妖猫传 长津湖 无极 梅兰芳 荆轲刺秦王 我和我的祖国
films 陈凯歌导演的电影哪部最早 黄土地
tea 最便宜的是哪个 菊花茶
tea 最贵的绿茶是什么 西湖龙井
tea 50元以下的有哪些 正山小种 菊花茶
tea 有没有六十到九十块的茶 碧螺春 祁门红茶
tea 有哪些红茶 祁门红茶 正山小种
tea 有哪些绿茶|那乌龙茶呢 铁观音
tea 哪些茶产自福建 正山小种 铁观音
tea 保质期最长的是哪个 正山小种
sights 哪个景点免费 什刹海
sights 门票最贵的是哪里 故宫
staff 技术部有哪些人 周大鹏 何静
staff 谁入职最早 周大鹏
staff 谁是会计 林晓雯
staff 林晓雯在哪个部门|经理是谁 何静
staff 何静在哪个部门|工号007是谁 林晓雯
staff 何静在哪个部门|有几个女员工 林晓雯 何静
books 雾港是谁写的|他还写过什么 第七个夏天
books 雾港多少钱|赵望舒写过几本书 北方的河岸 小城旧事
books 小城旧事多少钱|海风出版社出过哪些书 雾港 第七个夏天
books 雾港的作者还写过什么 雾港 第七个夏天
books 2010年以后出版的有几本 雾港 第七个夏天 星尘之下
books 雾港多少钱|有不是精装的吗 北方的河岸 小城旧事
books 赵望舒写过什么|最贵的是哪本 北方的河岸
books 雾港和小城旧事哪个贵|最贵的是哪本 星尘之下
tea 龙井多少钱|有没有红茶 祁门红茶 正山小种
sights 门票不超过5元的景点 景山公园 什刹海
films 陈凯歌导演过哪些90年代的电影 霸王别姬 荆轲刺秦王
films 张国荣演过陈凯歌的哪些电影 霸王别姬
"""


@pytest.mark.parametrize(("knowledge", "messages", "subjects"), cases(SEARCHES))
def test_a_search_names_just_the_entities_that_fit(last_reply, knowledge, messages, subjects):
    reply = last_reply(knowledge, messages)
    assert {fact.subject for fact in reply.facts} == set(subjects), reply.text
    assert reply.act == "answer"
    assert all(subject in reply.text for subject in subjects)


VERDICTS = """
films 霸王别姬是陈凯歌导演的吗 是的 陈凯歌
films 霸王别姬是张艺谋导演的吗 不是 陈凯歌
films 霸王别姬是张艺谋导演的 不是 陈凯歌
films 张艺谋导演的霸王别姬是哪年上映的 不是 1993年
films 张国荣演过霸王别姬吗 是的 张国荣
films 聊聊霸王别姬|周星驰演过吗 不是 张国荣
films 活着是1999年的吧 不是 1994年
tea 铁观音是绿茶吗 不是 乌龙茶
tea 铁观音是福建的吗 是的 福建安溪
tea 铁观音是30元吧 不是 58元
tea 龙井比铁观音贵吗 西湖龙井的价格更贵 128元
tea 菊花茶和铁观音哪个贵 铁观音的价格更贵 25元
tea 一共几种 资料里一共6个 菊花茶
tea 龙井多少钱|一共有几种茶 资料里一共6个 菊花茶
tea 有几种红茶 资料里类别是红茶的一共2个 正山小种
sights 故宫免费吗 不是 60元
staff 何静的入职日期是2021-11-08吗 是的 2021-11-08
staff 何静的入职日期是2022-11-08吗 不是 2021-11-08
"""


@pytest.mark.parametrize(("knowledge", "messages", "expected"), cases(VERDICTS))
def test_a_verdict_comes_first_and_then_its_ground(last_reply, knowledge, messages, expected):
    reply = last_reply(knowledge, messages)
    verdict, ground = expected
    assert reply.text.startswith(verdict)
    assert ground in reply.text


UNANSWERABLE = """
films 霸王别姬的票房是多少 unknown
films 活着是谁导演的|阿凡达5的导演是谁 unknown
films 活着是谁导演的|《不存在的电影》是谁导演的|它是哪年上映的 unknown
films 周星驰的身高是多少 unknown
films 他是哪里人 clarify
films 第二个是谁导演的 clarify
sights 天坛几点开门 unknown
sights 故宫门票多少|颐和园门票多少 unknown
sights 故宫门票多少|那颐和园呢 unknown
sights 故宫门票多少|颐和园呢|地址呢 unknown
sights 故宫几点开门|天坛门票多少|几点开门 unknown
sights 景山公园的电话是多少|故宫呢 unknown
sights 王明是哪里人 clarify
tea 龙井多少钱|大红袍多少钱 unknown
tea 龙井还有货吗 unknown
tea 龙井多少钱|可以外卖吗 unknown
tea 龙井多少钱|今天天气怎么样 unknown
films 霸王别姬评分多少 unknown
tea 龙井多少钱|有普洱茶吗 unknown
books 雾港是谁写的|他是哪里人 unknown
tea 10元以下的有哪些 unknown
tea 推荐一款普洱茶 unknown
staff 何静的电话是多少 unknown
sights 青铜鼎是谁做的 unknown
staff 何静的生日是哪天 unknown
staff 何静在哪个部门|赵铁柱在哪个部门 unknown
"""


@pytest.mark.parametrize(("knowledge", "messages", "act"), cases(UNANSWERABLE))
def test_nothing_is_answered_from_a_neighbour(last_reply, knowledge, messages, act):
    reply = last_reply(knowledge, messages)
    assert reply.act in (*act, "clarify") and not reply.facts, reply.text


def test_a_refusal_offers_what_is_known(last_reply):
    assert "门票" in last_reply("sights", "天坛几点开门").text


@pytest.mark.parametrize(
    "message", ["你好", "谢谢你", "再见", "你是谁", "今天天气不错", "我好累啊"]
)
def test_small_talk_states_no_fact(last_reply, message):
    reply = last_reply("tea", f"龙井多少钱|{message}")
    assert (reply.act, reply.facts) == ("chat", ())


FILMS = [
    Fact("雾港", "导演", "林知秋"),
    Fact("雾港", "对白语言", "英语"),
    Fact("雾港", "出品公司", "海风影业"),
    Fact("星尘", "出品公司", "青禾影业"),
    Fact("星尘", "发行公司", "未来影业"),
    Fact("林知秋", "代表作品", "雾港"),
    Fact("林知秋", "出生地", "江苏无锡"),
    Fact("高远山", "代表作品", "《雾港》"),
    Fact("高远山", "主要成就", "获得奖项无数"),
]
SONGS = [
    Fact("雾里行", "歌曲原唱", "林知秋"),
    Fact("雾里行", "音乐风格", "民谣"),
    Fact("雾里行", "唱片公司", "青禾唱片"),
    Fact("青禾唱片", "总部地点", "杭州"),
    Fact("星尘集", "曲目数量", "12首"),
    Fact("星尘集", "专辑歌手", "高远山"),
]


@pytest.mark.parametrize(
    ("facts", "messages", "predicates"),
    [
        (FILMS, "聊聊雾港|对白语言是英语，还记得导演是谁吗？", {"导演"}),
        (FILMS, "聊聊雾港|有3种语言版本呢，导演是谁？", {"导演"}),
        (FILMS, "雾港的发行公司是哪家？", set()),
        (FILMS, "林知秋是哪年出生的？", set()),
        (FILMS, "聊聊林知秋|有没有获得奖项啊？", set()),
        (SONGS, "听过雾里行这首歌吗？", {"歌曲原唱", "音乐风格", "唱片公司"}),
        (SONGS, "雾里行是哪个唱片公司发行的？", {"唱片公司"}),
        (SONGS, "星尘集是谁唱的|专辑里有几首歌？", {"曲目数量"}),
    ],
)
def test_only_what_is_asked_of_the_subject_is_answered(films, facts, messages, predicates):
    talk = films.with_knowledge(Store(facts)).conversation()
    reply = [talk.send(message) for message in messages.split("|")][-1]
    assert {fact.predicate for fact in reply.facts} == predicates, reply.text


def test_a_title_is_the_same_with_and_without_its_marks(films):
    reply = films.with_knowledge(Store(FILMS)).conversation().send("林知秋的代表作是雾港吗")
    assert reply.text.startswith("是的")


@pytest.mark.parametrize(
    "remark",
    ["有时间去看", "赞同", "我去看看它讲的是什么", "第一次听说这个名字呢", "这说明不了什么"],
)
def test_a_remark_is_not_taken_for_a_question(last_reply, remark):
    assert last_reply("films", f"聊聊霸王别姬|{remark}").act == "chat"


def test_an_everyday_word_is_a_name_where_its_own_fact_is_asked_for(films):
    fact = Fact("安心（汉语词语）", "例句", "他终于可以安心睡觉了")
    bot = films.with_knowledge(Store([fact]))
    assert bot.conversation().send("请举一个安心的例句？").facts == (fact,)
    assert bot.conversation().send("怎样才能安心工作？").facts == ()


def test_an_either_or_question_claims_neither(films):
    facts = [Fact("宫保鸡丁", "辣度", "中辣"), Fact("清蒸鲈鱼", "辣度", "不辣")]
    reply = films.with_knowledge(Store(facts)).conversation().send("宫保鸡丁辣不辣")
    assert reply.facts == (facts[0],)
    assert not reply.text.startswith(("是", "不"))


@pytest.mark.parametrize("wish", ["给我推荐一部电影吧", "推荐个片子吧"])
def test_a_closing_particle_is_no_condition(last_reply, wish):
    assert last_reply("films", wish).act == "recommend"


def test_a_hop_may_leave_out_its_subject(last_reply):
    assert "北京" in last_reply("films", "聊聊霸王别姬|导演是哪里人？").text
