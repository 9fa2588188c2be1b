import { bytesOf, call, type Model } from "./api";
import { byId, create, disable, onSubmit, show, showError } from "./dom";

interface ChatChunk {
  choices: { delta: { content?: string }; finish_reason: string | null }[];
  dropped_messages?: number;
}

const form = byId("chat", HTMLFormElement);
const turns = byId("turns", HTMLElement); // the conversation is what this shows
const message = byId("message", HTMLTextAreaElement);
const model = byId("chat-model", HTMLSelectElement);
const send = byId("send", HTMLButtonElement);
const stop = byId("chat-stop", HTMLButtonElement);
const status = byId("chat-status", HTMLElement);

let replying: AbortController | undefined;

export function offerChat(models: Model[]): void {
  form.hidden = models.length === 0;
  model.hidden = models.length < 2;
  model.replaceChildren(...models.map(({ id }) => new Option(id, id)));
}

async function* chunksOf(response: Response): AsyncGenerator<ChatChunk> {
  const decoder = new TextDecoder();
  let held = "";
  for await (const bytes of bytesOf(response)) {
    const events = (held + decoder.decode(bytes, { stream: true })).split("\n\n");
    held = events.pop() ?? "";
    for (const event of events) {
      if (event !== "data: [DONE]") yield JSON.parse(event.slice("data: ".length));
    }
  }
}

function noteOn({ choices, dropped_messages: dropped }: ChatChunk): string {
  if (choices[0]?.finish_reason === "length") {
    return "The reply was cut off, since the model's context is full. Start a new chat.";
  }
  return dropped ? `The oldest ${dropped} messages no longer fit the model's context.` : "";
}

async function reply(): Promise<void> {
  const text = message.value;
  if (replying || !text.trim()) return;
  replying = new AbortController();
  const { signal } = replying;
  const asked = create("p", { className: "user", dir: "auto" }, text);
  const answer = create("p", { className: "assistant", dir: "auto" });
  const messages = [...turns.children, asked].map((turn) => ({
    role: turn.className,
    content: turn.textContent,
  }));
  turns.append(asked, answer);
  turns.scrollTop = turns.scrollHeight;
  message.value = "";
  disable(send, message);
  stop.disabled = false;
  show(status, "Replying…");
  try {
    const body = JSON.stringify({ model: model.value, messages, stream: true });
    let note = "";
    for await (const chunk of chunksOf(await call("v1/chat/completions", signal, body))) {
      const follows = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 40;
      answer.append(chunk.choices[0]?.delta.content ?? "");
      if (follows) turns.scrollTop = turns.scrollHeight;
      note = noteOn(chunk);
    }
    show(status, note);
  } catch (error) {
    if (signal.aborted) show(status, "");
    else showError(status, error);
    if (asked.isConnected && !answer.textContent) {
      // It was not answered, so it goes back to be sent again.
      asked.remove();
      answer.remove();
      message.value = [text, message.value].filter(Boolean).join("\n");
    }
  }
  replying = undefined;
  send.disabled = false;
  disable(stop, message);
}

onSubmit(form, reply);
stop.onclick = () => replying?.abort();
byId("new-chat", HTMLButtonElement).onclick = () => {
  replying?.abort();
  turns.replaceChildren();
  show(status, "");
  message.focus();
};
message.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
