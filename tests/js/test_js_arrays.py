"""The main entry point, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import scipy.special

EVERYWHERE = pytest.mark.on(
    "chromium",
    "chromium-threads",
    "chromium-webgpu",
    "node",
    slow=["firefox", "firefox-webgpu", "node-webgpu"],
)
X = np.random.default_rng(0).uniform(0.1, 2, (4, 6)).astype(np.float32)
Y = np.random.default_rng(1).uniform(0.1, 2, (4, 6)).astype(np.float32)
START = """
const sh = await load("shoal");
const { fft, linalg, nn, random } = sh;
const [x, y] = [sh.array(args.x, [4, 6]), sh.array(args.y, [4, 6])];
"""


def run(tab, code):
    return tab(START + code, x=X.ravel().tolist(), y=Y.ravel().tolist())


def as_array(values):
    data = values["data"]
    return (data.view(np.complex64) if values["dtype"] == "complex64" else data).reshape(
        values["shape"]
    )


def assert_close(found, expected, name=""):
    """Within a few roundings in f32 of the largest value."""
    assert found.shape == np.shape(expected), name
    bound = 1e-5 * np.abs(expected).max()
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound, err_msg=name)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def expected_values():
    image, hann = X.reshape(2, 2, 3, 2), scipy.signal.get_window("hann", 8)
    frames = np.lib.stride_tricks.sliding_window_view(X.ravel(), 8)[::2]
    scores = np.where(np.tri(4), X @ Y.T / np.sqrt(6), -np.inf)
    heads = "...[x, y, y].map((a) => sh.reshape(a, [1, 1, 4, 6]))"
    gram = X @ X.T + np.eye(4)
    square = f"sh.array({gram.ravel().tolist()}, [4, 4])"
    same_name = "negative abs sign square floor ceil round sqrt exp log sin cos tanh sort".split()
    binary = "add subtract multiply divide power maximum minimum equal less greater".split()
    return {
        **{f"sh.{name}(x)": getattr(np, name)(X) for name in [*same_name, "argsort", "transpose"]},
        **{f"sh.{name}(x, y)": getattr(np, name)(X, Y) for name in binary},
        **{
            f"sh.{name}(x, 1)": getattr(np, name)(X, 1)
            for name in "sum prod mean max min argmax argmin cumsum".split()
        },
        "sh.variance(x, 1, false, 1)": X.var(1, ddof=1),
        "sh.std(x)": X.std(),
        "sh.median(x, 0)": np.median(X, 0),
        "sh.diff(x, 2)": np.diff(X, 2),
        "sh.round(x, 1)": X.round(1),
        "sh.roll(x, [1, -2], [0, 1])": np.roll(X, (1, -2), (0, 1)),
        "sh.repeat(x, 2)": X.repeat(2, 0),
        "sh.diag(x, 1)": np.diag(X, 1),
        "sh.add(sh.tril(x), sh.triu(y, 1))": np.tril(X) + np.triu(Y, 1),
        "sh.dot(x, sh.eye(6, 2, -1))": X[:, 1:3],
        "sh.angle(sh.sqrt(sh.complex(x, y)))": np.arctan2(Y, X) / 2,
        "sh.interp(x, sh.arange(0, 1, 0.5), sh.array([3, 4]))": np.interp(X, [0, 0.5], [3, 4]),
        "sh.meshgrid([sh.arange(0, 2), sh.linspace(0, 3, 3, 'f32', false)])[1]": np.mgrid[:3, :2][
            0
        ],
        "sh.bincount(sh.array(new Uint16Array([1, 1])), undefined, 3)": [0, 2, 0],
        "sh.updateSlice(x, sh.slice(y, 0, 0, 1), [3, 0])": np.vstack([X[:3], Y[:1]]),
        **{f"fft.{n}(x)": getattr(np.fft, n)(X) for n in "fft ifft rfft irfft fftn ifftn".split()},
        "fft.fft(x, { n: 7, axis: 0, norm: 'ortho' })": np.fft.fft(X, 7, 0, "ortho"),
        "fft.stft(sh.reshape(x, [-1]), fft.hann(8), { center: false })": np.fft.rfft(
            frames * hann
        ).T,
        "fft.istft(fft.stft(x, fft.hann(4)), fft.hann(4), { length: 6 })": X,
        "sh.erf(x)": scipy.special.erf(X),
        "sh.sigmoid(x)": scipy.special.expit(X),
        "sh.gelu(x)": X * scipy.special.ndtr(X),
        "sh.softmax(x)": scipy.special.softmax(X, -1),
        "sh.relu(sh.subtract(x, 1))": np.maximum(X - 1, 0),
        "sh.imag(sh.conj(sh.complex(x, y)))": -Y,
        "sh.real(sh.complex(x, y))": X,
        "sh.where(sh.less(x, 1), x, 0.5)": np.where(X < 1, X, 0.5),
        "sh.clip(x, undefined, 1)": np.minimum(X, 1),
        "sh.sum(x)": X.sum(),
        "sh.add(sh.zeros([2]), sh.ones([3, 1]))": np.ones((3, 2)),
        "sh.linspace(0, 1, 5)": np.linspace(0, 1, 5),
        "sh.oneHot(sh.arange(0, 3), 3)": np.eye(3),
        "sh.astype(x, 'i32')": X.astype(np.int32),
        "sh.slice(x, 1, 5, undefined, -2)": X[:, 5::-2],
        "sh.take(x, sh.array(new Int32Array([3, 0])))": X[[3, 0]],
        "sh.squeeze(sh.expandDims(x, 1), 1)": X,
        "sh.broadcastTo(x, [2, 4, 6])": np.stack([X, X]),
        "sh.stack([x, y], 1)": np.stack([X, Y], 1),
        "sh.concatenate([x, y])": np.concatenate([X, Y]),
        "sh.topK(x, 2)[1]": np.argsort(-X)[:, :2],
        "sh.matmul(x, sh.transpose(y))": X @ Y.T,
        "sh.einsum('ij,ik->jk', x, y)": X.T @ Y,
        **{
            f"linalg.{n}({square})": getattr(np.linalg, n)(gram) for n in ("cholesky", "inv", "det")
        },
        f"linalg.slogdet({square})[1]": np.linalg.slogdet(gram)[1],
        f"linalg.solve({square}, y)": np.linalg.solve(gram, Y),
        f"linalg.solveTriangular({square}, y)": np.linalg.solve(np.triu(gram), Y),
        "linalg.lu(x)[2]": scipy.linalg.lu(X)[2],
        "linalg.qr(x)[0]": np.linalg.qr(X)[0],
        "nn.layerNorm(x, 2, 1)": 2 * layer_norm(X) + 1,
        "nn.maxPool(sh.reshape(x, [1, 4, 6]), [2], { stride: [2] })": X.reshape(1, 4, 3, 2).max(3),
        "nn.averagePool(sh.reshape(x, [1, 1, 4, 6]), [2, 2], { stride: [2, 2] })": image.mean(
            (1, 3)
        )[None, None],
        "nn.conv(sh.reshape(x, [1, 1, 24]), sh.ones([1, 1, 3]), { padding: [1] })": np.convolve(
            X.ravel(), np.ones(3), "same"
        )[None, None],
        f"nn.attention({heads}, {{ causal: true }})": (scipy.special.softmax(scores, 1) @ Y)[
            None, None
        ],
        "nn.crossEntropy(x, sh.arange(0, 4))": -scipy.special.log_softmax(X, 1).diagonal().mean(),
        "sh.grad((a) => sh.sum(sh.multiply(sh.sin(a), y)))(x)": np.cos(X) * Y,
        "sh.grad((w) => sh.sum(sh.multiply(w.x, sh.square(w.y))))({ x, y }).y": 2 * X * Y,
        "sh.grad((a) => sh.sum(sh.multiply(a, sh.stopGradient(a))))(x)": X,
        "sh.valueAndGrad((a) => sh.mean(a))(x)[0]": X.mean(),
    }


@pytest.mark.on("chromium", slow=["chromium-webgpu", "firefox", "node"])
def test_every_function(tab):
    expected = expected_values()
    found = run(tab, f"return Promise.all([{', '.join(expected)}].map((a) => a.read()));")
    for (name, values), result in zip(expected.items(), found, strict=True):
        assert_close(as_array(result) * 1, values * 1, name)


@EVERYWHERE
def test_a_product_runs_where_it_should(tab, platform):
    device, product = run(
        tab,
        """
        const ramp = (count) => sh.array(Float32Array.from({ length: count }, (_, at) => at % 7));
        const [a, b] = [sh.reshape(ramp(300 * 9000),
          [300, -1]), sh.reshape(ramp(9000 * 40), [-1, 40])];
        return [await sh.currentDevice(), await sh.matmul(a, b).read()];
        """,
    )
    on_gpu = platform.endswith("webgpu")
    assert device["kind"] == ("gpu" if on_gpu else "cpu")
    assert device["threads"] == (1 if on_gpu or platform == "chromium" else 2)
    a, b = (np.arange(n * m).reshape(n, m) % 7 for n, m in [(300, 9000), (9000, 40)])
    np.testing.assert_array_equal(as_array(product), a @ b)


@pytest.mark.on("chromium", "chromium-webgpu", slow=["firefox"])
def test_a_trainer_takes_the_steps_of_gradient_descent(tab):
    losses, weights = run(
        tab,
        """
        const loss = ({ w }, [input]) => sh.mean(sh.square(sh.subtract(sh.multiply(input, w), y)));
        const trainer = new nn.Trainer(loss, { w: sh.zeros([6]) }, { optimizer: { type: "sgd" } });
        const losses = await Promise.all([0, 1, 2].map(() => trainer.step([x], 0.5)));
        return [losses, await (await trainer.weights()).w.read()];
        """,
    )
    w, expected = np.zeros(6), []
    for _ in range(3):
        expected.append(np.mean((X * w - Y) ** 2))
        w -= 0.5 * 2 * ((X * w - Y) * X).sum(0) / X.size
    assert_close(np.array(losses), expected)
    assert_close(as_array(weights), w)


def test_adamw_first_moves_each_weight_by_the_learning_rate(tab):
    weights = run(
        tab,
        """
        const trainer = new nn.Trainer(({ w }) => sh.sum(sh.multiply(w, x)), { w: sh.zeros([6]) });
        await trainer.step([], 0.25);
        return (await trainer.weights()).w.read();
        """,
    )
    assert_close(as_array(weights), np.full(6, -0.25))


def test_a_random_array_is_drawn_once_and_follows_its_seed(tab):
    doubled, plain, again, other, dropped = run(
        tab,
        """
        const values = async (array) => (await array.read()).data;
        random.seed(7);
        const drawn = random.normal([1000]);
        const first = [await values(sh.multiply(drawn, 2)), await values(drawn)];
        random.seed(7);
        return [...first, await values(random.normal([1000])), await values(random.uniform([1000])),
          await values(nn.dropout(sh.ones([1000]), 0.5))];
        """,
    )
    np.testing.assert_array_equal(doubled, 2 * plain)
    np.testing.assert_array_equal(again, plain)
    assert 0.9 < plain.std() < 1.1
    assert 0 < other.min() < other.max() < 1
    assert set(dropped) == {0, 2}


def test_mistakes_are_named_and_leave_it_working(tab):
    mistakes = {
        "sh.matmul(x, y).read()": "invalid: matmul: inner sizes differ: [4, 6] and [4, 6]",
        "sh.array([1, 2, 3], [2, 2]).read()": "invalid: 3 values do not fill the shape [2, 2]",
        "sh.array([[1], [2]])": "invalid: array: give a flat list of numbers, and a shape",
        "sh.array('12')": "invalid: an array cannot be made from a String",
        "sh.reshape(x, [1.5]).read()": "invalid: reshape: expected an integer, not 1.5",
        "sh.add(x, 'a').read()": 'invalid: add: expected an array or a number, not "a"',
        "x.item()": "invalid: item: needs one plain number, not f32 [4,6]",
        "sh.grad(() => 1)(x)": "invalid: the function's result must be an array",
        "(y.release(), sh.exp(y).read())": "invalid: an array has been released",
        "sh.exp(sh.arange(0, 2 ** 30 + 4)).read()": "out-of-memory: an array of",
        "sh.configure({ threads: 0 })": "invalid: threads must be from 1 to 64, not 0",
    }
    calls = ", ".join(f"await failureOf(() => {code})" for code in mistakes)
    *failures, total = run(tab, f"return [{calls}, await sh.sum(x).item()];")
    for failure, expected in zip(failures, mistakes.values(), strict=True):
        assert failure.startswith(expected)
    assert total == pytest.approx(X.sum())
