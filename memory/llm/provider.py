"""Calls litellm: offline until asked, quiet, with one layer of retries and errors that quote nobody."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_before_delay,
)

from memory.errors import ModelError
from memory.llm.errors import UnavailableError, UnreadableError

FIRST_RETRY_SECONDS = 1
RETRY_WITHIN_SECONDS = 40  # past this, the background's slower retries take over
TRANSIENT_STATUSES = frozenset({408, 409, 429, 500, 502, 503, 504, 529})

# Without these, litellm fetches its tables from GitHub.
_OFFLINE = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)

T = TypeVar("T")


@cache
def load_litellm() -> Any:
    """It takes seconds to import."""
    for table in _OFFLINE:
        os.environ.setdefault(f"LITELLM_LOCAL_{table}", "True")
    import litellm

    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    litellm.disable_hf_tokenizer_download = True
    for name in ("LiteLLM", "openai"):  # their records can hold a prompt
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return litellm


def addressed(model: str, api_base: str | None, api_key: str | None) -> dict[str, Any]:
    """One's own server needs no key, and speaks OpenAI's protocol unless the model names a provider."""
    litellm = load_litellm()
    if api_base and model.partition("/")[0] not in litellm.provider_list:
        model = f"openai/{model}"
    if api_base and model.startswith("openai/"):
        api_key = api_key or os.environ.get("OPENAI_API_KEY") or "none"
    return {"model": model, "api_base": api_base, "api_key": api_key, "max_retries": 0}


def with_retries(call: Callable[[], T], retries: int) -> T:
    return Retrying(
        retry=retry_if_exception(lambda error: getattr(error, "status_code", None) in TRANSIENT_STATUSES),
        stop=stop_after_attempt(retries + 1) | stop_before_delay(RETRY_WITHIN_SECONDS),
        wait=_pause,
        reraise=True,
    )(call)


@contextmanager
def named_errors(model: str) -> Iterator[None]:
    """A provider's own message may repeat the prompt or the key, so none of it is kept."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise _named(error, f"The model {model}") from None


def price_of(model: str, input_tokens: int, output_tokens: int) -> float | None:
    """In dollars, from the table that ships with litellm."""
    prices = load_litellm().model_cost
    listed = prices.get(model) or prices.get(model.partition("/")[2]) or {}
    if "input_cost_per_token" not in listed:
        return None
    output_price = listed.get("output_cost_per_token", 0)
    return float(input_tokens * listed["input_cost_per_token"] + output_tokens * output_price)


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    headers = getattr(error, "litellm_response_headers", None) or {}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    return float(FIRST_RETRY_SECONDS * 2 ** (state.attempt_number - 1))


def _named(error: Exception, model: str) -> ModelError:
    litellm = load_litellm()
    status = getattr(error, "status_code", None)
    if isinstance(error, litellm.ContextWindowExceededError) or status == 413:
        return UnreadableError(f"{model} cannot take that much text at once.")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return UnreadableError(f"{model} refused the text under its content policy.")
    if isinstance(error, litellm.Timeout):
        return UnavailableError(f"{model} timed out. If it is only slow, raise TEAMLORE_LLM_TIMEOUT_SECONDS.")
    if isinstance(error, litellm.APIConnectionError) or "Connection error" in str(error):
        return UnavailableError(f"{model} could not be reached. Check its address.")
    if "LLM Provider NOT provided" in str(error):
        return UnavailableError(f"{model} names no provider that litellm knows. Write it as PROVIDER/MODEL.")
    if status in (401, 403):
        return UnavailableError(f"{model} refused the key, or got none (HTTP {status}).")
    if status == 404:
        return UnavailableError(f"{model} was not found (HTTP 404). Check its name and address.")
    if status in (402, 429):
        return UnavailableError(f"{model} is over its rate limit or quota (HTTP {status}).")
    if status in (400, 422):
        return ModelError(f"{model} refused the request (HTTP {status}).")
    return UnavailableError(f"{model} failed ({f'HTTP {status}' if status else type(error).__name__}).")
