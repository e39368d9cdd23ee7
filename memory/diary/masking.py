"""Masks credentials, and drops what a database or terminal could not take as text."""

import re

MASK = "[secret]"
MAX_MESSAGE_CHARS = 100_000

_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

_TOKENS = re.compile(
    r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----.*?(?:-----END[A-Z ]{0,50}-----|\Z)
  | https://(?:hooks\.slack\.com/\w+|(?:\w+\.)?discord(?:app)?\.com/api/webhooks)/[\w/-]{16,}
  | (?<![\w-])(?:
        (?:xox[a-z]|xapp)[-.][\w.-]{10,}            # Slack
      | (?:gh[pousr]_|github_pat_|glpat-)[\w-]{20,} # GitHub, GitLab
      | (?:AKIA|ASIA)[A-Z0-9]{16}                   # AWS
      | (?:AIza|ya29\.|GOCSPX-)[\w-]{24,}           # Google
      | sk-(?=[\w-]*\d)[\w-]{20,}                   # OpenAI, Anthropic
      | (?:[sr]k_(?:live|test)|whsec)_\w{16,}       # Stripe
      | (?:hf|npm)_[A-Za-z0-9]{30,} | pypi-[\w-]{50,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}          # JSON web tokens
      | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}     # Discord
    )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)

_LABELLED = re.compile(
    r"""
    (?P<url>://[^\s:/@]{0,100}:)[^\s@/]{1,200}(?=@)
  | (?P<header>\b(?:bearer|authorization:\ ?(?:basic|token))\ )(?=[\w.~+/=-]*\d)[\w.~+/=-]{16,}
  | (?P<label>(?:pass(?:word|wd|phrase|code)|pwd|secret|token|(?:api|access|secret|private)[_\ -]?key
        |密码|密钥|口令)["'`*]{0,2}\ ?(?:[:=：]|is\ (?:now\ )?|是|为)\ ?["'`]?)
    (?P<value>[!#-&(-+\--_a-~]{4,})
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def mask_secrets(text: str) -> str:
    return _LABELLED.sub(_mask_labelled, _TOKENS.sub(MASK, storable(text)))


def masked_line(text: str) -> str:
    return " ".join(mask_secrets(text).split())


def _mask_labelled(match: re.Match[str]) -> str:
    if match["label"] is None:
        return (match["url"] or match["header"]) + MASK
    value = match["value"].rstrip(".!?)")
    is_assignment = match["label"].endswith(("=", '"', "'", "`"))
    if value.startswith((MASK, "$", "<", "http")) or not (is_assignment or _looks_generated(value)):
        return match[0]
    return match["label"] + MASK


def _looks_generated(value: str) -> bool:
    """Tells "password: hunter22" from "the token is short-lived" and "token: 30min"."""
    if len(value) < 6 or re.fullmatch(r"\d{1,4}-?[a-z]+|[a-z]+-\d{1,4}", value, re.IGNORECASE):
        return False
    return bool(re.search(r"[\d!#$%&*+@^]|[a-z][A-Z].*[a-z][A-Z]", value))
