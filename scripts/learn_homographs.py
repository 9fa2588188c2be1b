"""Learns src/speech/english/homographs.inc, from which speech picks a homograph's sense.

    python scripts/learn_homographs.py DATA              writes the table
    python scripts/learn_homographs.py DATA --folds      cross-validates on the train split
    python scripts/learn_homographs.py DATA --eval M     scores `shoal say` with the Piper voice M

DATA is a copy of google-research-datasets/WikipediaHomographData (Gorman, Mazovetskiy and Nikolaev,
2018; Apache-2.0), which people labelled. Only its train split is learnt from, with the
model-labelled homographs/sentences.txt. It needs SciPy.

The model is a logistic regression. Each feature of a word's context has a weight for that word, and
one for all words of its kind. src/speech/english/homographs.cpp finds the same features.
"""

import argparse
import csv
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.special import expit

HERE = Path(__file__).resolve().parent
TABLE = HERE.parent / "src/speech/english/homographs.inc"
TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|\d+(?:[.,:]\d+)*|[,;:.!?—]")
ENDINGS = ["'s", "ly", "ed", "ing", "tion", "ss", "al", "ic", "ous", "ive", "er", "s"]
NEARBY = 7
# Chosen by --folds.
SQUARES, SIZES, LEAST_WEIGHT = 0.1, 0.1, 0.1
OWN_IMPORTANCE = 3.0


def rows_of(name: str) -> list[list[str]]:
    lines = (HERE / "homographs" / name).read_text().splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


SENSES = {word: rest for word, *rest in rows_of("senses.txt")}
CLASSES = {word: name for name, *words in rows_of("classes.txt") for word in words}


class Example(NamedTuple):
    before: str
    word: str
    after: str
    is_second: bool


def wikipedia(data: Path, split: str) -> Iterator[tuple[Example, str]]:
    for file in sorted((data / "data" / split).glob("*.tsv")):
        for row in csv.DictReader(file.read_text().splitlines(), delimiter="\t"):
            text, start, end = row["sentence"].encode(), int(row["start"]), int(row["end"])
            second = row["homograph"] + SENSES[row["homograph"]][1].strip("=")
            parts = [part.decode() for part in (text[:start], text[start:end], text[end:])]
            if parts[1].lower() == row["homograph"]:
                yield Example(parts[0], parts[1], parts[2], row["wordid"] == second), row["wordid"]


def own_sentences() -> Iterator[Example]:
    for sentence in " | ".join(map(" ".join, rows_of("sentences.txt"))).split(" | "):
        for found in re.finditer(r"([A-Za-z]+)([12])", sentence):
            sides = (sentence[: found.start()], sentence[found.end() :])
            before, after = (re.sub("[12]", "", side) for side in sides)
            yield Example(before, found[1], after, found[2] == "2")


def class_of(token: str, is_first: bool) -> str:
    word = token.lower()
    if not word[0].isalpha():
        return "NUMBER" if word[0].isdigit() else "," if word in ",—" else "."
    if word in CLASSES:
        return CLASSES[word]
    if token != word and not is_first and not word.endswith("'s"):
        return "NAME"
    return next(
        (f"-{end}" for end in ENDINGS if word.endswith(end) and len(word) > len(end) + 2), "-"
    )


def features_of(example: Example) -> tuple[list[str], list[str]]:
    """Those of the grammar, and the words nearby."""
    before, after = (
        TOKEN.findall(side.replace("’", "'")) for side in (example.before, example.after)
    )
    tokens = [*before, example.word, *after]
    at = len(before)
    words = dict(enumerate(token.lower() for token in tokens))
    classes = {place: class_of(token, place == 0) for place, token in enumerate(tokens)}

    def kind(step: int) -> str:
        return classes.get(at + step, ".")

    def word(step: int) -> str:
        return kind(step) if kind(step) in (".", ",", "NUMBER") else words[at + step]

    head = -1
    while kind(head) in ("ADVERB", "NOT", "-ly"):
        head -= 1
    verb = head
    while kind(verb) not in (".", "TO", "MODAL", "DO", "HAVE", "BE", "WAS", "PAST", "-ed"):
        verb -= 1
    is_past = any(name in ("WAS", "PAST", "-ed") for place, name in classes.items() if place != at)
    case = "lower" if example.word.islower() else "first" if kind(-1) == "." else "capital"
    grammar = [
        f"case={case}",
        f"l={word(-1)}",
        f"r={word(1)}",
        f"ll={word(-2)}",
        f"L={kind(-1)}",
        f"R={kind(1)}",
        f"LL={kind(-2)}+{kind(-1)}",
        f"RR={kind(1)}+{kind(2)}",
        f"LR={kind(-1)}+{kind(1)}",
        f"head={kind(head)}",
        f"heads={kind(head - 1)}+{kind(head)}",
        f"verb={kind(verb)}+{kind(head)}",
        f"past={int(is_past)}+{kind(head)}",
    ]
    steps = [step for step in range(-NEARBY, NEARBY + 1) if step and kind(step)[0] == "-"]
    return grammar, sorted({f"near={word(step)}" for step in steps})


