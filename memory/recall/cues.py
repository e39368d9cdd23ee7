"""Turns of phrase that bear on whether some words settle anything. The network decides what each is worth."""

import re
from functools import cache

_CUES = {
    "change": r"\b(?:now|instead|no longer|any ?more|moved?|moving|moves|switch\w*|chang\w+|new|from (?:now|next|today)"
    r"|going forward|(?:up|down|back) to|drop\w*|scrap\w*|takes? over|taking over|replac\w+|actually|raised?)\b"
    r"|改|换|调[到成整]|不再|以后|取消|提到|降到|推迟|接手|挪|起",
    "reason": r"\b(?:because|cause[ds]?|since|due to|so that|turns out|that's why|otherwise|found it|reason)\b"
    r"|因为|原因|导致|所以|查到|根因|不然",
    "doubt": r"\b(?:maybe|might|perhaps|what if|should we|shall we|could we|wonder\w*|thinking|imagine|would|wish"
    r"|one day|someday|idea|tempted|heard|apparently|rumou?r|thoughts|anyone|if we)\b"
    r"|要不|也许|可能|如果|要是|听说|考虑|是不是|能不能|感觉|觉得",
    "jest": r"\b(?:lol|lmao|haha\w*|jk|kidding|jok\w+|hereby|henceforth|decree|new (?:rule|policy)|motion)\b"
    r"|:(?:joy|laughing|rofl|upside_down_face):|[😂🤣🙃]|哈哈|狗头|玩笑|宣布",
    "deferral": r"\b(?:later|park\w*|not (?:now|yet|sure)|no idea|dunno|let me|think about|revisit|another (?:day|time)"
    r"|we'll see|tbd|undecided|depends|look into|next (?:year|quarter)|never ?mind)\b"
    r"|再说|再议|再看|再想|回头|先不|不确定|不知道|待定|算了|先放",
    "refusal": r"(?:^|\n)\W*(?:no|nope|nah|not|absolutely not|please don't|不|别)\b|不行",
    "assent": r"(?:^|\n)\W*(?:yes|yep|yeah|ok|okay|agreed|done|fine|sure|noted|got it|will do|deal|thanks|ta)\b"
    r"|(?:^|\n)(?:好|行|可以|收到|同意)",
    "question": r"[?？]\W*$",
    "number": r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|half|hundred)\b"
    r"|[两二三四五六七八九十百千万半]",
    "money": r"[$£€¥]|\d ?k\b|\b(?:quid|dollars|euros?|pounds|percent)\b|%|[元块万折]",
    "time": r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|jan|feb|march|apr|may|june|july|aug|sep|oct|nov|dec"
    r"|\d+(?:st|nd|rd|th|am|pm|:\d\d)|tomorrow|noon)|周[一二三四五六日]|\d ?[月号点]",
    "rule": r"\b(?:must|never|always|only|every|max|min|at least|no more|per|each|rule|limit|cap)\b|必须|一律|最[多少]|每",
}


def cues_in(text: str) -> dict[str, bool]:
    folded = text[:1000].lower()
    return {name: bool(pattern.search(folded)) for name, pattern in _patterns().items()}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(cue) for name, cue in _CUES.items()}
