"""Language models: generating, chatting and training."""

import contextlib
import os
import queue
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypedDict, Unpack

from shoal import _core
from shoal._devices import device

__all__ = ["Generation", "Model", "Options", "Progress", "Settings", "train"]

_Path = str | os.PathLike[str]
_Messages = Sequence[Mapping[str, str]]


class Options(TypedDict, total=False):
    """The keyword arguments of `generate`, `chat` and `stream`, as for `shoal generate`."""

    tokens: int
    """The most to add: 200, or for a list of messages, all that fit the context."""
    temperature: float
    top_k: int
    top_p: float
    min_p: float
    repetition_penalty: float
    presence_penalty: float
    frequency_penalty: float
    stop: str | Sequence[str]
    seed: int
    ignore_end: bool


@dataclass(frozen=True)
class Generation:
    text: str
    """Without the prompt."""
    ids: list[int]
    prompt_ids: list[int]
    stopped_by: Literal["end-of-text", "stop", "tokens"]
    dropped_messages: int
    """How many of a chat's oldest messages were left out to fit the context."""
    tokens_per_second: float | None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Request:
    prompt: Sequence[int]
    options: _core.GenerateOptions
    dropped: int = 0


def _assign(target: object, values: Mapping[str, object], names: Iterable[str]) -> None:
    for name, value in values.items():
        if name not in names:
            raise TypeError(f"{name} is not one of the options {', '.join(names)}")
        try:
            setattr(target, name, value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}") from None


def _pair(message: object) -> tuple[str, str]:
    match message:
        case {"role": str(role), "content": str(content)}:
            return role, content
    raise TypeError(f'a message needs a "role" and a "content" that are strings, not {message!r}')


class Model:
    """A model by short name, repository or path, as for `shoal generate`.

    Threads may share it, and their calls are then decoded in one batch.
    """

    def __init__(
        self, model: _Path, *, precision: Literal["auto", "f32", "f16", "q8", "q4"] = "auto"
    ) -> None:
        self._model = _core.LanguageModel.load(_core.language_model_path(model), precision)

    @property
    def context(self) -> int:
        """The most tokens that it sees at once."""
        return self._model.context

    @property
    def is_chat(self) -> bool:
        """Whether it has a chat template."""
        return self._model.is_chat

    def encode(self, text: str) -> list[int]:
        """With the model's BOS token first, if it uses one. Special tokens count as such."""
        return list(self._model.encode(text))

    def decode(self, ids: Sequence[int]) -> str:
        return self._model.decode(ids)

    def logits(self, ids: Sequence[int]) -> _core.Array:
        """The scores of the token after each of `ids`: [token, vocabulary]."""
        return self._model.logits(ids)

    def save(self, folder: _Path) -> None:
        """As `shoal merge` does: into a new or empty folder, with any LoRA adapters merged in."""
        self._model.save(folder)

    def generate(
        self, prompt: str | Sequence[int] = "", *, raw: bool = False, **options: Unpack[Options]
    ) -> Generation:
        """Continues a text or tokens. A chat model replies to a text instead, unless `raw`."""
        return self._run(self._request(prompt, raw, options), lambda _: True)

    def chat(self, messages: _Messages, **options: Unpack[Options]) -> Generation:
        """The assistant's reply to [{"role": "user", "content": "Hello"}, ...]."""
        if isinstance(messages, str):
            raise TypeError("chat takes a list of messages; generate takes a text")
        return self._run(self._chat_request(messages, options), lambda _: True)

    def stream(
        self,
        prompt: str | Sequence[int] | _Messages = "",
        *,
        raw: bool = False,
        **options: Unpack[Options],
    ) -> Generator[str, None, None]:
        """The text of `generate`, or of `chat` for messages, as it comes. Closing it stops it."""
        return self._pieces(self._request(prompt, raw, options), _core.current_device().id)

    def _request(self, prompt: Any, raw: bool, options: Options) -> _Request:
        if not isinstance(prompt, str) and len(prompt) > 0 and isinstance(prompt[0], Mapping):
            return self._chat_request(prompt, options)
        native = self._options(options)
        if not isinstance(prompt, str):
            ids: Sequence[int] = [int(token) for token in prompt]
        elif self.is_chat and not raw:
            ids = self._model.turn([("user", prompt)], None)[0]
        else:
            ids = self.encode(prompt)
        if len(ids) > self.context:
            lost = f"the prompt has {len(ids)} tokens, and the model sees the last {self.context}"
            warnings.warn(lost, stacklevel=3)
        return _Request(ids, native)

    def _chat_request(self, messages: _Messages, options: Options) -> _Request:
        native = self._options(options)
        pairs = [_pair(message) for message in messages]
        ids, dropped, native.tokens = self._model.turn(pairs, options.get("tokens"))
        if dropped:
            lost = f"dropped the oldest {dropped} messages, to fit the context of {self.context}"
            warnings.warn(f"{lost} tokens", stacklevel=3)
        return _Request(ids, native, dropped)

    @staticmethod
    def _options(options: Options) -> _core.GenerateOptions:
        native = _core.GenerateOptions()
        stop = options.get("stop", [])
        stops = [stop] if isinstance(stop, str) else stop
        _assign(native, {**options, "stop": stops}, Options.__annotations__)
        if native.tokens < 0:
            raise ValueError("tokens must be 0 or more")
        return native

    def _run(self, request: _Request, on_text: Callable[[str], bool]) -> Generation:
        """Calling `on_text` also lets Python raise KeyboardInterrupt."""
        result = self._model.generate(request.prompt, request.options, on_text)
        return Generation(
            result.text,
            list(result.tokens),
            list(request.prompt),
            "stop" if result.reached_stop else "end-of-text" if result.reached_end else "tokens",
            request.dropped,
            result.tokens_per_second,
        )

    def _pieces(self, request: _Request, device_id: str) -> Generator[str, None, None]:
        pieces: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        closed = threading.Event()

        def deliver(text: str) -> bool:
            pieces.put(text)
            # A stream that was left unfinished must not hold up the program's end.
            return not closed.is_set() and threading.main_thread().is_alive()

        def work() -> None:
            try:
                with device(device_id):
                    self._run(request, deliver)
            except Exception as failure:
                pieces.put(failure)
            pieces.put(None)

        worker = threading.Thread(target=work)
        worker.start()
        try:
            while (piece := pieces.get()) is not None:
                if isinstance(piece, Exception):
                    raise piece
                yield piece
        finally:
            closed.set()
            worker.join()


