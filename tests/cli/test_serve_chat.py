"""/v1/chat/completions, through OpenAI's own client."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from chat_models import ChatModel, assistant, system, user
from servers import Answer, Server, wait_until

CHAT = "/v1/chat/completions"
HELLO = [system("Be brief."), user("Héllo")]
ENDLESS = {"messages": HELLO, "ignore_eos": True}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return ChatModel(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    """Filling its context would take hours."""
    return ChatModel(tmp_path_factory.mktemp("roomy"), context=500_000)


@pytest.fixture(scope="module")
def server(shoal, model):
    with Server(shoal, "--chat-model", model.folder) as running:
        yield running


def complete(server, messages=HELLO, **options):
    options = {"model": "tiny", "temperature": 0, "max_tokens": 12} | options
    return server.client().chat.completions.create(messages=messages, **options)


def text_of(completion):
    return completion.choices[0].message.content


def wait_for_chats(server, count):
    wait_until(lambda: server.ask("/health").json()["requests"]["chat"] == count)


def test_a_completion(server, model):
    completion = complete(server)
    type(completion).model_validate(completion.to_dict())
    assert text_of(completion) == model.reply(HELLO, 12)
    assert (completion.model, completion.choices[0].finish_reason) == ("tiny", "length")
    usage, prompt = completion.usage, len(model.prompt(HELLO))
    assert (usage.prompt_tokens, usage.completion_tokens) == (prompt, 12)
    assert usage.total_tokens == prompt + 12
    assert prompt / 2 < complete(server).usage.prompt_tokens_details.cached_tokens < prompt

    parts = [{"type": "text", "text": text} for text in ("two", "parts")]
    same = [{"role": "developer", "content": "Be brief."}, user(parts)]
    reply = complete(server, same, model="gpt-4o-mini", max_completion_tokens=5)
    assert text_of(reply) == model.reply([system("Be brief."), user("two\nparts")], 5)


def test_a_stream(server, model):
    *chunks, last = complete(server, stream=True, stream_options={"include_usage": True})
    for chunk in (*chunks, last):
        type(chunk).model_validate(chunk.to_dict())
    assert len({chunk.id for chunk in (*chunks, last)}) == 1 < len(chunks) - 2
    choices = [chunk.choices[0] for chunk in chunks]
    assert choices[0].delta.role == "assistant"
    assert "".join(choice.delta.content or "" for choice in choices) == model.reply(HELLO, 12)
    assert [choice.finish_reason for choice in choices] == [None] * (len(choices) - 1) + ["length"]
    assert (last.choices, last.usage.completion_tokens) == ([], 12)

    plain = server.ask(CHAT, {"messages": HELLO, "stream": True, "max_tokens": 2})
    assert plain.headers["Content-Type"] == "text/event-stream"
    assert plain.body.endswith(b"}\n\ndata: [DONE]\n\n") and b"usage" not in plain.body


def test_stop_strings(server, model):
    text = model.reply(HELLO, 12)
    stop = text[5:9]
    expected = text[: text.index(stop)]
    choice = complete(server, stop=stop).choices[0]
    assert (choice.message.content, choice.finish_reason) == (expected, "stop")
    chunks = complete(server, stop=["never", stop], stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == expected


def test_seeds_and_several_choices(server):
    def texts(**options):
        return [
            choice.message.content for choice in complete(server, temperature=1, **options).choices
        ]

    assert texts(seed=-7, n=2) == texts(seed=-7) + texts(seed=-6)
    assert len({*texts(seed=1, n=2), *texts(), *texts()}) == 4


def test_each_of_several_at_once_gets_its_own_text(server, model):
    chats = [[user("The otter " * count)] for count in range(1, 13)]
    with ThreadPoolExecutor(len(chats)) as pool:
        texts = list(pool.map(lambda chat: text_of(complete(server, chat, max_tokens=20)), chats))
    assert texts == [model.reply(chat, 20) for chat in chats]


def test_a_chat_past_the_context(server, model):
    chat = [HELLO[0], *[user("The newt?"), assistant("The heron.")] * 20, user("And?")]
    completion = complete(server, chat)
    dropped = completion.dropped_messages
    assert text_of(completion) == model.reply([chat[0], *chat[1 + dropped :]], 12)
    assert len(model.prompt([chat[0], *chat[dropped - 1 :]])) > 256 - 12
    assert next(complete(server, chat, stream=True)).dropped_messages == dropped

    unlimited = complete(server, max_tokens=None, extra_body={"ignore_eos": True})
    assert (unlimited.usage.total_tokens, unlimited.choices[0].finish_reason) == (256, "length")
    with pytest.raises(openai.BadRequestError) as refusal:
        complete(server, [user("x y " * 300)], stream=True)
    assert refusal.value.code == "context_length_exceeded"


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"messages": None}, "messages"),
        ({"messages": []}, "messages"),
        ({"messages": ["Hi"]}, "messages[0].role"),
        ({"messages": [user("a"), {"role": "tool", "content": "b"}]}, "messages[1].role"),
        ({"messages": [user(None)]}, "messages[0].content"),
        ({"messages": [user([{"type": "image_url", "image_url": {}}])]}, "messages[0].content"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_completion_tokens": 1.5}, "max_completion_tokens"),
        ({"temperature": "hot"}, "temperature"),
        ({"top_p": 2}, "top_p"),
        ({"stop": [1]}, "stop"),
        ({"stop": ["a"] * 17}, "stop"),
        ({"seed": 0.5}, "seed"),
        ({"n": 17}, "n"),
        ({"stream": "yes"}, "stream"),
        ({"logprobs": True}, "logprobs"),
        ({"tools": [{"type": "function"}]}, "tools"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
    ],
)
def test_a_bad_field_is_named(server, fields, param):
    answer = server.ask(CHAT, {"messages": HELLO} | fields)
    assert (answer.status, answer.json()["error"]["param"]) == (400, param)


def test_routes_and_models(server):
    assert [(entry.id, entry.task) for entry in server.client().models.list()] == [("tiny", "chat")]
    assert server.ask(CHAT, {"messages": HELLO, "model": "other"}).error == (404, "model_not_found")
    assert server.ask(CHAT).error == (405, "method_not_allowed")
    assert server.ask(CHAT, b"[" * 100_000).error == (400, "invalid_json")
    assert server.ask(CHAT, b" " * (5 << 20)).error == (413, "request_too_large")


def test_chats_run_side_by_side_and_end_with_their_clients(shoal, roomy):
    with Server(shoal, "--chat-model", roomy.folder, "--parallel", 2, "--queue", 1) as server:
        whole = server.begin(CHAT, json.dumps(ENDLESS).encode())
        wait_for_chats(server, 1)
        assert server.ask(CHAT, ENDLESS | {"max_tokens": 3}).status == 200
        streamed = server.begin(CHAT, json.dumps(ENDLESS | {"stream": True}).encode())
        assert streamed.recv(15) == b"HTTP/1.1 200 OK"
        waiting = server.begin(CHAT, json.dumps(ENDLESS | {"max_tokens": 3}).encode())
        wait_for_chats(server, 3)
        assert server.ask(CHAT, ENDLESS).error == (429, "queue_full")

        whole.close()
        assert Answer.read(waiting).json()["usage"]["completion_tokens"] == 3
        streamed.close()
        wait_for_chats(server, 0)
        server.signal(signal.SIGTERM)
        server.report()


def test_what_cannot_be_served(shoal, tmp_path):
    def refusal(*options, status):
        return shoal("serve", "--port", 0, "--device", "cpu", *options, status=status).stderr

    ChatModel(tmp_path, template=None)
    assert "no chat template" in refusal("--chat-model", tmp_path, status=1)
    ChatModel(tmp_path, template="{% if %}")
    assert "line 1" in refusal("--chat-model", tmp_path, status=1)
    assert "--chat-model" in refusal("--precision", "q4", status=2)


def test_smollm2_replies_as_in_transformers(shoal, smollm2):
    """The text and the counts are those of transformers' `apply_chat_template` and `generate`."""
    chat = [user("What is the capital of France?"), assistant("The capital of France is Paris.")]
    with Server(shoal, "--chat-model", smollm2) as server:
        completion = complete(server, [*chat, user("And of Italy?")], model=smollm2.name)
    assert text_of(completion) == "The capital of Italy is Rome."
    assert completion.choices[0].finish_reason == "stop"
    assert (completion.usage.prompt_tokens, completion.usage.completion_tokens) == (59, 8)
