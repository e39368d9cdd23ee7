"""The two ways in which Slack's requests arrive."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from aiohttp import ClientError, web
from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode.internals import run_bolt_app
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from bot.live.platform import PlatformError
from bot.slack.api import api_url
from config.slack import SlackSettings

PATH = "/slack/events"
# Also how soon a broken connection is noticed. A pong that takes half of it ends the connection, and with
# it the acknowledgements under way, so it must outlast a burst of events.
PING_SECONDS = 6


class SocketReceiver:
    """On the SDK's aiohttp client: its default one reads a backlog of frames by recursion."""

    def __init__(self, app: App, listeners: Executor, on_connect: Callable[[], None]) -> None:
        self._app, self._listeners, self._on_connect = app, listeners, on_connect
        self._clients: list[SocketModeClient] = []

    async def start(self, settings: SlackSettings) -> None:
        for token in settings.app_tokens:
            web_client = AsyncWebClient(base_url=api_url(settings))
            client = SocketModeClient(token, web_client=web_client, ping_interval=PING_SECONDS)
            self._clients.append(client)
            client.message_listeners.append(self._on_message)
            client.socket_mode_request_listeners.append(self._on_request)
            try:
                client.wss_uri = await client.issue_new_wss_url()
            except SlackApiError as error:
                raise PlatformError(f"Slack refused the app token: {error.response['error']}.") from None
            except (ClientError, TimeoutError) as error:
                raise PlatformError(f"Slack could not be reached ({type(error).__name__}).") from None
            await client.connect()  # type: ignore[no-untyped-call]

    async def stop(self) -> None:
        for client in self._clients:
            await client.close()  # type: ignore[no-untyped-call]

    def is_connected(self) -> bool:
        return all(client.current_session and not client.current_session.closed for client in self._clients)

    async def _on_message(self, _client: object, message: dict[str, Any], _raw: str | None) -> None:
        if message.get("type") == "hello":
            self._on_connect()

    async def _on_request(self, client: Any, request: SocketModeRequest) -> None:
        loop = asyncio.get_running_loop()
        response = await loop.run_in_executor(self._listeners, run_bolt_app, self._app, request)
        if response.status == 200:
            await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))


class HttpReceiver:
    """Bolt checks each request's signature and age."""

    def __init__(self, app: App, listeners: Executor, on_connect: Callable[[], None]) -> None:
        self._app, self._listeners, self._on_connect = app, listeners, on_connect
        server = web.Application()
        server.router.add_post(PATH, self._on_request)
        self._runner = web.AppRunner(server, access_log=None, shutdown_timeout=5)

    async def start(self, settings: SlackSettings) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, settings.host, settings.port).start()
        self._on_connect()

    async def stop(self) -> None:
        await self._runner.cleanup()

    def is_connected(self) -> bool:
        return bool(self._runner.addresses)

    async def _on_request(self, request: web.Request) -> web.Response:
        try:
            received = BoltRequest(body=(await request.read()).decode(), headers=dict(request.headers))
            loop = asyncio.get_running_loop()
            response = await loop.run_in_executor(self._listeners, self._app.dispatch, received)
        except (ValueError, AttributeError, TypeError):  # Bolt reads a body before it checks the signature
            raise web.HTTPBadRequest from None
        return web.Response(status=response.status, text=response.body, headers=response.first_headers())
