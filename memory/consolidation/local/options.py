"""Resolve a pick by letter, number or position ("b", "the second one", "后者") against a list of options."""

import re
from dataclasses import dataclass

_MARKER = re.compile(
    r"(?:(?<![A-Za-z0-9])(?:option |方案 ?)?\(?([a-dA-D1-4])(?:[):：）、]|\.(?!\d))(?!\d\d)"
    r"|方案 ?([一二三四A-D])"
    r"|(?<![A-Za-z0-9] )(?<![A-Za-z0-9])([A-D])(?= ?[\u4e00-\u9fff]))\s*是?"
)
_ALTERNATIVE = re.compile(r",? or |，?还是|，?或者")
_LEAD_IN = re.compile(r"^(.*[:：.?？。])\s*(?=.)")
_PLACES = (
    ("a", "1", "一", "first", "former", "前"),
    ("b", "2", "二", "second", "latter", "后"),
    ("c", "3", "三", "third"),
    ("d", "4", "四", "fourth"),
)
_PLACE_OF = {word: place for place, words in enumerate(_PLACES) for word in words}
_PICK = re.compile(
    r"(?:the )?\b(first|second|third|fourth)(?: one| option|(?=[,.]|$| then))|the (former|latter)"
    r"|第([一二三四1-4])[个种家条版套款]|([前后])(?:者|一个|面那个)"
    r"|(?:option |方案 ?)([a-d1-4一二三四])(?![a-z0-9])"
    r"|(?<![a-z0-9'’.:/-])([b-d]|[a1-4](?=[,.，。吧](?!\d)|$| then| it is))(?![a-z0-9'’:/-])",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Choice:
    topic: str
    answer: str


def chosen_option(listing: str, reply: str) -> Choice | None:
    pick = _PICK.search(reply)
    if pick is None:
        return None
    word = next(filter(None, pick.groups())).lower()
    topic, options = _marked_options(listing, word)
    if not options and len(pick[0]) > 1:
        topic, options = _alternatives(listing)
    if _PLACE_OF[word] >= len(options):
        return None
    option = re.sub(r"(?:,? or|或者|还是)$", "", options[_PLACE_OF[word]].strip(" ,;.?，；。？\n")).strip(
        " ,，"
    )
    return Choice(topic, reply[: pick.start()] + option + reply[pick.end() :])


def _marked_options(listing: str, pick: str) -> tuple[str, list[str]]:
    markers: list[re.Match[str]] = []
    for marker in _MARKER.finditer(listing):
        label = next(filter(None, marker.groups())).lower()
        # After a lettered list, a bare "2" is a quantity.
        if _PLACE_OF[label] == len(markers) and not (
            pick.isdecimal() and label.isascii() and label.isalpha()
        ):
            markers.append(marker)
    if len(markers) < 2:
        return "", []
    ends = [marker.start() for marker in markers[1:]] + [len(listing)]
    return listing[: markers[0].start()], [
        listing[m.end() : end] for m, end in zip(markers, ends, strict=True)
    ]


def _alternatives(listing: str) -> tuple[str, list[str]]:
    """Of "quiz night: weds or thurs?". Without such a lead-in, the first option carries the topic too."""
    first, *others = _ALTERNATIVE.split(listing)
    if not others:
        return "", []
    others[-1] = re.split(r"[?？。]|\. ", others[-1])[0]
    if lead_in := _LEAD_IN.match(first):
        return lead_in[1], [*re.split(", |、", first[lead_in.end() :]), *others]
    topic, comma, option = first.replace("，", ", ").rpartition(", ")
    return (topic, [option, *others]) if comma else (listing, [first, *others])
