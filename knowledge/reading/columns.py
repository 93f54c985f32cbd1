"""What a column holds, judging by its label and its first cells."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from knowledge.linking.names import is_alias_predicate
from knowledge.quantities import unit_named
from knowledge.text import fold, qualifier, spoken

_SUBJECT = re.compile("subject|subj|entity|head|s|h|主语|主体|头?实体[1一]?(?:名称?)?")
_PREDICATE = re.compile(
    "predicate|pred|rel|relation(?:ship)?|(?:attr|attribute|property)(?:name)?|key|field|p|r"
    "|谓[语词]|(?:属性|关系|字段)(?:名称?)?|项目"
)
_OBJECT = re.compile(
    "object|obj|(?:attr|attribute|property)?value|tail|o|t|宾语|客体|尾实体|实体[2二]|[取数]?值|属性值|内容"
)
_NAME = re.compile("name|title|名称?|名字|[姓片书品歌剧菜店茶人曲馆]名|标题")
_THING = re.compile(
    "电影|影片|[商产展藏菜饮作物]品|景[点区]|人物|文物|图书|歌曲|茶叶?|课程|[员职]工|film|movie|product|item|book"
)
_NAME_OF = re.compile(f".+(?:名称|姓名|name|title)|(?:{_THING.pattern})名字?")
_QUESTION_ROLES = {
    role: re.compile(rf"(?:{labels})(?:(?<=\w\w)\d+)?")
    for role, labels in {
        "question": "(?:常见|标准|[用客]户|顾客)?问题?(?:描述|内容|名称|标题)?|提问|(?:标准)?问法"
        "|questions?|q",
        "similar": "(?:相似|类似|扩展|同义|近似|其[他它]|关联|相关)(?:问题?|[问说]法|问句)(?:列表)?"
        "|(?:similar|alternate|alternative|related)(?:questions?|phrasings?)",
        "title": "(?:分段|知识点?)?标题|title",
        "answer": "(?:标准|参考|默认|机器人|客服|文本)?(?:答案?|[回解]答|答复|回复)(?:内容|话术)?"
        "|分段内容|answers?|a",
    }.items()
}
_ROW_NUMBER = re.compile(r"序号?|行号|no|index|#|unnamed0")
_NEVER_NAME = re.compile(
    r"(?:.*[^\x00-\x7f]|.*(?:item|product|film|movie))?(?:id|sku|code)|.*(?:[编货学工]号|[编代条]码|日期|时间)"
    r"|.*(?:类[别型目]?|系列)|排名|category|type|genre|date"
)
_MODEL = re.compile(".*(?:型号|车次|航班|班号|房号|机型)(?:信息|号)?|model")
_NUMBER = re.compile(r"[-+¥￥$]?\d[\d.,:/ -]*[%元年]?")
_NO_NAME = re.compile(r"^\d|[、，。]|.{21}")
_ROLE = re.compile(".*(?:导演|主演|作者|编剧)")
COMMON_ATTRIBUTE = re.compile(
    r".{0,4}(?:导演|主演|作者|编剧|类[型别]|年[份代龄]|时间|日期|地[址点区]|[产生]地|价格?|门票|电话|评分"
    r"|国籍|职业|性别|身高|体重|星座|简介|介绍|特[点色]|别名|代表作|规格|颜色|材质|口[感味]|面积|朝代)"
)
_ATTRIBUTE_ENDING = re.compile(
    ".*(?:[费价钱金额量数率度期重宽高厚径速龄色质式别牌级号注址人间力积耗频]|时长|尺寸|折扣|积分|库存|状态|单位|说明|范围"
    "|内存|存储|屏幕|电池|续航|接口|系统|处理器|保修|质保|条件|对象|人群|优惠|权益|price|fee|weight|size|colou?r)"
    "|是否.*|支持.*"
)
_FILING = re.compile(".*(?:分类|类目|类别|目录|分组|知识库|文档|标签|category).*")
_HEADS_ATTRIBUTES = re.compile(
    ".{0,2}(?:参数|属性|指标|配置|对比|比较)[项名]?[目称]?|specs?|features?"
)
_CORNER = re.compile(r"|项目|事项|内容|功能|权益|服务|item|.*[\\/].*")
_TOTAL = re.compile(r"(?:[合总小共]\s*计|(?:grand |sub)?totals?)[:：]?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?:备?注|说明|提示)[:：]|.{1,8}[:：]$")
_REMARK = re.compile(r"^#\s|[:：]")  # 制表人：小王


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    """A label without case, spacing, marks or a bracketed remark."""
    return re.sub(r"[^\w#]|_", "", fold(spoken(label)))


def _first(pattern: re.Pattern[str], labels: Sequence[str]) -> int | None:
    return next((i for i, label in enumerate(labels) if pattern.fullmatch(plain(label))), None)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_name_label(label: str) -> bool:
    return any(rule.fullmatch(plain(label)) for rule in (_SUBJECT, _NAME, _THING, _NAME_OF))


def is_plain_attribute(cell: str) -> bool:
    """Whether it is a familiar attribute that, unlike 导演, is never a value."""
    return bool(COMMON_ATTRIBUTE.fullmatch(plain(cell))) and not _ROLE.fullmatch(cell)


def may_be_attribute(cell: str) -> bool:
    """Whether it ends as labels do: 月费, 副卡数量, 重量（kg）. Some values do too."""
    if is_plain_attribute(cell) or unit_named(qualifier(cell)):
        return True
    return not cell[:1].isdigit() and bool(_ATTRIBUTE_ENDING.fullmatch(plain(cell)))


def heads_attributes(label: str) -> bool:
    return bool(_HEADS_ATTRIBUTES.fullmatch(plain(label)))


def is_corner(label: str) -> bool:
    """Whether it could head a column of attributes, and does not say what the things are."""
    return heads_attributes(label) or bool(_CORNER.fullmatch(label.lower()))


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def is_note(cell: str) -> bool:
    """Whether it opens a footnote, such as 注：含税."""
    return bool(_FOOTNOTE.match(cell))


def is_remark(cell: str) -> bool:
    return bool(_REMARK.search(cell))


def is_id_label(label: str) -> bool:
    return is_row_number(label) or plain(label).endswith(("编号", "工号", "货号", "型号", "id"))


def is_value_label(label: str) -> bool:
    return bool(_OBJECT.fullmatch(plain(label)))


def is_row_number(label: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(plain(label)))


def triple_columns(labels: Sequence[str]) -> tuple[int, int, int] | None:
    """Where a long table's subject, predicate and object are, if the labels are a long table's."""
    predicate, value = _first(_PREDICATE, labels), _first(_OBJECT, labels)
    if predicate is None or value is None:
        return None
    others = [i for i, label in enumerate(labels) if label and i not in (predicate, value)]
    if not others:
        return None
    subject = others[name_column([labels[i] for i in others], [])]
    # A price list's rows are called 项目 too, and may have a 内容.
    if plain(labels[predicate]) == "项目" and (
        subject > predicate
        or is_row_number(labels[subject])
        or any(may_be_attribute(labels[i]) for i in others if i > predicate)
    ):
        return None
    return subject, predicate, value


def question_role(label: str) -> str | None:
    """What a column of a table of questions holds: question, similar, title or answer."""
    return next(
        (role for role, rule in _QUESTION_ROLES.items() if rule.fullmatch(plain(label))), None
    )


def question_columns(labels: Sequence[str]) -> tuple[int, int] | None:
    """Where the question and the answer are, if the rows have no other name."""
    roles = list(map(question_role, labels))
    asking = [roles.index(role) for role in ("question", "title") if role in roles]
    others = (plain(label) for label, role in zip(labels, roles, strict=True) if not role)
    is_named = any(is_name_label(label) and not _FILING.fullmatch(label) for label in others)
    if not asking or "answer" not in roles or is_named:
        return None
    return asking[0], roles.index("answer")


def lacks_triple_label(labels: Sequence[str]) -> str | None:
    """The one of subject, predicate and object that is missing beside the two others."""
    used = set(map(plain, labels)) - {""}
    if used == {"实体", "属性"}:
        return "值"
    missing = {"subject", "predicate", "object"} - used
    return missing.pop() if len(missing) == 1 else None


def name_column(labels: Sequence[str], sample: Sequence[Sequence[str]]) -> int:
    """The column of a wide table that names each row's subject."""
    if asked := question_columns(labels):
        return asked[0]
    return max(range(len(labels)), key=lambda index: _name_merit(index, labels, sample))


