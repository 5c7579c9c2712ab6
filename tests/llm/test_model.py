"""The client, through real HTTP."""

import json
import socket

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_server import Raw, ScriptedServer, completion, fenced

import mattock
from mattock.llm import BadReply, BudgetSpent, Model, ModelConfig, ModelError
from mattock.llm.replies import parse_code

KEY = "sk-a-key-for-this-test-only"


class Order(msgspec.Struct):
    item: str
    count: int


def order(model, **more):
    return model.ask_for("test", "Be brief.", "What next?", Order, **more)


@pytest.mark.parametrize(
    "reply",
    [
        '{"item": "stick", "count": 2}',
        'Sure!\n```json\n{"item": "stick", "count": "2", "why": {}}\n```\nAnything else? {',
        '<think>Perhaps {"item": "dirt"}.</think>{"count": 2, "item": "stick"}',
    ],
)
def test_json_is_found_in_a_reply(reply):
    with ScriptedServer(reply) as server, Model(server.config()) as model:
        assert order(model) == Order("stick", 2) and model.tokens == 110
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["item", "count"]


@pytest.mark.parametrize(
    "reply",
    [
        fenced("def f():\n    return 1"),
        "def f():\r\n    return 1",
        "  ```Python\n  def f():\n      return 1\n  ```",
    ],
)
def test_code_is_found_in_a_reply(reply):
    with ScriptedServer(reply) as server, Model(server.config()) as model:
        assert model.ask_for_code("test", "", "").splitlines() == ["def f():", "    return 1"]


@pytest.mark.parametrize(
    "mishap",
    [
        Raw(429, "slow down"),
        Raw(503),
        Raw(delay=0.6),
        Raw(body="<html>"),
        Raw(body='{"choices": []}'),
        Raw(body='{"choi'),
    ],
)
def test_a_servers_mishap_is_tried_again_and_costs_nothing(mishap):
    with ScriptedServer(mishap, {"item": "stick", "count": 2}) as server:
        model = Model(server.config(request_timeout=0.4))
        assert order(model) == Order("stick", 2) and (model.tokens, model.exchanges) == (110, 1)


def test_the_model_is_told_what_was_wrong_with_its_reply():
    def no_dirt(value):
        if value.item == "dirt":
            raise mattock.InputError("dirt is no use")

    replies = [completion('{"item": "stick", "count": 2}', "length"), {"item": "stick"}, "I cannot."]
    with ScriptedServer(
        *replies, {"item": "dirt", "count": 1}, completion(None), {"item": "a", "count": 1}
    ) as server:
        model = Model(server.config())
        with pytest.raises(BadReply, match="one JSON object"):
            order(model)
        assert order(model, check=no_dirt) == Order("a", 1)
    assert (
        "cut off" in server.prompt(1)
        and "`count`" in server.prompt(2)
        and "dirt is no use" in server.prompt(4)
    )


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Raw(401, f"Incorrect API key provided: {KEY}")], r"provided: \[key\]. Check OPENAI_API_KEY"),
        ([Raw(404, "no such model")], "Check the model's name, 'scripted'"),
        ([Raw(429, "quota")] * 5, "429: quota. It was tried 5 times"),
        ([Raw(body="<html>")] * 5, "does not answer with a chat completion"),
    ],
)
def test_a_server_that_cannot_be_used_stops_the_run(monkeypatch, replies, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ScriptedServer(*replies) as server, pytest.raises(ModelError, match=message):
        order(Model(server.config()))
    assert server.keys == [f"Bearer {KEY}"] * len(replies)


def test_a_server_that_is_not_running(monkeypatch):
    monkeypatch.setattr("mattock.llm.server.RETRIES", 0)
    with socket.socket() as ours, pytest.raises(ModelError, match="is the server running"):
        ours.bind(("127.0.0.1", 0))
        order(Model(ModelConfig("any", f"http://127.0.0.1:{ours.getsockname()[1]}/v1")))


def test_parameters_that_a_server_refuses_are_left_out_from_then_on():
    refusals = (
        Raw(422, "Unsupported fields: {'response_format'}"),
        Raw(400, "Use 'max_completion_tokens' instead"),
    )
    with ScriptedServer(*refusals, *[{"item": "a", "count": 1}] * 2) as server:
        model = Model(server.config())
        assert order(model) == order(model)
    assert server.requests[-1].keys() == {"model", "messages", "temperature", "seed", "max_completion_tokens"}


def test_a_cut_off_reply_is_used_if_its_code_is_whole_and_is_no_failure_if_the_budget_cut_it():
    with ScriptedServer(completion(fenced("x = 1"), "length"), *[completion("x =", "length")] * 3) as server:
        model = Model(server.config(token_budget=440))
        assert model.ask_for_code("test", "", "") == "x = 1\n"
        with pytest.raises(BudgetSpent):
            model.ask_for_code("test", "", "")


def test_the_budget_stops_the_asking_even_if_the_server_counts_nothing():
    with ScriptedServer("yes", completion("no" * 200, usage=None)) as server:
        model = Model(server.config(token_budget=150))
        assert [model.ask("test", "", "?", len) for _ in range(2)] == [3, 400]
        with pytest.raises(BudgetSpent, match="150 tokens"):
            model.ask("test", "", "?", len)
    assert [request["max_tokens"] for request in server.requests] == [150, 40]


def test_a_log_holds_no_key_and_replays_with_no_server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    log = tmp_path / "exchanges.jsonl"
    with ScriptedServer(f"Your key is {KEY}", "lost", "kept") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("MATTOCK_MODEL", "from the environment")
        model = Model(log=log)
        model.ask("test", "", "first", str), model.ask("test", "", "second", str)
        log.write_bytes(log.read_bytes() + b'{"type": "exch')  # as a kill would leave it
        (model := Model(log=log))._resume(1)
        model.ask("test", "", "second", str)
    assert KEY not in log.read_text() and model.tokens == 330
    assert json.loads(log.read_text().splitlines()[0])["model"] == "from the environment"
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n"))
    replay = Model(ModelConfig(replay=tmp_path))
    assert replay.ask("test", "", "first", str) == "Your key is [key]" and replay._was_resumed_here
    with pytest.raises(ModelError, match="exchange 2 differs"):
        replay.ask("test", "", "another", str)
    assert replay.ask("test", "", "second", str) == "kept"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "set OPENAI_API_KEY and pass --model"),
        ({"model": "a"}, "--base-url"),
        ({"model": "a", "base_url": "localhost:1"}, "must look like"),
    ],
)
def test_with_no_model_it_says_how_to_configure_one(config, message):
    with pytest.raises(mattock.InputError, match=message):
        Model(ModelConfig(**config))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("def f():\n\t\\'\"\0[{#é1", max_size=30) | st.sampled_from(["(" * 5000, "-" * 40_000 + "1"]))
def test_any_text_parses_or_is_refused(text):
    try:
        assert parse_code(text).body
    except mattock.InputError as error:
        assert str(error).startswith("it ")


def test_a_name_in_place_of_a_config_is_refused():
    with pytest.raises(mattock.InputError, match="expected a ModelConfig"):
        Model("some-model")
