"""Anthropic's Messages API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from evalrefresh.core.model_params import AnthropicParams
from evalrefresh.core.types import Outcome, Reply
from evalrefresh.models.dispatch import Call, Send
from evalrefresh.models.endpoint import Block, EndpointModel, Rejected, reply_from, text_of

_OUTCOMES: dict[str | None, Outcome] = {
    "end_turn": "answered",
    "stop_sequence": "answered",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: list[Block] | None
    stop_reason: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class AnthropicModel(EndpointModel[AnthropicParams]):
    MODELS = "/v1/models"

    def _open(self) -> tuple[Any, Any]:
        import anthropic

        options = self._client_options(anthropic, {"x-api-key": self._key()})
        # Its traces can be set, from the environment, to hold whole requests.
        return anthropic, anthropic.AsyncAnthropic(**options, open_telemetry=False)

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        async with self._open()[1] as client:
            yield partial(self._chat, client)

    async def _chat(self, client: Any, call: Call) -> Reply:
        import anthropic

        params = self._params
        sent = {"model", "max_tokens", "system", "temperature", "top_p"}
        body = params.model_dump(include=sent, exclude_none=True) | params.extra_body
        body["messages"] = [{"role": "user", "content": call.text}]
        if params.reasoning_effort:
            effort = {"effort": params.reasoning_effort}
            body["output_config"] = body.get("output_config", {}) | effort
        try:
            message = await self._request(anthropic, client, "/v1/messages", body, _Message)
        except Rejected as rejected:
            self._stop_if_hopeless(rejected)
            raise
        tokens = sum(count or 0 for _, count in message.usage or ())
        outcome = _OUTCOMES.get(message.stop_reason)
        return reply_from(text_of(message.content), outcome, tokens, message.model)
