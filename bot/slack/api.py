"""Slack's Web API, with its failures as named errors."""

import ssl
import threading
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any
from urllib.error import URLError

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web import SlackResponse

from bot.live.platform import NotSentError, PlatformError
from config.slack import SlackSettings

TIMEOUT_SECONDS = 15
BRIEF_WAIT_SECONDS = 2  # the longest rate limit that is waited out while a person waits too


class RefusedError(PlatformError):
    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"Slack refused {method}: {code}.")
        self.code = code


class SlackApi:
    def __init__(self, settings: SlackSettings, token: str) -> None:
        self.token = token
        self.stopping = threading.Event()
        self.client = WebClient(
            token,
            base_url=api_url(settings),
            timeout=TIMEOUT_SECONDS,
            ssl=ssl.create_default_context(),  # or else one is built for every request
            retry_handlers=[],  # a retry after a broken connection could post twice
        )

    def call(self, method: str, *, is_urgent: bool = False, **arguments: Any) -> SlackResponse:
        """Waits for as long as a rate limit asks, unless the call is urgent."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        has_waited = False
        while True:
            try:
                if "blocks" in arguments or "view" in arguments:
                    return self.client.api_call(method, json=arguments)
                return self.client.api_call(method, params=arguments)
            except SlackApiError as error:
                seconds = _retry_after(method, error)
            except (OSError, HTTPException, SlackClientError) as error:
                # urllib wraps what goes wrong before the request is out, and nothing after that.
                failure = NotSentError if isinstance(error, URLError) else PlatformError
                raise failure(f"Slack could not be reached ({type(error).__name__}).") from None
            if (is_urgent and (has_waited or seconds > BRIEF_WAIT_SECONDS)) or self.stopping.wait(seconds):
                raise NotSentError("Slack is limiting teamlore's requests. Try again in a minute.")
            has_waited = True

    def respond(self, response_url: str, message: dict[str, Any]) -> None:
        hook = WebhookClient(response_url, timeout=TIMEOUT_SECONDS, ssl=self.client.ssl)
        try:
            status = hook.send_dict(message).status_code
        except (OSError, HTTPException) as error:
            raise PlatformError(f"Slack could not be reached ({type(error).__name__}).") from None
        if status != 200:
            raise PlatformError(f"Slack refused a reply with HTTP {status}.")

    def pages(self, method: str, **arguments: Any) -> Iterator[SlackResponse]:
        """A short page, even an empty one, is not the end."""
        cursor = None
        while True:
            page = self.call(method, cursor=cursor, **arguments)
            yield page
            if not (cursor := next_cursor(page)):
                return

    def listed(self, method: str, key: str, **arguments: Any) -> list[Any]:
        return [item for page in self.pages(method, limit=999, **arguments) for item in page.get(key) or ()]


def api_url(settings: SlackSettings) -> str:
    return str(settings.api_url).rstrip("/") + "/"


def next_cursor(page: SlackResponse) -> str | None:
    metadata: dict[str, str] = page.get("response_metadata") or {}
    return metadata.get("next_cursor")


def _retry_after(method: str, error: SlackApiError) -> float:
    """Raises unless the error is a rate limit."""
    response = error.response
    if not isinstance(response, SlackResponse) or response.status_code >= 500:
        raise PlatformError(f"Slack failed to answer {method}.") from None
    if response.status_code != 429:
        raise RefusedError(method, response.get("error") or f"HTTP {response.status_code}") from None
    headers = {name.lower(): value for name, value in response.headers.items()}
    return float(headers.get("retry-after", 30))
