"""What the HTTP back ends share: where items and keys may go, and what a server's errors mean."""

import asyncio
import logging
import os
import re
import time
from abc import abstractmethod
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from evalrefresh.core.errors import InputError, TransientError
from evalrefresh.core.model_params import EndpointParams, Limits
from evalrefresh.core.types import Json, Outcome, Reply
from evalrefresh.models.called import CalledModel
from evalrefresh.models.dispatch import Failure
from evalrefresh.models.model import Destination, Readiness
from evalrefresh.models.prompts import CHAT_VERSION

if TYPE_CHECKING:
    import httpx2

_Params = TypeVar("_Params", bound=EndpointParams)
_Body = TypeVar("_Body", bound=BaseModel)

NO_KEY = "none"
"""The SDKs insist on a key, and look for the user's own if they are given none."""
_HARMLESS_HEADERS = re.compile(r"host|accept.*|connection|content-.*|user-agent|anthropic-version")
_MALFORMED = "a malformed reply"
_NAME = re.compile(r"[\w./:@+-]{1,200}")
_OPTIONS = ("temperature", "top_p", "seed", "effort", "max_tokens", "max_completion_tokens")


class Block(BaseModel):
    """A part of a reply. Those that hold thinking have another type."""

    type: str
    text: str = ""


class _Served(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Served] | None


class Rejected(Failure):
    """An HTTP error. `said` is for matching only: it may quote the item."""

    status: int
    said: str


class EndpointModel(CalledModel, Generic[_Params]):
    MODELS: ClassVar[str]
    """The path at which the server lists its models."""

    def __init__(self, name: str, params: _Params, root: Path) -> None:
        super().__init__(name, params, params.system or "")
        self._params = params
        self.destination = Destination(None if params.loopback else params.host, params.provider)

    @property
    def settings(self) -> Json:
        # What is unset is left out, so that a further option does not void stored attempts.
        idle = {*Limits.model_fields, "samples", "provider", "api_key_env"}
        settings = self._params.model_dump(exclude=idle, exclude_none=True)
        return settings | {"prompt": CHAT_VERSION}

    def check(self) -> None:
        self._key()

    @abstractmethod
    def _open(self) -> tuple[Any, Any]:
        """The SDK, and a client of it to enter."""

    def examine(self, seconds: float) -> Readiness:
        url, model = self._params.base_url, self._params.model
        again = 'Check that the server runs, and its "base_url" in params.yaml.'
        try:
            others = asyncio.run(self._served_instead(seconds))
        except TimeoutError:
            raise TransientError(f"{url} did not answer within {seconds:g} s. {again}") from None
        except Failure as failure:
            if _only_unlisted(failure):
                return Readiness(
                    f"{url} answers, but does not list its models ({failure.cause}).",
                    'Check "base_url" and "model", then score it with a small "max_calls".',
                )
            if isinstance(failure, Rejected):
                self._stop_if_hopeless(failure)
            raise TransientError(f"Asking {url} brought {failure.cause}. {again}") from None
        if others is None:
            return Readiness(f"{url} answers, and has {model}.")
        names = ", ".join([name for name in others if _NAME.fullmatch(name)][:8]) or "none"
        raise InputError(
            f'{url} does not list the model "{model}". Load it there, or check "model" in '
            f"params.yaml. Those listed include: {names}."
        )

    async def _served_instead(self, seconds: float) -> list[str] | None:
        """None if the server has the model, and otherwise those that it lists."""
        model, (sdk, opening) = self._params.model, self._open()
        async with opening as client, asyncio.timeout(seconds):
            listing = await self._request(sdk, client, self.MODELS, None, _Listing)
            names = [served.id for served in listing.data or ()]
            if {model, f"{model}:latest"} & set(names):  # Ollama's name without a tag.
                return None
            with suppress(Failure):  # An alias, or one beyond the first page.
                await self._request(sdk, client, f"{self.MODELS}/{quote(model)}", None, _Served)
                return None
            return names

    def _key(self) -> str:
        if not (variable := self._params.key_variable):
            return NO_KEY
        key = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            fault = "holds a space or a character that no key has" if key else "is not set"
            raise InputError(
                f'The model "{self._name}" takes its key from the environment variable {variable}, '
                f'which {fault}. Set it, or name another as "api_key_env" in params.yaml.'
            )
        return key

    def _client_options(self, sdk: Any, credentials: dict[str, str]) -> Json:
        """For either SDK's client. Retries and time-outs are the dispatcher's."""
        import httpx2

        async def vet_headers(request: httpx2.Request) -> None:
            # The SDKs add headers from the environment, which are meant for the provider alone.
            if self._params.host != self._params.HOME:
                for name in list(request.headers):
                    if not _HARMLESS_HEADERS.fullmatch(name):
                        del request.headers[name]
            if self._params.key_variable:
                request.headers.update(credentials)

        # At DEBUG, which OPENAI_LOG or ANTHROPIC_LOG can set, whole requests are logged.
        for name in (sdk.__name__, "httpx2"):
            logging.getLogger(name).setLevel(logging.WARNING)
        client = sdk.DefaultAioHttpClient(  # The default transport costs much more for each call.
            trust_env=not self._params.loopback,  # Which would bring in the environment's proxies.
            verify=httpx2.create_ssl_context(),
            follow_redirects=False,
            event_hooks={"request": [vet_headers]},
        )
        return {
            "base_url": self._params.base_url,
            "api_key": self._key(),
            "http_client": client,
            "max_retries": 0,
            "timeout": httpx2.Timeout(None, connect=15),
        }

    async def _request(
        self, sdk: Any, client: Any, path: str, body: Json | None, shape: type[_Body]
    ) -> _Body:
        """Not the SDKs' typed methods: they accept any reply, and lack servers' own options."""
        import aiohttp
        import httpx2

        try:
            send = client.get if body is None else partial(client.post, body=body)
            response = await send(path, cast_to=httpx2.Response)
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise Failure(_MALFORMED) from None
        except sdk.APIStatusError as error:
            raise _rejected(error.response) from None
        except (sdk.APIError, httpx2.HTTPError, aiohttp.ClientError) as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            if isinstance(cause, aiohttp.ClientSSLError):
                raise Failure("no trusted TLS connection", free=True) from None
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                raise Failure("no connection", free=True) from None
            raise Failure("a broken connection") from None

    def _stop_if_hopeless(self, rejected: Rejected) -> None:
        """Raise an `InputError` for an error that every other call would get too."""
        variable = self._params.key_variable
        if rejected.status in (401, 403) and variable:
            advice = f"Check that the key in {variable} is right, and may use this model."
        elif rejected.status in (401, 403):
            advice = 'If it needs a key, name its variable as "api_key_env" in params.yaml.'
        elif rejected.status in (404, 405):
            advice = 'Check its "model" and "base_url" in params.yaml.'
        elif rejected.status < 400:
            advice = 'Redirects are not followed. Put the final address in "base_url".'
        elif rejected.status == 402 or '"insufficient_quota"' in rejected.said:
            advice = "The account is out of credit. Add some, and run the command again."
        else:
            return
        raise InputError(
            f'The model "{self._name}" got HTTP {rejected.status} from {self._params.base_url}. '
            + advice
        ) from None


