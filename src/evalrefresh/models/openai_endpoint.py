"""OpenAI, and the servers that speak its protocol: vLLM, Ollama, llama.cpp and others."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt

from evalrefresh.core.model_params import OpenAIParams
from evalrefresh.core.types import Likelihoods, Outcome, Reply, digest
from evalrefresh.models.called import TEMPLATE_TOKENS
from evalrefresh.models.dispatch import Call, Failure, Send
from evalrefresh.models.endpoint import Block, EndpointModel, Rejected, reply_from, text_of

PROBE = "The kettle boiled, and she poured two cups of tea."
_OUTCOMES: dict[str | None, Outcome] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence", "end_turn", None), "answered"),
    "length": "truncated",
    "content_filter": "refused",
}
_FILTERED = re.compile(r'"code":\s*"(content_filter|content_policy_violation|invalid_prompt)"')


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0
    total_tokens: NonNegativeInt = 0

    @property
    def tokens(self) -> int:
        return max(self.total_tokens, self.prompt_tokens + self.completion_tokens)


class _Message(BaseModel):
    content: str | list[Block] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Chat(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class _Logprobs(BaseModel):
    token_logprobs: list[FiniteFloat | None] | None = None


class _Continuation(BaseModel):
    logprobs: _Logprobs | None = None


class _Echo(BaseModel):
    choices: list[_Continuation] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIModel(EndpointModel[OpenAIParams]):
    MODELS = "/models"

    def __init__(self, name: str, params: OpenAIParams, root: Path) -> None:
        super().__init__(name, params, root)
        # OpenAI's reasoning models take only the first, and Ollama ignores it.
        self._limit = "max_completion_tokens" if params.host == params.HOME else "max_tokens"

    def _open(self) -> tuple[Any, Any]:
        import openai

        options = self._client_options(openai, {"authorization": f"Bearer {self._key()}"})
        return openai, openai.AsyncOpenAI(**options)

    @asynccontextmanager
    async def _connect(
        self, send: Callable[[Any, Call], Awaitable[Reply]] | None = None
    ) -> AsyncIterator[Send]:
        async with self._open()[1] as client:
            yield partial(send or self._chat, client)

    async def _chat(self, client: Any, call: Call) -> Reply:
        import openai

        params, limit = self._params, self._limit
        sent = {"model", "temperature", "top_p", "seed", "reasoning_effort"}
        body = {"store": False, **params.model_dump(include=sent, exclude_none=True)}
        if params.seed is not None and call.sample:
            body["seed"] = int(digest([params.seed, call.sample])[:7], 16)
        system = [{"role": "system", "content": params.system}] if params.system else []
        body["messages"] = [*system, {"role": "user", "content": call.text}]
        body |= {limit: params.max_tokens, **params.extra_body}
        try:
            chat = await self._request(openai, client, "/chat/completions", body, _Chat)
        except Rejected as rejected:
            if _FILTERED.search(rejected.said):
                return Reply("", "refused")
            self._stop_if_hopeless(rejected)
            if limit == "max_tokens" and "Use 'max_completion_tokens'" in rejected.said:
                self._limit = "max_completion_tokens"  # A reasoning model behind a gateway.
                raise Failure(rejected.cause, wait=0, free=True) from None
            raise
        message, reason = chat.choices[0].message, chat.choices[0].finish_reason
        outcome = "refused" if message.refusal else _OUTCOMES.get(reason)
        text = message.refusal or text_of(message.content)
        return reply_from(text, outcome, chat.usage.tokens if chat.usage else 0, chat.model)

    def likelihoods(self, texts: Sequence[str]) -> list[Likelihoods] | None:
        return self._echo_all(texts) if self._echoes else None

    @cached_property
    def _echoes(self) -> bool:
        """Most servers cannot, and some answer 200 all the same. The probe holds no item."""
        return self._echo_all([PROBE]) is not None

    def _echo_all(self, texts: Sequence[str]) -> list[Likelihoods] | None:
        self.check()
        found: dict[str, Likelihoods] = {}
        calls = [Call(text, 0, len(text.encode()) + TEMPLATE_TOKENS, 1) for text in texts]
        for batch in self._dispatcher.run(calls, lambda: self._connect(partial(self._echo, found))):
            if any(reply.outcome == "failed" for _, reply in batch):
                return None
        return [found[text] for text in texts]

    async def _echo(self, found: dict[str, Likelihoods], client: Any, call: Call) -> Reply:
        import openai

        # Some servers take 0 for "not set", so one token is asked for and then dropped.
        body = {"model": self._params.model, "prompt": call.text, "max_tokens": 1}
        body |= {"echo": True, "logprobs": 1}
        try:
            echo = await self._request(openai, client, "/completions", body, _Echo)
        except Rejected as rejected:
            if rejected.status == 401:
                self._stop_if_hopeless(rejected)
            raise
        logprobs, usage = echo.choices[0].logprobs, echo.usage or _Usage()
        values = (logprobs.token_logprobs if logprobs else None) or []
        own = tuple(value for value in values[1 : usage.prompt_tokens] if value is not None)
        whole = len(values) == usage.prompt_tokens + usage.completion_tokens
        if not whole or len(own) != usage.prompt_tokens - 1 or (own and not any(own)):
            raise Failure("no log-probabilities for the prompt", retries=0)
        found[call.text] = Likelihoods(own)
        return Reply("", tokens=usage.tokens)
