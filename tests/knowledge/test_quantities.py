import pytest

from knowledge.quantities import measure


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("9元", "10元"),
        ("免费", "0.5元"),
        ("999元", "1,200元"),
        ("¥35", "三十八块"),
        ("9000万", "1.2亿"),
        ("800克", "1.5公斤"),
        ("90分钟", "1小时45分钟"),
        ("1993年7月", "1993-10-01"),
        ("公元前221年", "1949年"),
        ("-5", "3"),
        ("9800", "1.2万"),
        ("2024/9/5", "2024年10月1日"),
        ("2024.1.15", "2024-02-01"),
        ("9月30日", "10月1日"),
        ("9:30", "下午2点"),
        ("22:00", "次日 00:15"),
        ("2天", "3-5天"),
        ("两斤", "两斤半"),
    ],
)
def test_values_compare_by_what_they_mean(smaller, larger):
    assert measure(smaller).dimension == measure(larger).dimension
    assert measure(smaller).amount < measure(larger).amount


@pytest.mark.parametrize(("first", "second"), [("5元", "5美元"), ("5米", "5克")])
def test_different_measures_are_never_compared(first, second):
    assert measure(first).dimension != measure(second).dimension


@pytest.mark.parametrize("value", ["一般", "三星", "面议"])
def test_a_word_is_no_quantity(value):
    assert measure(value) is None
