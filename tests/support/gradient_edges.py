"""Functions at their zeros, ties and edges, each written for Shoal and for PyTorch.

Run with PyTorch installed, this records its gradients in golden/gradients.json.
"""

import itertools
import json
from pathlib import Path

import numpy as np

RECORD = Path(__file__).parent.parent / "golden" / "gradients.json"
INF = float("inf")

SIZES = [0, 1e-12, 0.5, 1, 2, 6, 20, 80, 1e12]
LINE = sorted({sign * size for size in SIZES for sign in (-1, 1)})
LEFT, RIGHT = zip(*itertools.product([-2, -1, 0, 0.5, 1, 2], repeat=2), strict=True)
ROWS = [[0, 0, 0, 0], [1, 1, 1, 1], [2, 0, 3, 3], [0, 5, 0, -1], [-1, -1, 4, 0]]
IMAGE = [[[[1, 1, 0, 0], [1, 0, 0, 0], [2, 3, -1, -1], [3, 3, -1, -2]]]]
CLIP = [0] * 24 + [1, -1, 0.5, 0] * 2 + [0] * 16
PAIRS = [[0, 0], [0, 1], [-1, 0], [1, 1], [1e-25, 0], [3e20, -4e20]]
HEAD = (np.arange(12).reshape(1, 1, 3, 4) % 5 / 4).tolist()
MASK = [[0, -INF, 0], [-INF, -INF, -INF], [0, 0, -INF]]

UNARY = """negative abs sign square floor ceil round reciprocal sqrt rsqrt exp expm1 log log1p sin
    cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh erf sigmoid relu""".split()
BINARY = "add subtract multiply divide remainder fmod arctan2 maximum minimum".split()
LAYERS = "relu6 selu softplus leaky_relu elu".split()


def case(ours, theirs, *points):
    return ours, theirs, points


# In the expressions, `s` is Shoal, `t` PyTorch and `F` its layers. The arguments are `x`, `y`, `z`.
CASES = {name: case(f"s.{name}(x)", f"t.{name}(x)", LINE) for name in UNARY}
CASES |= {name: case(f"s.{name}(x, y)", f"t.{name}(x, y)", LEFT, RIGHT) for name in BINARY}
CASES |= {name: case(f"s.nn.{name}(x)", f"F.{name}(x)", LINE) for name in LAYERS}
CASES |= {
    "gelu": case("s.gelu(x)", "F.gelu(x)", LINE),
    "gelu_tanh": case("s.nn.gelu_tanh(x)", "F.gelu(x, approximate='tanh')", LINE),
    "power": case("x**y", "x**y", LEFT, RIGHT),
    "tiny arctan2": case("s.arctan2(x, y)", "t.arctan2(x, y)", [1e-25, 3e20], [1e-25, 4e20]),
    "clip": case("s.clip(x, -1, 2)", "t.clamp(x, -1, 2)", LINE),
    "clip below": case("s.clip(x, 0)", "t.clamp(x, 0)", LINE),
    "prelu": case("s.nn.prelu(x, y)", "F.prelu(x, y)", LINE, [0.25]),
    "sum": case("s.sum(x, 1)", "x.sum(1)", ROWS),
    "mean": case("s.mean(x, 1)", "x.mean(1)", ROWS),
    "prod": case("s.prod(x, 1)", "x.prod(1)", ROWS),
    "max": case("s.max(x, 1)", "x.amax(1)", ROWS),
    "min": case("s.min(x, 1)", "x.amin(1)", ROWS),
    "cumsum": case("s.cumsum(x, 1)", "x.cumsum(1)", ROWS),
    "cumprod": case("s.cumprod(x, 1)", "x.cumprod(1)", ROWS),
    "sort": case("s.sort(x)", "x.sort(stable=True)[0]", ROWS),
    "softmax": case("s.softmax(x)", "x.softmax(-1)", [*ROWS, [1e30, 0, -INF, 1e30]]),
    "layer_norm": case("s.layer_norm(x, y, 0)", "F.layer_norm(x, [4], y)", ROWS, [1, 0, 2, 1]),
    "rms_norm": case("s.nn.rms_norm(x, y)", "F.rms_norm(x, [4], y, 1e-6)", ROWS, [1, 0, 2, 1]),
    "cross_entropy": case(
        "s.nn.cross_entropy(x, [0, 1, 3])",
        "F.cross_entropy(x, t.tensor([0, 1, 3]))",
        [[0, 0, 0, 0], [1e9, 1e9, 0, 0], [-INF, 1, -INF, 2]],
    ),
    "masked attention": case(
        f"s.nn.attention(x, y, z, mask=s.asarray({MASK}, x.dtype))",
        f"F.scaled_dot_product_attention(x, y, z, t.tensor({MASK}, dtype=x.dtype))",
        *[HEAD] * 3,
    ),
    "max_pool": case("s.max_pool(x, 2, stride=2)", "F.max_pool2d(x, 2)", IMAGE),
    "padded max_pool": case("s.max_pool(x, 3, padding=1)", "F.max_pool2d(x, 3, 1, 1)", IMAGE),
    "spectrum": case("abs(s.fft.rfft(x))", "abs(t.fft.rfft(x))", [[1] * 8, [0] * 8, [1, -1] * 4]),
    "spectrogram": case(
        "abs(s.fft.stft(x, s.fft.hann(8, dtype=x.dtype)))",
        "abs(t.stft(x, 8, window=t.hann_window(8, dtype=x.dtype), return_complex=True))",
        CLIP,
    ),
}
for ours, theirs in [
    ("add", "sum"),
    ("multiply", "prod"),
    ("maximum", "amax"),
    ("minimum", "amin"),
]:
    CASES[f"scatter {ours}"] = case(
        f"s.scatter(x, [0, 0, 1, 2, 2], y, combine='{ours}')",
        f"x.scatter_reduce(0, t.tensor([0, 0, 1, 2, 2]), y, '{theirs}')",
        [1, 0, 2, 5],
        [1, 1, 0, 0, 3],
    )
for name, formula in {"abs": "abs({})", "squared abs": "abs({} * 1e-10) ** 2"}.items():
    pair = "complex(x[:, 0], x[:, 1])"
    CASES[f"complex {name}"] = case(formula.format(f"s.{pair}"), formula.format(f"t.{pair}"), PAIRS)


def weights_for(shape):
    """What each result counts for in the sum that is differentiated."""
    return (np.arange(np.prod(shape, dtype=int)) % 3 + 1.0).reshape(shape)


def evaluate(expression, arguments, **modules):
    return eval(expression, {"inf": INF} | modules, dict(zip("xyz", arguments, strict=False)))


def record():
    import torch

    lines = []
    for name, (_, theirs, points) in CASES.items():
        given = [np.array(each, np.float32).astype(float) for each in points]
        arguments = [torch.tensor(each, requires_grad=True) for each in given]
        result = evaluate(theirs, arguments, t=torch, F=torch.nn.functional)
        result.backward(torch.tensor(weights_for(result.shape)))
        for each in arguments:
            if each.shape == result.shape:
                each.grad[result.isnan()] = torch.nan
        flat = [[float(f"{value:.10g}") for value in each.grad.ravel()] for each in arguments]
        lines.append(f"{json.dumps(name)}: {json.dumps(flat)}")
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
