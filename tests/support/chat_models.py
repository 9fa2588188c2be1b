"""Tiny chat models in Hugging Face's layout, and what Jinja, tokenizers and NumPy make of them."""

import json
from datetime import datetime

import gpt_reference as reference
from jinja2.sandbox import ImmutableSandboxedEnvironment
from safetensors.numpy import save_file
from tokenizer_kinds import tokenizer_json
from tokenizers import Tokenizer

NAMED = {"bos_token": "<s>", "eos_token": "</s>"}
TURNS = """\
{{ bos_token }}{% for message in messages %}
<|turn|>{{ message.role }}
{{ message.content }}<|over|>
{% endfor %}
{% if add_generation_prompt %}
<|turn|>assistant
{% endif %}
"""


def user(text):
    return {"role": "user", "content": text}


def system(text):
    return {"role": "system", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def render(template, messages):
    """With the settings that transformers documents for chat templates."""
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    jinja.filters["tojson"] = lambda value, **more: json.dumps(value, ensure_ascii=False, **more)
    jinja.globals["strftime_now"] = datetime.now().strftime
    context = {"messages": messages, "add_generation_prompt": True, "tools": None} | NAMED
    return jinja.from_string(template).render(context)


class ChatModel:
    """A GPT-2 with random weights, and with a tokeniser and a template of a later kind."""

    def __init__(self, folder, kind="qwen", template=TURNS, context=256):
        self.folder, self.template = folder, template
        self.tokenizer = Tokenizer.from_str(tokenizer_json(kind))
        vocabulary = self.tokenizer.get_vocab_size()
        self.sizes = reference.architecture(
            width=16, context=context, vocabulary=vocabulary, biases=True, gelu_tanh=True
        )
        self.weights = reference.random_weights(self.sizes, seed=1)
        self.weights["wte.weight"] *= 0.2  # or a token would mostly predict itself
        folder.mkdir(exist_ok=True)
        save_file(self.weights, folder / "model.safetensors")
        (folder / "tokenizer.json").write_text(tokenizer_json(kind))
        sizes = {"n_layer": 2, "n_head": 2, "n_embd": 16, "n_positions": context}
        self.write("config.json", {"model_type": "gpt2", "vocab_size": vocabulary} | sizes)
        self.write("tokenizer_config.json", NAMED | {"chat_template": template})

    def write(self, name, value):
        (self.folder / name).write_text(json.dumps(value))

    def prompt(self, messages):
        return self.tokenizer.encode(render(self.template, messages), add_special_tokens=False).ids

    def greedy(self, prompt, count):
        ids = list(prompt)
        for _ in range(count):
            ids.append(int(reference.logits(self.sizes, self.weights, [ids])[0, -1].argmax()))
        return ids[len(prompt) :]

    def decode(self, ids):
        return self.tokenizer.decode(ids, skip_special_tokens=False)

    def reply(self, messages, count):
        return self.decode(self.greedy(self.prompt(messages), count))
