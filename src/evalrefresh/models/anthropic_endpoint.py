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
    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        import anthropic

        options = self._client_options({"x-api-key": self._key()})
        # Its traces can be set, from the environment, to hold whole requests.
        async with anthropic.AsyncAnthropic(**options, open_telemetry=False) as client:
            yield partial(self._chat, client)

    async def _chat(self, client: Any, call: Call) -> Reply:
        import anthropic

        params = self._params
        options = params.model_dump(include={"model", "max_tokens", "system"}, exclude_none=True)
        if params.reasoning_effort:
            options["output_config"] = {"effort": params.reasoning_effort}
        # The SDK has no arguments for these, since only some models take them.
        sampling = params.model_dump(include={"temperature", "top_p"}, exclude_none=True)
        request = client.messages.with_raw_response.create(
            messages=[{"role": "user", "content": call.text}],
            extra_body=sampling | params.extra_body,
            **options,
        )
        try:
            message = await self._receive(anthropic, request, _Message)
        except Rejected as rejected:
            self._stop_if_hopeless(rejected)
            raise
        tokens = sum(count or 0 for _, count in message.usage or ())
        outcome = _OUTCOMES.get(message.stop_reason)
        return reply_from(text_of(message.content), outcome, tokens, message.model)
