import { ApiError, call, type Model, received } from "./api";
import { byId, copy, create, download, show, showError } from "./dom";
import { drawPage, type Page, textOf } from "./ocr_page";

const section = byId("ocr", HTMLElement);
const chooser = byId("file", HTMLInputElement);
const results = byId("files", HTMLElement);
const status = byId("ocr-status", HTMLElement);
const stop = byId("ocr-stop", HTMLButtonElement);

let maxBytes = 0;
let waiting: File[] = [];
let reading: AbortController | undefined;
const pictures: string[] = [];

export function offerOcr(model: Model | undefined): void {
  section.hidden = !model;
  maxBytes = model?.max_upload_bytes ?? 0;
}

function mebibytes(bytes: number): string {
  return `${Math.ceil((10 * bytes) / 2 ** 20) / 10} MiB`;
}

async function upload(file: File, format: string, signal?: AbortSignal): Promise<Response> {
  if (file.size > maxBytes) {
    throw new Error(
      `${file.name} is ${mebibytes(file.size)}, and the limit is ${mebibytes(maxBytes)}. ` +
        "Split it, or start the server with a larger --max-upload.",
    );
  }
  const contents = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be opened. Choose a file, and not a folder.`);
  });
  if (file.size === 0) throw new Error(`${file.name} is empty. Choose an image or a PDF.`);
  try {
    return await call(`v1/ocr?format=${format}`, signal, contents);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The server knows every upload as "file".
    const cause = error.message.replace(/^File(?=[ :,])/, "");
    const remedy = error.code === "invalid_file" ? " Save it again as a PNG or a PDF." : "";
    throw new Error(`${file.name}${cause === error.message ? ": " : ""}${cause}${remedy}`);
  }
}

async function pictureOf(file: File): Promise<string | undefined> {
  const src = URL.createObjectURL(file);
  pictures.push(src);
  return create("img", { src })
    .decode()
    .then(
      () => src,
      () => undefined,
    );
}

function actionsFor(file: File, text: string, note: HTMLElement): HTMLElement {
  const button = (label: string, className: string, action: () => Promise<string>) => {
    let isBusy = false;
    const onclick = async () => {
      if (isBusy) return;
      isBusy = true;
      await action().then(
        (message) => show(note, message),
        (error) => showError(note, error),
      );
      isBusy = false;
    };
    return create("button", { type: "button", className, onclick }, label);
  };
  const copyText = async () => {
    await copy(text);
    return "Copied.";
  };
  const savePdf = async () => {
    show(note, "Making the PDF…");
    const name = `${file.name.replace(/\.\w+$/, "")}-searchable.pdf`;
    download(await received((await upload(file, "pdf")).blob()), name);
    return `Saved as ${name}.`;
  };
  return create(
    "div",
    { className: "row" },
    button("Copy text", "copy", copyText),
    button("Download searchable PDF", "pdf", savePdf),
  );
}

async function read(file: File, signal: AbortSignal): Promise<void> {
  const note = create("p", { role: "status" });
  const article = create("article", {}, create("h3", {}, file.name), note);
  try {
    const pages: Page[] = await received((await upload(file, "json", signal)).json());
    const picture = pages.length === 1 ? await pictureOf(file) : undefined;
    const texts = pages.map(textOf);
    if (texts.some(Boolean)) note.before(actionsFor(file, texts.join("\n\n"), note));
    else show(note, "No text was found.");
    for (const [i, page] of pages.entries()) {
      if (pages.length > 1) article.append(create("h4", {}, `Page ${i + 1} of ${pages.length}`));
      article.append(drawPage(page, picture));
      if (texts[i]) article.append(create("pre", { dir: "auto" }, texts[i]));
    }
  } catch (error) {
    showError(note, error);
  }
  if (!signal.aborted) results.append(article);
}

/** Files that come while others are read join them. */
async function readAll(files: File[]): Promise<void> {
  waiting.push(...files);
  if (reading) return;
  reading = new AbortController();
  const { signal } = reading;
  results.replaceChildren();
  for (const picture of pictures.splice(0)) URL.revokeObjectURL(picture);
  stop.hidden = false;
  for (const [i, file] of waiting.entries()) {
    if (signal.aborted) break;
    const count = waiting.length > 1 ? ` (${i + 1} of ${waiting.length})` : "";
    show(status, `Reading ${file.name}${count}…`);
    await read(file, signal);
  }
  show(status, signal.aborted ? "Stopped." : "");
  if (document.activeElement === stop) chooser.focus();
  stop.hidden = true;
  waiting = [];
  reading = undefined;
}

function receive(event: Event, files: FileList | null | undefined): void {
  if (!files?.length) return;
  event.preventDefault();
  if (!section.hidden) void readAll([...files]);
  else if (byId("login", HTMLFormElement).hidden) {
    const message = "This server reads no images or PDFs. Start it with --ocr-model.";
    showError(byId("status", HTMLElement), message);
  }
}

stop.onclick = () => reading?.abort();
chooser.onchange = (event) => {
  receive(event, chooser.files);
  chooser.value = ""; // or choosing the same file again would be no change
};
document.ondragover = (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => receive(event, event.dataTransfer?.files);
document.onpaste = (event) => {
  // Word processors add a picture of the text. File managers add the files' names as text.
  const text = event.clipboardData?.getData("text/plain").trim() ?? "";
  const files = event.clipboardData?.files;
  if (!text || [...(files ?? [])].some((file) => text.endsWith(file.name))) receive(event, files);
};