def keys_of(example: Example) -> list[str]:
    word = example.word.lower()
    grammar, nearby = features_of(example)
    groups = {"v": "VN", "a": "VA", "s": "VS", "p": "P", "c": "C", "-": ""}[SENSES[word][0]]
    keys = [f"{owner} {feature}" for owner in (word, *groups) for feature in ("any", *grammar)]
    return keys + [f"{word} {feature}" for feature in nearby]


def learn(examples: list[Example]) -> dict[str, float]:
    """With a penalty on both the weights' squares and their sizes, which makes most of them 0."""
    own = list(own_sentences())
    numbers: dict[str, int] = {}
    cells = [
        (row, numbers.setdefault(key, len(numbers)))
        for row, example in enumerate(examples + own)
        for key in keys_of(example)
    ]
    signs = np.array([1.0 if example.is_second else -1.0 for example in examples + own])
    rows, columns = np.array(cells).T
    matrix = csr_array((signs[rows], (rows, columns)))
    importance = np.array([1.0] * len(examples) + [OWN_IMPORTANCE] * len(own))

    def cost(parts: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = np.subtract(*parts.reshape(2, -1))
        margins = matrix @ weights
        slope = SQUARES * weights - matrix.T @ (importance * expit(-margins))
        loss = importance @ np.logaddexp(0, -margins) + SQUARES / 2 * weights @ weights
        return loss + SIZES * parts.sum(), np.concatenate([slope, -slope]) + SIZES

    start = np.zeros(2 * len(numbers))
    options = {"maxiter": 120, "maxcor": 5}
    found = minimize(cost, start, jac=True, bounds=Bounds(0), method="L-BFGS-B", options=options)
    weights = np.subtract(*found.x.reshape(2, -1))
    return {key: weights[at] for key, at in numbers.items() if abs(weights[at]) >= LEAST_WEIGHT}


def write_table(weights: dict[str, float]) -> None:
    lines = [f"sense {word} {kind} {one} {two}" for word, (kind, _, one, two) in SENSES.items()]
    lines += [" ".join(["class", *row]) for row in rows_of("classes.txt")]
    owned: dict[str, list[str]] = {}
    for key, weight in sorted(weights.items()):
        owner, feature = key.split()
        owned.setdefault(owner, []).append(f"{feature} {round(100 * weight)}")
    for owner, pairs in owned.items():
        lines += [
            " ".join(["weights", owner, *pairs[at : at + 6]]) for at in range(0, len(pairs), 6)
        ]
    heading = (
        "// Written by scripts/learn_homographs.py. The weights are learnt from the Wikipedia\n"
        "// homograph data of Gorman, Mazovetskiy and Nikolaev (2018), under Apache-2.0.\n"
    )
    TABLE.write_text(heading + 'R"table(\n' + "\n".join(lines) + '\n)table"\n')
    print(f"{len(weights)} weights, in {TABLE.stat().st_size} bytes")


def cross_validate(examples: list[Example], folds: int = 5) -> None:
    right = 0
    for fold in range(folds):
        weights = learn([example for at, example in enumerate(examples) if at % folds != fold])
        for example in examples[fold::folds]:
            right += (sum(weights.get(key, 0) for key in keys_of(example)) > 0) == example.is_second
    print(f"{right / len(examples):.2%} of {len(examples)}")


def evaluate(data: Path, voice: str) -> None:
    """A case is right if its sentence's phonemes hold its sense's. Third senses count as wrong."""

    def output_of(*words: object, text: str) -> str:
        command = list(map(str, words))
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    cases = list(wikipedia(data, "eval"))
    right = 0
    for (before, word, after, is_second), sense in cases:
        sounds = [f"[[{each.split('/')[0]}]]" for each in SENSES[word.lower()][2:]]
        first, second = output_of(
            "espeak-ng", "-q", "--ipa", "-v", "en-us", text="\n".join(sounds)
        ).split()
        options = ["--phonemes", "--model", voice, "--language", "en-us"]
        said = output_of(
            HERE.parent / "build/bin/shoal", "say", *options, text=before + word + after
        )
        # A last t varies with the next word.
        said, first, second = (
            text.replace("ɾ", "t").replace("ʔ", "t") for text in (said, first, second)
        )
        wanted, other = (second, first) if is_second else (first, second)
        repeats = len(re.findall(rf"\b{word}\b", before + after, re.IGNORECASE))
        is_said = wanted in said and said.count(other) <= repeats + (other in wanted)
        right += is_said and sense not in ("august_nam", "mobile_nou-art")
    print(f"{right / len(cases):.2%} of {len(cases)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", action="store_true")
    parser.add_argument("--eval", metavar="VOICE")
    given = parser.parse_args()
    examples = [example for example, _ in wikipedia(given.data, "train")]
    if given.eval:
        evaluate(given.data, given.eval)
    elif given.folds:
        cross_validate(examples)
    else:
        write_table(learn(examples))


if __name__ == "__main__":
    main()
