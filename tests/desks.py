"""Small organisations, asked in the labels of the parser's talks, so that no model is needed."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from chatbot.dialogue.policy import Policy
from chatbot.dialogue.state import State
from chatbot.dialogue.wording.social import Host
from chatbot.dialogue.world import World
from chatbot.training.parser.labels import query_for
from chatbot.training.parser.written import facts_of, read_organisation
from knowledge import Store

TEA = """@@ 茶.csv
名称,类别,产地,价格,净含量,香气
龙井,绿茶,浙江,128元,100克,豆香、栗香
碧螺春,绿茶,江苏,88元,0.5斤,花香、果香
正山小种,红茶,福建,45元,1公斤,松烟香、果香
铁观音,乌龙茶,福建,58元,250克,花香
大红袍,乌龙茶,,1.2万元,50克,
白牡丹,白茶,福建,,300克,毫香
@@ 店规.md
# 茶铺
每天九点开门。
满两百元包邮。
"""
HOTEL = """@@ 客房.csv
房型,平日价(元/晚),周末价(元/晚),是否含早餐,床型
标准间,168,198,是,双床
大床房,188,228,否,大床
家庭房,268,,是,双床
"""
DRINKS = """@@ 饮品.csv
名称,中杯（元）,大杯（元）,甜度
珍珠奶茶,15,18,半糖
柠檬水,8,10,少糖
"""
COURSES = """@@ 课程.csv
课程,开课日期,上课时间,时长,学费
书法,2025-03-08,9:00,90分钟,800元
国画,2025年3月15日,14:30,2小时,1200元
围棋,2025/4/2,15:30,1小时,600元起
陶艺,2024.12.30,19:00,45分钟,"1,500元"
合唱,待定,10:00,1小时,免费
"""


def organisation(text):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "desk.txt")).write_text(text, encoding="utf-8")
        return read_organisation(path)


@cache
def world_of(desk):
    return World(Store(facts_of(organisation(desk))))


def queries(desk, labels):
    [[exchange]] = organisation(f"{desk}@@ talk\n问 => {labels}").talks
    return [query_for(label, world_of(desk)) for label in exchange.labels]


def plan(desk, asked, contact=""):
    """`asked` is labels or queries."""
    own = queries(desk, asked) if isinstance(asked, str) else asked
    return Policy(State(), world_of(desk), Host("小影", contact)).reply_to(own)


def said(plan):
    return plan.preface + plan.wordings[0]
