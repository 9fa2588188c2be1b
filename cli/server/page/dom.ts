export function byId<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`The page lacks #${id}.`);
}

/** Strings among the children stay text. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function onSubmit(form: HTMLFormElement, action: () => Promise<void>): void {
  form.onsubmit = (event) => {
    event.preventDefault();
    void action();
  };
}

/** Disabling a button would lose the keyboard's place, so that moves to `next`. */
export function disable(button: HTMLButtonElement, next: HTMLElement): void {
  if (document.activeElement === button) next.focus();
  button.disabled = true;
}

export function show(status: HTMLElement, message: string): void {
  status.className = "";
  status.textContent = message;
}

export function showError(status: HTMLElement, error: unknown): void {
  status.className = "error";
  status.textContent = error instanceof Error ? error.message : String(error);
}

export function download(contents: Blob, name: string): void {
  const href = URL.createObjectURL(contents);
  create("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  // Over plain HTTP from another machine, browsers allow only this older way.
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  const copied = document.execCommand("copy");
  document.oncopy = null;
  if (!copied) throw new Error("The browser does not allow copying. Select the text instead.");
}
