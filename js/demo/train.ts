import { LanguageModel, Training, type TrainingProgress } from "shoal/lm";
import type { Panel } from "./panel.ts";

const stepsBetweenSamples = 50;

/** Regular enough for a small model to learn within a minute. */
function harbourLog(): string {
  const pick = (choices: string) => {
    const all = choices.split(",");
    return all[Math.floor(Math.random() * all.length)];
  };
  const entry = () =>
    `On ${pick("Monday,Tuesday,Friday,Sunday")} the ${pick("old,blue,little,rusty")} ` +
    `${pick("ferry,trawler,yacht,barge")} ${pick("left for,came from,sailed past")} ` +
    `${pick("the island,the lighthouse,the north pier")} with ${pick("two,five,nine")} ` +
    `${pick("crates of herring,barrels of salt,sleepy passengers")}.\n`;
  return Array.from({ length: 400 }, entry).join("");
}

function drawLosses(canvas: HTMLCanvasElement, losses: number[], steps: number): void {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const margin = 56;
  const top = Math.ceil(Math.max(1, ...losses));
  const x = (step: number) => margin + (step / steps) * (canvas.width - 1.5 * margin);
  const y = (loss: number) => margin + (1 - loss / top) * (canvas.height - 2 * margin);
  context.reset();
  context.font = "22px system-ui";
  context.fillStyle = "#7d929b";
  context.fillText("loss", 20, 32);
  context.fillText(`step ${steps}`, x(steps) - 110, canvas.height - 18);
  for (let level = 0; level <= top; ++level) {
    context.fillText(String(level), 20, y(level) + 8);
    context.fillRect(margin, y(level), x(steps) - margin, 0.5);
  }
  context.strokeStyle = getComputedStyle(canvas).color;
  context.lineWidth = 3;
  for (const [at, loss] of losses.entries()) context.lineTo(x(at + 1), y(loss));
  context.stroke();
}

async function sample(training: Training): Promise<string> {
  const model = await LanguageModel.load(await training.checkpoint());
  try {
    return (await model.generate("", { maxTokens: 240 })).text;
  } finally {
    model.release();
  }
}

export function start(panel: Panel): void {
  const canvas = panel.find<HTMLCanvasElement>("canvas");
  let training: Training | undefined;
  let losses: number[] = [];
  const forget = () => {
    training?.release();
    training = undefined;
    panel.field("start").textContent = "Train";
  };
  panel.field("text").value = harbourLog();
  panel.find("form").oninput = forget;
  drawLosses(canvas, [], panel.field("steps").valueAsNumber);

  panel.onSubmit(async (signal) => {
    const steps = panel.field("steps").valueAsNumber;
    if (!training) losses = [];
    const recipe = { layers: 2, heads: 4, width: 64, block: 48, batch: 8, learningRate: 5e-3 };
    training ??= new Training(panel.field("text").value, { ...recipe, steps });
    const run = training;
    signal.onabort = () => run.pause();
    const onProgress = ({ step, loss, tokensPerSecond }: TrainingProgress) => {
      if (loss === undefined) return;
      losses.push(loss);
      drawLosses(canvas, losses, steps);
      panel.say(
        `Step ${step}: loss ${loss.toFixed(3)}, ${tokensPerSecond.toFixed(0)} tokens a second`,
      );
      if (step % stepsBetweenSamples === 0) run.pause();
    };
    while (!signal.aborted) {
      const { step, parameters } = await run.run({ onProgress });
      panel.find(".result").textContent = await sample(run);
      if (step < steps) continue;
      forget();
      return `Trained ${parameters.toLocaleString()} parameters for ${steps} steps.`;
    }
    panel.field("start").textContent = "Resume";
    return `Paused at step ${losses.length}.`;
  });
}
