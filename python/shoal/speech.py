"""Speech from text, with Piper, Kokoro or Kitten TTS. It needs the program espeak-ng."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from shoal import _core
from shoal._portable import Portable

__all__ = ["Audio", "Model", "Options", "Voice", "Word"]

_FORMATS: dict[str, Any] = {
    ".wav": "wav", ".flac": "flac", ".opus": "opus", ".ogg": "opus", ".mp3": "mp3", ".pcm": "pcm",
}  # fmt: skip
# Text goes in by pieces about as long as a short sentence, so that sound comes out as often.
_PIECE = 32


@dataclass(frozen=True)
class Voice:
    name: str
    alias: str
    language: str


@dataclass(frozen=True)
class Word:
    """A written word with its punctuation, or several that are read as one."""

    text: str
    start: float
    """In seconds from the start of the whole speech."""
    end: float
    span: tuple[int, int]
    """Its place in the text, as the ends of a slice."""


@dataclass(frozen=True, eq=False)
class Audio:
    samples: NDArray[np.float32]
    """Mono, where full scale is 1."""
    sample_rate: int
    words: tuple[Word, ...] = ()
    """Empty unless `time_words` is set."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the format that the name ends in. The file appears whole or not at all."""
        ending = Path(path).suffix.lower()
        if ending not in _FORMATS:
            raise ValueError(f"{os.fspath(path)} does not end in one of {', '.join(_FORMATS)}")
        _core.save_audio(path, self.samples, self.sample_rate, _FORMATS[ending])


class Options(TypedDict, total=False):
    """The keyword arguments of `say` and `stream`."""

    voice: str
    """A name, or a mix such as "af_bella:2,af_sky"."""
    language: str
    """One of espeak-ng's, in place of the voice's own."""
    speed: float
    seed: int
    lexicon: Mapping[str, str]
    """How to say a word: a respelling, or IPA between slashes."""
    read_emoji: bool
    time_words: bool


_DEFAULTS: dict[str, Any] = Options(  # type: ignore[assignment]
    voice="", language="", speed=1, seed=0, lexicon={}, read_emoji=False, time_words=False
)


class Model:
    """A model by short name, repository or path, as for `shoal say`. Threads may share it.

    Kokoro's voices are taken from `voice_folder`, if it is given.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "en_US-ljspeech-medium",
        *,
        voice_folder: str | os.PathLike[str] | None = None,
        precision: Literal["auto", "f32", "f16"] = "auto",
    ) -> None:
        voices = os.path.abspath(voice_folder) if voice_folder else ""
        self._model = Portable(_find, _load, model, voices, precision)

    @property
    def sample_rate(self) -> int:
        return self._model.get().sample_rate

    @property
    def voices(self) -> list[Voice]:
        """The default comes first."""
        return [Voice(*voice) for voice in self._model.get().voices]

    def say(self, text: str, **options: Unpack[Options]) -> Audio:
        """All of the speech at once."""
        speaking = self._start(options)
        return self._audio(speaking.write(text) + speaking.finish())

    def stream(self, text: str | Iterable[str], **options: Unpack[Options]) -> Iterator[Audio]:
        """A sentence at a time, as soon as each is complete. The text may be cut anywhere."""
        return self._sentences(self._start(options), [text] if isinstance(text, str) else text)

    def _start(self, options: Options) -> _core.Speaking:
        if unknown := options.keys() - _DEFAULTS.keys():
            raise TypeError(f"{min(unknown)} is not one of the options {', '.join(_DEFAULTS)}")
        return _core.Speaking(self._model.get(), _core.SpeechOptions(**{**_DEFAULTS, **options}))

    def _sentences(self, speaking: _core.Speaking, texts: Iterable[str]) -> Iterator[Audio]:
        for text in texts:
            for start in range(0, len(text), _PIECE):
                for chunk in speaking.write(text[start : start + _PIECE]):
                    yield self._audio([chunk])
        for chunk in speaking.finish():
            yield self._audio([chunk])

    def _audio(self, chunks: list[_core.SpeechChunk]) -> Audio:
        samples = np.frombuffer(bytearray().join(chunk.samples for chunk in chunks), np.float32)
        timed = (word for chunk in chunks for word in chunk.words)
        words = tuple(Word(text, start, end, (a, b)) for text, start, end, a, b in timed)
        return Audio(samples, self.sample_rate, words)


def _find(model: str | os.PathLike[str]) -> os.PathLike[str]:
    return _core.speech_model_file(model)


def _load(file: os.PathLike[str], voice_folder: str, precision: Any) -> _core.SpeechModel:
    return _core.SpeechModel.load(file, voice_folder, precision)