def _only_unlisted(failure: Failure) -> bool:
    """Whether calls may work although listing failed. A key may lack the scope for that alone."""
    if isinstance(failure, Rejected):
        return failure.status in (400, 404, 405, 429, 501) or "api.model.read" in failure.said
    return failure.cause == _MALFORMED


def text_of(content: str | list[Block] | None) -> str | None:
    if not isinstance(content, list):
        return content
    texts = [block.text for block in content if block.type == "text"]
    return "".join(texts) if texts else None


def reply_from(text: str | None, outcome: Outcome | None, tokens: int, model: str | None) -> Reply:
    """`outcome` is None where the server's reason for stopping is not one that we know."""
    if outcome is None:
        raise Failure("a reply that was broken off")
    if text is None and outcome == "answered":
        raise Failure("a reply with no content")
    # The ledger shows it, so it has to look like a name.
    named = model if _NAME.fullmatch(model or "") else None
    return Reply(text or "", outcome, tokens=tokens or None, served_by=named)


def _rejected(response: "httpx2.Response") -> Rejected:
    status, said = response.status_code, response.text
    if status in (408, 409, 429) or status >= 500:
        rejected = Rejected(f"HTTP {status}", wait=_retry_after(response.headers), free=True)
    else:
        about = next((f" about {option}" for option in _OPTIONS if option in said), "")
        rejected = Rejected(f"HTTP {status}{about}", retries=0, free=True)
    rejected.status, rejected.said = status, said
    return rejected


def _retry_after(headers: "httpx2.Headers") -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return None
