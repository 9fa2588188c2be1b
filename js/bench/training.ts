// One step of Adam on a GPT of nanoGPT's small size, in Shoal and in TensorFlow.js.

import type * as Shoal from "shoal";

const [layers, heads, width, block, batch, vocabulary] = [4, 4, 128, 64, 12, 65];
const ids = Int32Array.from({ length: batch * block }, (_, at) => (at * at) % vocabulary);
const nextIds = ids.map((id) => (id + 1) % vocabulary);

const shapes: Record<string, number[]> = { tokens: [vocabulary, width], places: [block, width] };
for (let layer = 0; layer < layers; ++layer) {
  for (const name of ["query", "key", "value", "out"]) shapes[name + layer] = [width, width];
  Object.assign(shapes, {
    [`up${layer}`]: [width, 4 * width],
    [`down${layer}`]: [4 * width, width],
  });
}

/** What the two libraries spell differently. */
interface Functions<T> {
  add(a: T, b: T): T;
  matmul(a: T, b: T): T;
  relu(x: T): T;
  reshape(x: T, shape: number[]): T;
  transpose(x: T, axes: number[]): T;
  take(table: T, ids: T): T;
  norm(x: T): T;
  attention(query: T, key: T, value: T): T;
}

function logitsOf<T>(f: Functions<T>, weights: Record<string, T>, input: T): T {
  const weight = (name: string) => weights[name] as T;
  const embedded = f.reshape(f.take(weight("tokens"), input), [batch, block, width]);
  let x = f.reshape(f.add(embedded, weight("places")), [-1, width]);
  for (let layer = 0; layer < layers; ++layer) {
    const dense = (name: string, from: T) => f.matmul(from, weight(name + layer));
    const normed = f.norm(x);
    const split = (name: string) =>
      f.transpose(f.reshape(dense(name, normed), [batch, block, heads, -1]), [0, 2, 1, 3]);
    const mixed = f.transpose(
      f.attention(split("query"), split("key"), split("value")),
      [0, 2, 1, 3],
    );
    x = f.add(x, dense("out", f.reshape(mixed, [-1, width])));
    x = f.add(x, dense("down", f.relu(dense("up", f.norm(x)))));
  }
  return f.matmul(f.norm(x), f.transpose(weight("tokens"), [1, 0]));
}

const eachWeight = <T>(make: (shape: number[]) => T) =>
  Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, make(shape)]));

export function shoalStep(sh: typeof Shoal): () => Promise<number> {
  const functions: Functions<Shoal.NDArray> = {
    ...sh,
    norm: (x) => sh.nn.layerNorm(x, 1, 0),
    attention: (query, key, value) => sh.nn.attention(query, key, value, { causal: true }),
  };
  const trainer = new sh.nn.Trainer(
    (weights, batch) => {
      const [input, targets] = batch as [Shoal.NDArray, Shoal.NDArray];
      return sh.nn.crossEntropy(logitsOf(functions, weights, input), targets);
    },
    eachWeight((shape) => sh.multiply(sh.random.normal(shape), 0.02)),
  );
  return () => trainer.step([sh.array(ids), sh.array(nextIds)], 1e-3);
}

// biome-ignore lint/suspicious/noExplicitAny: it is not installed with the package's own tools
export function tensorflowStep(tf: any): () => Promise<number> {
  const future = Float32Array.from({ length: block * block }, (_, at) =>
    at % block > at / block ? -1e9 : 0,
  );
  const mask = tf.tensor(future, [block, block]);
  const functions: Functions<unknown> = {
    ...tf,
    matmul: tf.matMul,
    take: tf.gather,
    norm(x) {
      const { mean, variance } = tf.moments(x, -1, true);
      return tf.mul(tf.sub(x, mean), tf.rsqrt(tf.add(variance, 1e-5)));
    },
    attention(query, key, value) {
      const scores = tf.mul(tf.matMul(query, key, false, true), Math.sqrt(heads / width));
      return tf.matMul(tf.softmax(tf.add(scores, mask)), value);
    },
  };
  const weights = eachWeight((shape) => tf.variable(tf.randomNormal(shape, 0, 0.02)));
  const optimizer = tf.train.adam(1e-3);
  return async () => {
    const loss = optimizer.minimize(() => {
      const logits = logitsOf(functions, weights, tf.tensor1d(ids, "int32"));
      return tf.losses.softmaxCrossEntropy(
        tf.oneHot(tf.tensor1d(nextIds, "int32"), vocabulary),
        logits,
      );
    }, true);
    const [value] = await loss.data();
    loss.dispose();
    return value;
  };
}
