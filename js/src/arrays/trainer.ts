import { ShoalError } from "../error.ts";
import { compute, inTurn, NDArray } from "./array.ts";
import { engine } from "./engine.ts";
import { named, type Weights } from "./gradients.ts";
import { checkArrays, trace } from "./program.ts";

export type Optimizer =
  | { type: "sgd"; momentum?: number; weightDecay?: number }
  | { type: "adamw"; beta1?: number; beta2?: number; epsilon?: number; weightDecay?: number };

export interface TrainerOptions {
  /** By default, AdamW. */
  optimizer?: Optimizer;
  /** The gradients are scaled down together until their norm is at most this. */
  clip?: number;
}

export type Loss = (weights: Weights, batch: NDArray[]) => NDArray;

const idsOf = (arrays: NDArray[]) => arrays.map(({ origin }) => origin);

/** Improves f32 weights. `loss` is called once, and a step is compiled for each shape of batch. */
export class Trainer {
  readonly #loss: Loss;
  readonly #names: string[];
  readonly #options: TrainerOptions;
  /** Until the first step. */
  #initial: NDArray[];
  #made: { id: number; batchLength: number } | undefined;

  constructor(loss: Loss, weights: Weights, options: TrainerOptions = {}) {
    this.#loss = loss;
    this.#names = Object.keys(weights);
    this.#initial = Object.values(weights);
    this.#options = options;
    checkArrays(this.#initial, "each weight");
  }

  /** Makes one update, and gives the loss from before it. */
  step(batch: NDArray[], learningRate: number): Promise<number> {
    return inTurn(async () => {
      checkArrays(Array.isArray(batch) ? batch : [undefined], "each item of a batch");
      this.#made ??= { id: await this.#create(batch.length), batchLength: batch.length };
      const { id, batchLength } = this.#made;
      if (batch.length !== batchLength) {
        throw new ShoalError(
          "invalid",
          `a batch had ${batchLength} arrays, and now ${batch.length}`,
        );
      }
      if (batch.some(({ origin }) => typeof origin !== "number")) await compute(batch);
      return engine.call("step", { id, batch: idsOf(batch), learningRate });
    });
  }

  /** As they are after the steps that have begun. */
  weights(): Promise<Weights> {
    return inTurn(async () => {
      if (!this.#made) return named(this.#names, this.#initial);
      const ids = this.#names.map(() => engine.hold());
      const arrays = ids.map((id) => new NDArray(id));
      await engine.call("keepWeights", { id: this.#made.id, names: this.#names, ids });
      return named(this.#names, arrays);
    });
  }

  release(): void {
    void inTurn(async () => this.#made && engine.release(this.#made.id));
  }

  async #create(batchLength: number): Promise<number> {
    const count = this.#names.length;
    const { program, captured } = trace(count + batchLength, (inputs) =>
      this.#loss(named(this.#names, inputs), inputs.slice(count)),
    );
    await compute([...this.#initial, ...captured]);
    const { optimizer = { type: "adamw" }, clip } = this.#options;
    const id = engine.hold();
    const arrays = { weights: idsOf(this.#initial), captured: idsOf(captured) };
    await engine.call("createTrainer", {
      id,
      names: this.#names,
      loss: program,
      ...arrays,
      optimizer,
      clip,
    });
    this.#initial = [];
    return id;
  }
}
