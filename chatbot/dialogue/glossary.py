"""The owner's synonyms. A message is read as if it had the stored names in their place."""

import re

from knowledge import Store, fold, spoken

_SHORTEST_WORDING = 3
_ENDING = "？?。！!吗呢啊呀 "


class Glossary:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._meanings: dict[str, str] = {}
        for question, column, row in store.pointers:
            # 龙井能放多久 teaches 能放多久 for every row.
            named = [
                m for m in store.link(question) if any(row in (e, spoken(e)) for e in m.entities)
            ]
            wording = question[named[0].end :].strip(_ENDING).lstrip("》的") if named else ""
            if len(wording) >= _SHORTEST_WORDING:
                self._meanings[fold(wording)] = f"{spoken(column)}是什么"
        self._meanings |= {fold(word): meaning for word, _, meaning in store.synonyms}
        words = sorted(
            {*self._meanings, *map(fold, self._meanings.values())}, key=len, reverse=True
        )
        self._words = re.compile("|".join(map(re.escape, words)))

    def plain(self, text: str) -> str:
        if not self._meanings:
            return text
        names, pieces, done = self._store.find_names(text), [], 0
        for found in self._words.finditer(fold(text)):
            start, end = found.span()
            within = any(
                n.start <= start and end <= n.end and n.end - n.start > end - start for n in names
            )
            if found[0] in self._meanings and not within:
                pieces += [text[done:start], self._meanings[found[0]]]
                done = end
        return "".join(pieces) + text[done:]
