// Requests to the server. Each failure becomes an error whose message is for a person.

import { byId } from "./dom";

export interface Model {
  id: string;
  task: "chat" | "speech" | "ocr";
  max_upload_bytes?: number;
}

export interface Voice {
  id: string;
  alias: string | null;
  language: string;
  model: string;
}

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const login = byId("login", HTMLFormElement);
const keyField = byId("key", HTMLInputElement);

function keyError(): ApiError {
  login.hidden = false;
  return keyField.value
    ? new ApiError("wrong_key", "That API key is wrong. Check it, and try again.")
    : new ApiError("no_key", "This server needs its API key. Ask whoever started it.");
}

async function errorOf(response: Response): Promise<ApiError> {
  if (response.status === 401) return keyError();
  // A proxy's error is not in the server's form.
  const body = await response.json().catch(() => null);
  const code: string = body?.error?.code ?? "";
  if (code === "shutting_down") {
    return new ApiError(code, "The server is shutting down. Start it again, then try again.");
  }
  const message: string =
    body?.error?.message ?? `the server answered with status ${response.status}; try again later`;
  return new ApiError(code, `${message.charAt(0).toUpperCase()}${message.slice(1)}.`);
}

function connectionError(): ApiError {
  const remedy = "Check that “shoal serve” is still running, then try again.";
  return new ApiError("connection", `The server did not answer, or stopped halfway. ${remedy}`);
}

/** A body makes it a POST. While the server's queue is full, it waits its turn. */
export async function call(path: string, signal?: AbortSignal, body?: BodyInit): Promise<Response> {
  const key = keyField.value.trim();
  if (/[^!-~]/.test(key)) throw keyError(); // a header could not hold it
  const headers: HeadersInit = key ? { Authorization: `Bearer ${key}` } : {};
  const options = { method: body === undefined ? "GET" : "POST", headers, body, signal };
  while (true) {
    const response = await received(fetch(path, options));
    if (response.ok) return response;
    if (response.status !== 429) throw await errorOf(response);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** For any step that waits on the connection. */
export function received<T>(step: Promise<T>): Promise<T> {
  return step.catch(() => Promise.reject(connectionError()));
}

export async function* bytesOf(response: Response): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const reader = response.body?.getReader();
  while (reader) {
    const piece = await received(reader.read());
    if (piece.done) return;
    yield piece.value;
  }
}

export async function list<T>(path: string): Promise<T[]> {
  return (await received((await call(path)).json())).data;
}
