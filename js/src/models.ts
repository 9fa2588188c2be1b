// Loading a model, wherever its files are.

import { platform } from "#platform";
import type { DeviceInfo, Engine } from "./engine.ts";
import { ShoalError } from "./error.ts";
import { folderOf, type SentFile } from "./protocol.ts";
import { type Device, settings } from "./settings.ts";

/** A URL with its `sha256` is verified, and kept in the cache. In Node, a string is a path. */
export type FileSource =
  string | URL | { url: string | URL; sha256: string } | Blob | ArrayBuffer | Uint8Array;

/** A folder's files, by their paths in it. A list of `File`s goes by their names. */
export type Folder = Record<string, FileSource> | readonly File[];

/** A name on the hub, as the command takes it, or the model's own files. */
export type ModelSource = string | Folder;

export interface Progress {
  file: string;
  loaded: number;
  /** 0 if the server does not say. */
  total: number;
}

export interface LoadOptions {
  device?: Device;
  precision?: "auto" | "f32" | "f16";
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

function sendFile(file: FileSource, name: string): SentFile {
  if (file instanceof Blob || file instanceof Uint8Array) return file;
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  if (typeof file === "string" || file instanceof URL) return { url: platform.resolve(file) };
  if (file?.url && /^[0-9a-f]{64}$/i.test(file.sha256)) {
    return { url: platform.resolve(file.url), sha256: file.sha256.toLowerCase() };
  }
  throw new ShoalError(
    "invalid",
    `${name} must be a URL, a Blob, bytes, or {url, sha256} with 64 hexadecimal digits`,
  );
}

/** The files of `folder`, by their paths under `root`. */
export function sendFolder(folder: Folder, root: string): Record<string, SentFile> {
  const isFolder = folder && [Object.prototype, null].includes(Object.getPrototypeOf(folder));
  if (!isFolder && !(Array.isArray(folder) && folder.every((file) => file instanceof File))) {
    throw new ShoalError("invalid", "a model is a name, a list of Files, or {name: file, ...}");
  }
  const entries: [string, FileSource][] = Array.isArray(folder)
    ? folder.map((file) => [file.name, file])
    : Object.entries(folder);
  if (entries.length === 0) throw new ShoalError("invalid", "the folder has no files");
  return Object.fromEntries(
    entries.map(([name, file]) => {
      if (name.split("/").some((part) => ["", ".", ".."].includes(part))) {
        throw new ShoalError("invalid", `"${name}" is not a path inside a folder`);
      }
      return [`${root}/${name}`, sendFile(file, name)];
    }),
  );
}

/** A model in a worker. */
export interface Loaded<Facts> {
  id: number;
  facts: Facts;
  device: DeviceInfo;
}

interface LoadDetails extends Omit<LoadOptions, "precision"> {
  precision?: string;
  /** The one of the folder's files to open, in place of the folder. */
  file?: string;
  /** Kokoro's. */
  voices?: Folder;
}

export async function loadModel<Facts>(
  engine: Engine,
  source: ModelSource,
  { device = settings.device, precision, onProgress, signal, file, voices }: LoadDetails,
): Promise<Loaded<Facts>> {
  const id = engine.hold();
  const [folder, voiceFolder] = [`${folderOf(id)}/model`, `${folderOf(id)}/voices`];
  const hubModel = typeof source === "string" ? source : undefined;
  try {
    const files = {
      ...(typeof source !== "string" && sendFolder(source, folder)),
      ...(voices && sendFolder(voices, voiceFolder)),
    };
    const model = hubModel ?? (file ? `${folder}/${file}` : folder);
    const request = { id, model, precision, voices: voices && voiceFolder };
    const options = { device, signal, files, hubModel, onEvent: onProgress };
    const facts = await engine.call<Facts, Progress>("load", request, options);
    return { id, facts, device: await engine.describeDevice(device) };
  } catch (error) {
    engine.releaseModel(id);
    throw error;
  }
}
