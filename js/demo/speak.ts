import { play, SpeechModel, type Word } from "shoal/speech";
import { describe, type Panel } from "./panel.ts";

export function start(panel: Panel): void {
  let model: SpeechModel | undefined;
  let audio: AudioContext | undefined;
  const voices = panel.field("voice");
  const spoken = panel.find(".spoken");

  panel.field("model").onchange = () => {
    model?.release();
    model = undefined;
    voices.replaceChildren(new Option("Default", ""));
  };

  panel.onSubmit(async (signal) => {
    // A browser lets sound start only in answer to a click.
    audio ??= new AudioContext();
    if (!model) {
      const options = { signal, onProgress: panel.showDownload };
      model = await SpeechModel.load(panel.field("model").value, options);
      voices.replaceChildren(...model.voices.map(({ name }) => new Option(name)));
    }
    const text = panel.field("text").value;
    const onWord = ({ from, to }: Word) => {
      const mark = document.createElement("mark");
      mark.textContent = text.slice(from, to);
      spoken.replaceChildren(text.slice(0, from), mark, text.slice(to));
    };
    const device = describe(model.device);
    panel.say(`Speaking on ${device}…`);
    spoken.textContent = text;
    const speed = panel.field("speed").valueAsNumber;
    const speech = model.stream(text, { voice: voices.value, speed, timeWords: true });
    await play(speech, audio, { onWord, signal });
    return `Spoken on ${device}.`;
  });
}
