"""The forms in which people rule, ask for work and promise it aloud.

To the network, a presenter describing a design sounds much like a team choosing one. These tell them apart.
"""

import re

from memory.facts.vocabulary import Kind

_FILLER = (
    r"(?:,? (?:just|also|then|now|like|yeah|probably|maybe|definitely|quickly|actually|please"
    r"|go ahead and|try (?:to|and)))*,? "
)
_CHOOSING = (
    r"(?:go (?:with|for|ahead with)|do (?:that|this|it)(?! next| now)|keep(?! going| moving| things)|leave"
    r"|drop|remove|include|exclude|add|merge|ship|use|pick|set|target|aim|plan|push|defer|postpone|delay"
    r"|revisit|schedule|launch|release|switch|stick|accept|approve|reject|cancel|freeze|put|pencil"
    r"|make (?:it|this|that)|move(?! on| to| into| over| forward| along))\b"
)
_WORK = (
    r"(?:review|merge|update|post|publish|write|draft|open|send|fix|tag|release|test|check|ping|follow up"
    r"|prepare|file|book|schedule|investigate|implement|document|polish|approve|look (?:at|into)|make an?"
    r"|(?:take|have) a look|set up|put together"
    r"|(?:leave|provide|give|share) (?:\w+ )?(?:feedback|comments))\b"
)
_RULES = re.compile(
    r"\b(?:let's|let us|how about we|(?<!if )(?<!that )we(?:'ll| will)|(?:then|so|means) we (?:can|should)"
    rf"|i(?:'d| would)? propose we){_FILLER}{_CHOOSING}"
    r"|(?<!as )\bwe(?:'ve| have)?(?: all)? (?:agreed|decided)\b|\bno objections?,? (?:then|so)\b"
    r"|\b(?:sounds|seems) like (?:we're|we are|we have|everyone|there's) (?:\w+ ){0,2}"
    r"(?:align|agree|consensus|fine|happy|in favou?r)",
    re.IGNORECASE,
)
_UNDERTAKES = re.compile(
    r"\b(?:(?:could|can|would|will) (?:you|someone|everyone)(?: guys| all)?(?: be able to)?|please"
    r"|(?:great|good|nice|helpful) if,? (?:\w+ ){1,3}?(?:could|can)"
    rf"|(?:i|we)(?:'ll| will)|i(?: can|'m gonna|'m going to)){_FILLER}{_WORK}"
    r"|\b(?:so|everyone|yeah),? (?:take|have) a look at",
    re.IGNORECASE,
)
_RUNS_THE_CALL = re.compile(r"\b(?:(?:in|on|into) (?:the )?chat|screen|slides?|here)\b", re.IGNORECASE)


def spoken_kind(text: str) -> Kind | None:
    text = text.replace("’", "'")
    if _RULES.search(text):
        return Kind.DECISION
    return Kind.COMMITMENT if _UNDERTAKES.search(text) and not _RUNS_THE_CALL.search(text) else None