class Settings(TypedDict, total=False):
    """The keyword arguments of `train` that change its preset, as for `shoal train`."""

    lora: int
    steps: int
    batch: int
    accumulate: int
    block: int
    learning_rate: float
    weight_decay: float
    dropout: float
    validation: float
    eval_every: int
    save_every: int
    seed: int
    form: Literal["gpt2", "modern"]
    tokenizer: Literal["char", "bpe"]
    vocabulary: int
    layers: int
    heads: int
    width: int


_SHAPING = {"form", "tokenizer", "vocabulary", "layers", "heads", "width"}


@dataclass(frozen=True)
class Progress:
    step: int
    """How many are done."""
    loss: float | None
    val_loss: float | None
    """Over the whole validation split, if it was measured at this step."""
    best_val_loss: float | None
    best_step: int
    parameters: int
    """Those being trained."""
    tokens_per_second: float


def _progress(native: _core.TrainingProgress) -> Progress:
    return Progress(*(getattr(native, field.name) for field in fields(Progress)))


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Notes Ctrl-C, and raises it on leaving. A second one is raised at once."""
    pressed = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt


def train(
    files: _Path | Iterable[_Path],
    folder: _Path,
    *,
    base: _Path | None = None,
    preset: Literal["small", "base", "fine-tune", "lora"] | None = None,
    resume: bool = False,
    precision: Literal["auto", "f32", "f16"] = "auto",
    on_progress: Callable[[Progress], bool | None] | None = None,
    **settings: Unpack[Settings],
) -> Progress:
    """Trains on text files or JSON Lines chats, and keeps the run in `folder` for `Model`.

    `base` is a model to fine-tune. `on_progress` is called before the first step and after each.
    If it returns False or raises, or on Ctrl-C, the run is saved and stops.
    """
    usual = "small" if base is None else "lora" if settings.get("lora") else "fine-tune"
    recipe = (_core.Recipe.of_run(folder) if resume else None) or _core.Recipe.named(
        preset or usual
    )
    recipe.preset = preset or recipe.preset
    _assign(recipe, settings, Settings.__annotations__)
    if (base is not None or recipe.base) and (shaping := _SHAPING & settings.keys()):
        raise ValueError(f"{min(shaping)} cannot change a model that is being fine-tuned")
    if "vocabulary" in settings and recipe.tokenizer != "bpe":
        raise ValueError('vocabulary needs tokenizer="bpe"')
    if base is not None:
        recipe.base = os.path.realpath(_core.language_model_path(base))
    elif not recipe.base and (recipe.lora or preset == "fine-tune"):
        raise ValueError("fine-tuning and lora need a model to start from: name it as base")

    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    failures: list[BaseException] = []
    with _deferred_interrupt() as pressed:

        def step(native: _core.TrainingProgress) -> bool:
            try:
                stops = on_progress is not None and on_progress(_progress(native)) is False
            except BaseException as failure:
                failures.append(failure)
                return False
            return not stops and not pressed.is_set()

        reached = _core.train(paths, folder, recipe, resume, step, precision)
    if failures:
        raise failures[0]
    return _progress(reached)
