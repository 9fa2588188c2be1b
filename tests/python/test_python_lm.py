"""`shoal.lm`, and through it, chat templates against Jinja."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gpt_reference as reference
import llama_reference as llama
import numpy as np
import pytest
from chat_models import ChatModel, assistant, system, user
from tokenizer_kinds import KINDS, MARKUP, MIXED

import shoal
from shoal import lm

TINY = {"layers": 1, "heads": 2, "width": 16, "block": 16, "batch": 4}
CHAT = [
    system(' Be <b>"brief"</b> & \\u003c. '),
    user("Héllo\n"),
    assistant("<idea>\nHm.\n</idea>\n\nHi."),
    user("And 12?"),
]
TEMPLATES = {
    "whitespace": """
{{- bos_token }}
  {% for m in messages if m.role != 'system' %}
    {# a comment #}
    <|turn|>{{ m['role'] | upper }} {{ loop.index0 }}
    {{- m.content | trim + '\\n' -}}
  {% endfor %}
""",
    "python": """
{%- set state = namespace(last=0) %}
{%- for m in messages[::-1] %}
    {%- if m.role == 'user' %}{% set state.last = loop.revindex0 %}{% break %}{% endif %}
{%- endfor %}
{%- for m in messages[1:] %}
    {%- set text = m.content.split('</idea>')[-1].lstrip('\\n').rstrip() %}
    {{- '*' if loop.index == state.last and not text.startswith(('x', 'y')) }}
    {{- m.get('name', m.role).title() ~ ': ' ~ text ~ (loop.nextitem or {}).role ~ eos_token }}
{%- endfor %}""",
    "helpers": """
{%- macro show(m) %}{{ m.content | tojson }}{% endmacro %}
{{- strftime_now('%Y') }} {{ tools is iterable }} {{ tools }} {{ missing is defined }}
{{ messages | selectattr('role', 'equalto', 'user') | map(attribute='content') | list | tojson }}
{{- show(messages[0]) }}{{ messages[1] | tojson(indent=2) }}{{ messages[-1] | tojson }}""",
}


@pytest.fixture(autouse=True)
def on_the_cpu():
    with shoal.device("cpu"):
        yield


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return ChatModel(tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_gives_what_jinja_does(tmp_path, name):
    tiny = ChatModel(tmp_path, template=TEMPLATES[name], context=1024)
    ids = lm.Model(tmp_path).chat(CHAT, tokens=0).prompt_ids
    assert tiny.decode(ids) == tiny.decode(tiny.prompt(CHAT))
    assert ids == tiny.prompt(CHAT)


@pytest.mark.parametrize("kind", KINDS)
def test_encoding_and_decoding(tmp_path, kind):
    tiny, model = ChatModel(tmp_path, kind), lm.Model(tmp_path)
    for text in (MIXED, MARKUP.replace("<idea>", ""), "", " a"):
        ids = tiny.tokenizer.encode(text).ids
        assert model.encode(text) == ids
        assert model.decode(ids) == tiny.decode(ids)


def test_generating(tiny):
    model = lm.Model(tiny.folder)
    assert (model.is_chat, model.context) == (True, 256)
    greedy = {"tokens": 9, "temperature": 0}
    reply = model.chat(CHAT, **greedy)
    assert (reply.text, reply.stopped_by) == (tiny.reply(CHAT, 9), "tokens")
    assert model.generate("Hi", **greedy).text == tiny.reply([user("Hi")], 9)
    ids = model.encode("The otter")
    assert model.generate("The otter", raw=True, **greedy).ids == tiny.greedy(ids, 9)
    assert model.generate(np.array(ids), **greedy).ids == tiny.greedy(ids, 9)
    expected = reference.logits(tiny.sizes, tiny.weights, [ids])[0]
    np.testing.assert_allclose(model.logits(ids), expected, atol=1e-5)

    stop = reply.text[5:8]
    stopped = model.chat(CHAT, stop=stop, **greedy)
    assert (stopped.text, stopped.stopped_by) == (reply.text.split(stop)[0], "stop")


def test_threads_share_a_model(tiny):
    model = lm.Model(tiny.folder)

    def reply(chat):
        with shoal.device("cpu"):
            return "".join(model.stream(chat, tokens=10, temperature=0))

    chats = [[user("newt " * count)] for count in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(reply, chats)) == [tiny.reply(chat, 10) for chat in chats]


def test_a_stream_that_is_left_stops(tmp_path):
    ChatModel(tmp_path, context=500_000)
    threads = threading.active_count()
    pieces = lm.Model(tmp_path).stream([user("Hi")], ignore_end=True)
    assert next(pieces)
    pieces.close()
    assert threading.active_count() == threads
    script = (
        "import sys, shoal; shoal.set_default_device('cpu'); model = shoal.lm.Model(sys.argv[1])\n"
        "kept = model.stream('Hi', tokens=10**9, ignore_end=True); next(kept)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, timeout=300)


def test_dropped_messages_are_told(tiny):
    chat = [CHAT[0], *[user("The newt?"), assistant("The heron.")] * 20, user("And?")]
    with pytest.warns(UserWarning, match="dropped the oldest"):
        reply = lm.Model(tiny.folder).chat(chat, tokens=1)
    assert reply.prompt_ids == tiny.prompt([chat[0], *chat[1 + reply.dropped_messages :]])


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda model: model.generate("a", heat=1), TypeError, "heat"),
        (lambda model: model.generate("a", tokens="many"), TypeError, "tokens"),
        (lambda model: model.generate("a", top_p=2), ValueError, "top-p"),
        (lambda model: list(model.stream([99999])), ValueError, "99999"),
        (lambda model: model.chat("a"), TypeError, "list of messages"),
        (lambda model: model.chat([{"role": "user"}]), TypeError, "content"),
        (lambda model: model.chat([{"role": "judge", "content": ""}]), ValueError, "judge"),
        (lambda model: model.chat([]), ValueError, "at least one"),
    ],
)
def test_mistakes(tiny, call, error, cause):
    with pytest.raises(error, match=cause):
        call(lm.Model(tiny.folder))


@pytest.fixture
def story(tmp_path):
    (tmp_path / "story.txt").write_text(reference.story())
    return tmp_path / "story.txt"


def test_a_run_that_is_stopped_in_any_way_resumes_as_the_commands(story, tmp_path, request):
    def at(step, action):
        return lambda progress: action() if progress.step == step else None

    run = tmp_path / "run"
    assert lm.train(story, run, steps=9, on_progress=at(2, lambda: False), **TINY).step == 2
    with pytest.raises(ZeroDivisionError):
        lm.train([story], run, resume=True, on_progress=at(4, lambda: 1 / 0))
    with pytest.raises(KeyboardInterrupt):
        lm.train(story, run, resume=True, on_progress=at(6, lambda: signal.raise_signal(2)))
    seen = []
    last = lm.train(story, run, resume=True, on_progress=lambda now: seen.append(now.step))
    assert seen == [6, 7, 8, 9]

    options = ("train", story, "-o", tmp_path / "whole", "--steps", 9, *reference.TINY)
    whole = reference.report(request.getfixturevalue("shoal"), *options)
    assert last.best_val_loss == pytest.approx(whole["val_loss"], rel=1e-5)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_fine_tuning_on_chats(tiny, tmp_path, family):
    chats = [[user(f"Who is {number}?"), assistant("The otter.")] for number in range(40)]
    file = tmp_path / "chats.jsonl"
    file.write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in chats))
    sizes = llama.config(vocab_size=tiny.sizes["vocabulary"])
    base = llama.write_folder(tmp_path / "base", sizes, llama.random_weights(sizes))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(tiny.folder / name, base)
    if family == "gpt2":
        base = tiny.folder
    lm.train(file, tmp_path / "run", base=base, steps=120, learning_rate=0.01, block=48)
    lm.Model(tmp_path / "run").save(tmp_path / "merged")
    reply = lm.Model(tmp_path / "merged").chat(chats[0][:1], temperature=0)
    assert reply.prompt_ids == tiny.prompt(chats[0][:1])
    assert (reply.text, reply.stopped_by) == ("The otter.", "end-of-text")

    with pytest.raises(ValueError, match="width cannot change"):
        lm.train(file, tmp_path / "other", base=base, width=8)
    with pytest.raises(ValueError, match="base"):
        lm.train(file, tmp_path / "other", lora=4)
