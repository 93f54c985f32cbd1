"""Five models that choose an answer among candidates, behind one interface."""

from chatbot.models.selectors.selector import Selector

__all__ = ["Selector"]
