"""One request to an OpenAI-compatible server."""

import time
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
import openai

from mattock.llm.config import ModelConfig
from mattock.llm.errors import ModelError
from mattock.llm.exchanges import Exchange, Message

RETRIES = 4
_CHARACTERS_A_TOKEN = 4
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", and may well be a word of the prompt
_OPTIONAL = "response_format", "temperature", "seed"


class _Said(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: tuple[_Choice]
    usage: _Usage | None = None


class Server:
    """The library waits and tries again after a 429, a 5xx, a timeout or a lost connection."""

    def __init__(self, config: ModelConfig) -> None:
        self.name, address, key = config._require_server()
        self._temperature, self._refused = config.temperature, set[str]()
        self._client = openai.OpenAI(
            base_url=address, api_key=key or "none", timeout=config.request_timeout, max_retries=RETRIES
        )
        parts = urlsplit(str(self._client.base_url))
        self._place = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        secrets = key or "", parts.password or "", unquote(parts.password or ""), parts.query
        self._secrets = [each for each in secrets if len(each) >= _SHORTEST_SECRET]

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def ask(
        self, purpose: str, messages: list[Message], most_tokens: int, schema: Any, seed: int
    ) -> Exchange:
        started = time.monotonic()
        messages = [Message(role=each["role"], content=self._redacted(each["content"])) for each in messages]
        wanted: dict[str, Any] = {"max_tokens": most_tokens, "temperature": self._temperature, "seed": seed}
        if schema:
            shape = {"name": "reply", "schema": schema}
            wanted["response_format"] = {"type": "json_schema", "json_schema": shape}
        for tries_left in reversed(range(RETRIES + 1)):
            try:
                completion = msgspec.json.decode(self._post(messages, wanted), type=_Completion)
                break
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                if not tries_left:
                    raise ModelError(
                        f"{self._place} does not answer with a chat completion: {error}"
                    ) from None
        [choice], usage = completion.choices, completion.usage or _Usage()
        reply = self._redacted(choice.message.content or "")
        return Exchange(
            purpose=purpose,
            model=self.name,
            messages=messages,
            reply=reply,
            is_cut_off=choice.finish_reason == "length",
            prompt_tokens=usage.prompt_tokens
            or sum(len(each["content"]) for each in messages) // _CHARACTERS_A_TOKEN + 1,
            reply_tokens=usage.completion_tokens or len(reply) // _CHARACTERS_A_TOKEN,
            is_estimate=not usage.prompt_tokens,
            seconds=round(time.monotonic() - started, 3),
        )

    def _post(self, messages: Any, wanted: dict[str, Any]) -> bytes:
        """Servers differ in the parameters that they take. One that is refused by name is not sent again."""
        sent = {name: value for name, value in wanted.items() if name not in self._refused}
        if "max_tokens" in self._refused:
            sent["max_completion_tokens"] = wanted["max_tokens"]
        try:
            chat = self._client.chat.completions.with_raw_response
            return bytes(chat.create(model=self.name, messages=messages, **sent).content)
        except openai.APIStatusError as error:
            said = " ".join(self._redacted(error.response.text).split())[:400]
            named = {name for name in _OPTIONAL if name in said}
            named |= {"max_tokens"} if "max_completion_tokens" in said else set()
            if error.status_code in (400, 422) and named & sent.keys():
                self._refused |= named
                return self._post(messages, wanted)
            advice = {
                **dict.fromkeys((401, 403), "Check OPENAI_API_KEY"),
                404: f"Check the model's name, {self.name!r}, and the base URL, which often ends in /v1",
                429: f"It was tried {RETRIES + 1} times",
            }.get(error.status_code, f"The model was {self.name!r}")
            raise ModelError(f"{self._place} answered {error.status_code}: {said}. {advice}") from None
        except openai.APITimeoutError:
            raise ModelError(
                f"{self._place} did not answer in time, {RETRIES + 1} times; see --request-timeout"
            ) from None
        except openai.APIConnectionError:
            raise ModelError(f"cannot reach {self._place}; is the server running?") from None

    def close(self) -> None:
        self._client.close()
