import { LanguageModel, type Message } from "shoal/lm";
import { describe, type Panel } from "./panel.ts";

const name = "HuggingFaceTB/SmolLM2-135M-Instruct";

export function start(panel: Panel): void {
  let model: LanguageModel | undefined;
  const messages: Message[] = [];

  const add = (role: Message["role"], content: string) => {
    const message = { role, content };
    const item = Object.assign(document.createElement("li"), {
      className: role,
      textContent: content,
    });
    messages.push(message);
    panel.find(".messages").append(item);
    return (more: string) => {
      message.content += more;
      item.append(more);
    };
  };

  panel.onSubmit(async (signal) => {
    model ??= await LanguageModel.load(name, { signal, onProgress: panel.showDownload });
    add("user", panel.field("message").value);
    panel.field("message").value = "";
    panel.say("Thinking…");
    const asked = [...messages];
    const options = { maxTokens: 256, temperature: 0.4, signal, onText: add("assistant", "") };
    const { tokensPerSecond } = await model.chat(asked, options);
    const pace = tokensPerSecond ? `, at ${tokensPerSecond.toFixed(1)} tokens a second` : "";
    return `Answered on ${describe(model.device)}${pace}.`;
  });
}
