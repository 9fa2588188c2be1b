import { clearCache, configure } from "shoal";
import { Panel } from "./panel.ts";

/** A panel's code, and its part of Shoal, come when it is first shown. */
const panels = new Map([
  ["speak", () => import("./speak.ts")],
  ["read", () => import("./read.ts")],
  ["train", () => import("./train.ts")],
  ["chat", () => import("./chat.ts")],
  ["spectrogram", () => import("./spectrogram.ts")],
]);
const started = new Map<string, Promise<void>>();
const byId = (id: string) => document.getElementById(id) as HTMLElement;
const chosen = () => (panels.has(location.hash.slice(1)) ? location.hash.slice(1) : "speak");

async function show(): Promise<void> {
  for (const [name, load] of panels) {
    if (name !== chosen() || started.has(name)) continue;
    started.set(
      name,
      load().then(({ start }) => start(new Panel(byId(`${name}-panel`)))),
    );
  }
  const wanted = chosen();
  await started.get(wanted);
  if (wanted !== chosen()) return;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    const name = link.hash.slice(1);
    link.ariaCurrent = String(name === chosen());
    byId(`${name}-panel`).hidden = name !== chosen();
  }
}

configure({ onNotice: (message) => byId("notices").append(`${message}. `) });
byId("clear").onclick = () => clearCache().then(() => location.reload());
addEventListener("hashchange", show);
await show();
