"""Whisper's word error rate on what `shoal say` makes of bench/speech_sentences.txt.

    python bench/speech_accuracy.py
    python bench/speech_accuracy.py -- --model kokoro --voice af_heart
    python bench/speech_accuracy.py --piper en_US-ljspeech-medium.onnx

Options after `--` go to `shoal say`. `--piper` scores Piper's own pipeline instead. It needs scipy,
torch and transformers, and for `--piper`, piper-tts.
"""

import argparse
import subprocess
import tempfile
import wave
from collections.abc import Callable
from pathlib import Path

import torch
from scipy.io import wavfile
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

HERE = Path(__file__).resolve().parent
WHISPER_RATE = 16_000

Speak = Callable[[str, Path], None]


def shoal_speaker(binary: Path, options: list[str]) -> Speak:
    def speak(text: str, file: Path) -> None:
        subprocess.run([binary, "say", "-o", file, *options], input=text.encode(), check=True)

    return speak


def piper_speaker(network: Path) -> Speak:
    from piper import PiperVoice

    voice = PiperVoice.load(network)

    def speak(text: str, file: Path) -> None:
        with wave.open(str(file), "wb") as output:
            voice.synthesize_wav(text, output)

    return speak


class Listener:
    def __init__(self, name: str) -> None:
        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = WhisperForConditionalGeneration.from_pretrained(name)

    def transcribe(self, file: Path) -> str:
        rate, samples = wavfile.read(file)
        sound = resample_poly(samples / 32768, WHISPER_RATE, rate)
        features = self.processor(sound, sampling_rate=WHISPER_RATE, return_tensors="pt")
        tokens = self.model.generate(features.input_features, language="en", task="transcribe")
        return self.processor.batch_decode(tokens, skip_special_tokens=True)[0].strip()

    def words(self, text: str) -> list[str]:
        """In Whisper's own normal form, where "$5" and "five dollars" are the same. That form
        leaves out what is in brackets and knows only straight apostrophes."""
        plain = text.replace("’", "'").replace("(", " ").replace(")", " ")
        return self.processor.tokenizer.normalize(plain).split()


def word_errors(written: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for i, word in enumerate(written, 1):
        above, row = row, [i]
        for j, other in enumerate(heard, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return row[-1]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--shoal", type=Path, default=HERE.parent / "build/bin/shoal")
    parser.add_argument("--whisper", default="openai/whisper-base")
    parser.add_argument("--piper", type=Path, metavar="VOICE.onnx")
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()

    torch.set_grad_enabled(False)
    listener = Listener(arguments.whisper)
    speak = (
        piper_speaker(arguments.piper)
        if arguments.piper
        else shoal_speaker(arguments.shoal, arguments.options)
    )
    errors = words = 0
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "sentence.wav")
        for sentence in (HERE / "speech_sentences.txt").read_text("utf-8").splitlines():
            speak(sentence, file)
            heard = listener.transcribe(file)
            written = listener.words(sentence)
            wrong = word_errors(written, listener.words(heard))
            if wrong:
                print(f"{wrong} wrong: {sentence}\n  heard: {heard}", flush=True)
            errors += wrong
            words += len(written)
    print(f"word error rate: {errors / words:.1%} ({errors} of {words} words)")


if __name__ == "__main__":
    main()
