"""The comparison that stands beside a number. Like its unit, it is read by code."""

import re

from chatbot.dialogue.query import Role

_BEFORE = {
    Role.AT_MOST: "(?:[不别没]能?要?(?:超过?|高于|大于|多于|晚于)|最多|至多)",
    Role.AT_LEAST: "(?:[不别]能?要?(?:低于|少于|小于|早于)|至少|最少|起码)",
    Role.BELOW: "(?:低于|少于|小于|早于|不到|不足|不满)",
    Role.ABOVE: "(?:超过|高于|大于|多于|晚于)",
}
_AFTER = {
    Role.AT_MOST: "(?:及?以[下内]|之内|往下|封顶)",
    Role.AT_LEAST: "(?:及?以上|往上)",
    Role.BELOW: "[以之]?前(?!面)",
    Role.ABOVE: "[以之]?后(?!面)",
    Role.AROUND: "(?:左右|上下|前后)",
}
_NOT_SO = "[不没别]有?要?想?是?(?:[那这]么|太)"
_DENIED = {Role.ABOVE: "[老旧早低短小少轻]|便宜", Role.BELOW: "[新晚贵高长大多重]"}


def denied_comparison(message: str) -> Role | None:
    """不那么老 asks for more, which the parser takes for its opposite."""
    found = (role for role, words in _DENIED.items() if re.search(f"{_NOT_SO}(?:{words})", message))
    return next(found, None)


def comparison(before: str, after: str) -> Role | None:
    """By the text on either side of the number."""
    roles = [role for role, words in _BEFORE.items() if re.search(f"{words}$", before)]
    roles += [role for role in reversed(_AFTER) if re.match(f"[个钱 ]?{_AFTER[role]}", after)]
    return next(iter(roles), None)
