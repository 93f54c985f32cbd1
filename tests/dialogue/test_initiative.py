import re

import pytest

from chatbot.civility import is_abusive
from knowledge import Fact, InputError, Store


def recommended(reply):
    assert reply.act == "recommend", reply.text
    return reply.facts[0].subject


def values(bot, entity):
    return {fact.object for fact in bot.store.about(entity)}


def test_each_recommendation_meets_the_conditions_and_is_new(films):
    talk = films.conversation()
    messages = ("推荐一部张国荣演的爱情片", "换一部", "这个我看过了")
    titles = [recommended(talk.send(message)) for message in messages]
    assert len(set(titles)) == 3
    assert all({"张国荣", "爱情"} <= values(films, title) for title in titles)


def test_what_the_user_has_seen_is_not_recommended(films):
    talk = films.conversation()
    talk.send("我看过霸王别姬和黄土地了")
    assert recommended(talk.send("推荐一部陈凯歌导演的电影")) == "妖猫传"


@pytest.mark.parametrize(
    ("message", "disliked"), [("我不喜欢爱情片", "爱情"), ("我讨厌张国荣", "张国荣")]
)
def test_what_the_user_dislikes_is_not_recommended(films, message, disliked):
    talk = films.conversation()
    talk.send(message)
    for wish in ("推荐一部电影", "换一部", "换一部", "换一部"):
        assert disliked not in values(films, recommended(talk.send(wish)))


def test_a_retry_offers_another_film(films):
    first = films.conversation().send("推荐一部喜剧")
    second = films.conversation().send("推荐一部喜剧", unlike=[first.text])
    assert recommended(first) != recommended(second)


@pytest.mark.parametrize(
    ("message", "wanted"),
    [("心情不好想看点轻松的", "轻松"), ("推荐一部九十年代的香港电影", "中国香港")],
)
def test_a_wish_is_met_with_its_reason(films, message, wanted):
    reply = films.conversation().send(message)
    assert f"《{recommended(reply)}》" in reply.text
    assert wanted in {fact.object for fact in reply.facts}


def test_a_price_limit_narrows_a_recommendation(last_reply):
    assert recommended(last_reply("tea", "推荐一款50元以下的红茶")) == "正山小种"


def test_the_goal_is_reached_along_cited_facts_and_not_at_once(bots):
    talk = bots["sights"].conversation(goal="什刹海")
    replies = [talk.send("聊聊故宫")]
    assert talk.route() == ["故宫", "北海公园", "什刹海"]
    replies += [talk.send(murmur) for murmur in ("嗯", "是吗", "哦", "好的")]
    cited = {fact for reply in replies for fact in reply.facts}
    assert "什刹海" not in replies[0].text
    assert {Fact("故宫", "周边景点", "北海公园"), Fact("北海公园", "周边景点", "什刹海")} <= cited


def test_a_question_comes_before_the_goal(bots):
    talk = bots["sights"].conversation(goal="什刹海")
    talk.send("聊聊故宫")
    assert talk.send("天坛门票多少").facts == (Fact("天坛", "门票", "15元"),)


def test_a_question_on_the_way_does_not_make_a_link_be_told_again(bots):
    talk = bots["sights"].conversation(goal="什刹海")
    messages = ("聊聊故宫", "嗯", "故宫的地址是什么", "嗯", "嗯", "嗯")
    cited = [fact for message in messages for fact in talk.send(message).facts]
    assert cited.count(Fact("故宫", "周边景点", "北海公园")) == 1
    assert Fact("北海公园", "周边景点", "什刹海") in cited


@pytest.mark.parametrize(("goal", "cause"), [("月球", "not an entity"), ("王明", "fits several")])
def test_a_goal_must_be_one_entity(bots, goal, cause):
    with pytest.raises(InputError, match=cause):
        bots["sights"].conversation(goal=goal)


@pytest.mark.parametrize("knowledge", ["films", "tea", "sights", "staff"])
def test_no_reply_and_no_volunteered_fact_comes_twice(bots, knowledge):
    talk = bots[knowledge].conversation()
    replies = [talk.open(), *(talk.send("嗯") for _ in range(45))]
    facts = [fact for reply in replies for fact in reply.facts]
    assert len({reply.text for reply in replies}) == len(replies)
    assert len(set(facts)) == len(facts) > 10
    if knowledge != "films":
        assert not re.search("电影|影片|片子|明星|好看", "".join(reply.text for reply in replies))


def test_the_same_question_gets_other_words_each_time(bots):
    talk = bots["tea"].conversation()
    texts = {talk.send("龙井多少钱").text for _ in range(20)}
    assert len(texts) == 20
    assert all("128元" in text for text in texts)


def test_an_abusive_comment_is_never_volunteered(films):
    facts = [Fact("长夜", "短评", "导演就是个脑残"), Fact("长夜", "导演", "某甲")]
    talk = films.with_knowledge(Store(facts)).conversation()
    replies = [talk.send(message) for message in ("聊聊《长夜》", "嗯", "还有呢", "介绍一下它")]
    assert not any(is_abusive(reply.text) for reply in replies)


def test_a_long_value_ends_at_a_sentence(films):
    value = "".join(
        f"这是第{word}段介绍，写得相当详细，而且还有不少补充说明。" for word in "甲乙丙丁戊己庚辛"
    )
    bot = films.with_knowledge(Store([Fact("望江楼", "简介", value)]))
    reply = bot.conversation().send("介绍一下望江楼")
    assert reply.facts[0].object == value
    assert value[:50] in reply.text
    assert len(reply.text) < 150
    assert reply.text.endswith("补充说明。")


def test_a_stop_whose_description_opens_with_its_name_is_passed(films):
    facts = [
        Fact("柳荫园", "周边景点", "望湖楼"),
        Fact("望湖楼", "简介", "望湖楼是湖边的一座木楼，登楼可以看到全城。"),
        Fact("望湖楼", "周边景点", "听雨亭"),
        Fact("听雨亭", "门票", "5元"),
    ]
    history = [{"role": "user", "content": "聊聊柳荫园"}]
    history.append({"role": "assistant", "content": "柳荫园周边有望湖楼。"})
    talk = films.with_knowledge(Store(facts)).conversation("听雨亭", history)
    cited = [fact for _ in range(3) for fact in talk.send("嗯").facts]
    assert cited == facts[1:]


@pytest.mark.parametrize("message", ["推荐一部类似的", "有没有类似的"])
def test_a_bare_wish_gets_a_film_like_the_one_at_hand(films, last_reply, message):
    reply = last_reply("films", f"聊聊盗梦空间|{message}")
    theirs = {fact[1:] for fact in films.store.about("盗梦空间")}
    assert reply.act == "recommend"
    assert reply.facts[0].subject != "盗梦空间" and reply.facts[0][1:] in theirs


def test_no_star_is_brought_in_whom_nobody_named(last_reply):
    reply = last_reply("films", "我很喜欢徐浩峰|有什么代表作？|是哪年出生的？|还演过什么？")
    assert all("徐浩峰" in fact for fact in reply.facts), reply.text


def test_not_knowing_the_cast_is_no_goodbye(last_reply):
    assert last_reply("films", "芳华是哪个国家的？|谁演的？|不认识").facts