def _name_merit(index: int, labels: Sequence[str], sample: Sequence[Sequence[str]]) -> float:
    """Names are short words, fill their column, differ from each other and stand to the left."""
    label, cells = plain(labels[index]), [row[index] for row in sample if row[index]]
    if is_row_number(label):
        return -9
    merit = -0.2 * min(index, 4)
    variety = len(set(cells)) / max(len(sample), 1)
    if is_name_label(label) and not _is_initial(label):
        merit += 1.1 if _THING.fullmatch(label) else 1.2 if _NAME_OF.fullmatch(label) else 1.6
    elif _MODEL.fullmatch(label):
        merit += 0.9 * variety
    elif label.endswith("型") and not label.endswith("类型"):  # 房型, 车型
        merit += 0.3
    elif is_alias_predicate(label):  # 笔名 names the rows only where nothing before it does
        merit -= 0.1 * index
    elif label.endswith("类型") and variety == 1 and len(sample) > 4:  # each kind has its row
        merit -= 0.1
    elif _NEVER_NAME.fullmatch(label) or COMMON_ATTRIBUTE.fullmatch(label):
        merit -= 0.9
    if not sample:
        return merit
    unlike = sum(is_number(cell) or bool(_NO_NAME.search(cell)) for cell in cells)
    # 1号楼 and 218升三门 open with a digit, but a first column that never repeats is still a name.
    is_key = index == 0 and variety == 1 and not any(map(is_number, cells))
    doubt = 0 if merit > 0 else (0.3 if is_key else 1.5) * unlike
    return merit + variety**0.5 + (5 * len(cells) - doubt) / len(sample)


def _is_initial(label: str) -> bool:
    return len(label) == 1 and label.isascii()  # S is a size as often as a subject


def attributes(labels: Sequence[str]) -> list[str]:
    """The predicate for each column, on one line. 主演1 and 主演2 are both 主演."""
    labels = [" ".join(label.split()) for label in labels]
    stems = [re.sub(r"(?<=\D\D)[1-9]$", "", label).rstrip(" ._") for label in labels]
    counts = Counter(stems)
    return [stem if counts[stem] > 1 else label for stem, label in zip(stems, labels, strict=True)]
