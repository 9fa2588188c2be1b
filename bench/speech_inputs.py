"""A passage as each family of speech models takes it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array

# As espeak-ng reads four sentences of plain prose.
PASSAGE = (
    "ðə hˈɑːɹbɚ wʌz kwˈaɪət wɛn ðə fˈɜːst bˈoʊts kˈeɪm ˈɪn, lˈoʊ ɪnðə wˈɔːɾɚ wɪððə nˈaɪts kˈætʃ. "
    "ɐ wˈʊmən ɔnðə kˈiː kˈaʊntᵻd ðə kɹˈeɪts ɐlˈaʊd, ænd hɜː sˈʌn ɹˈoʊt ˈiːtʃ nˈʌmbɚɹ ɪn ɐ smˈɔːl "
    "blˈuː bˈʊk. baɪ sˈɛvən ðə mˈɑːɹkɪt hæd ˈoʊpənd; baɪ nˈaɪn, ˈɔːlmoʊst ˈɛvɹɪθˌɪŋ wʌz sˈoʊld. "
    "nˈoʊbɑːdi mˈɛnʃənd ðə stˈoːɹm ðæt wʌz sˈɛd təbi kˈʌmɪŋ fɹʌmðə wˈɛst."
)


def first_words(count: int) -> str:
    return " ".join(PASSAGE.split()[:count])


@dataclass(frozen=True)
class Piper:
    """`model` has its configuration beside it."""

    model: Path
    durations = "/Ceil_output_0"
    before_vocoder = "/Mul_7_output_0"

    @property
    def sample_rate(self) -> int:
        return int(self._configuration()["audio"]["sample_rate"])

    def _configuration(self) -> dict[str, Any]:
        return json.loads(self.model.with_suffix(".onnx.json").read_text())

    def inputs(self, phonemes: str) -> dict[str, Array]:
        ids = self._configuration()["phoneme_id_map"]
        marks = "^_" + "_".join(phonemes) + "_$"
        tokens = np.concatenate([ids[mark] for mark in marks])
        # The noise is drawn, but scaled to nothing, so that both sides make the same audio.
        scales = np.array([0, 1, 0], np.float32)
        return {"input": tokens[None], "input_lengths": np.array([tokens.size]), "scales": scales}


@dataclass(frozen=True)
class Kokoro:
    """`model` lies as in its repository, with `tokenizer.json` and `voices/af_heart.bin`."""

    model: Path
    durations = "/encoder/Clip_output_0"
    before_vocoder = "/decoder/decoder/decode.3/Div_4_output_0"
    sample_rate = 24_000

    def inputs(self, phonemes: str) -> dict[str, Array]:
        folder = self.model.parent.parent
        ids = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
        styles = np.fromfile(folder / "voices" / "af_heart.bin", np.float32).reshape(-1, 1, 256)
        return {
            "input_ids": np.array([[0, *(ids[mark] for mark in phonemes), 0]]),
            "style": styles[len(phonemes)],
            "speed": np.ones(1, np.float32),
        }


def family_of(model: Path) -> Piper | Kokoro:
    return Piper(model) if model.with_suffix(".onnx.json").exists() else Kokoro(model)
