// shoal/ocr: finds and reads the text of an image.

import { type DeviceInfo, Engine } from "./engine.ts";
import { messageOf, ShoalError } from "./error.ts";
import { type LoadOptions, loadModel, type ModelSource } from "./models.ts";

export * from "./common.ts";
export type { FileSource, LoadOptions, ModelSource, Progress } from "./models.ts";

const engine = new Engine({
  single: [
    new URL("../wasm/ocr.js", import.meta.url),
    new URL("../wasm/ocr.wasm", import.meta.url),
  ],
  threaded: [
    new URL("../wasm/ocr-threads.js", import.meta.url),
    new URL("../wasm/ocr-threads.wasm", import.meta.url),
  ],
});

/** In pixels from the image's top left corner. */
export interface Point {
  x: number;
  y: number;
}

export interface Word {
  text: string;
  /** From 0 to 1. */
  score: number;
  /** Clockwise, from the text's own top left. */
  box: [Point, Point, Point, Point];
}

export interface Line extends Word {
  words: Word[];
  /** Shared by lines that are read side by side. */
  row: number;
  /** Shared by the lines of a paragraph, or of a table. */
  block: number;
}

export interface Page {
  text: string;
  /** In reading order. */
  lines: Line[];
}

/** Red, green, blue and alpha, as in an `ImageData`. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray | Uint8Array;
}

async function pixelsOf(image: ImageBitmapSource | Pixels): Promise<Pixels> {
  const { width, height, data } = (image ?? {}) as Pixels;
  if (data instanceof Uint8ClampedArray || data instanceof Uint8Array)
    return { width, height, data };
  if (!globalThis.createImageBitmap) {
    throw new ShoalError("unsupported", "Node decodes no images: give {width, height, data}");
  }
  try {
    const bitmap = await createImageBitmap(image as ImageBitmapSource);
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context?.drawImage(bitmap, 0, 0);
    bitmap.close();
    return pixelsOf(context?.getImageData(0, 0, canvas.width, canvas.height) as ImageData);
  } catch (error) {
    throw new ShoalError("invalid", `cannot decode the image: ${messageOf(error)}`);
  }
}

export class Reader {
  readonly device: DeviceInfo;
  readonly #id: number;

  private constructor(id: number, device: DeviceInfo) {
    this.#id = id;
    this.device = device;
  }

  static async load(model: ModelSource = "ppocr-v6-small", options: LoadOptions = {}) {
    const { id, device } = await loadModel(engine, model, options);
    return new Reader(id, device);
  }

  /** From a file, an image, a canvas, a video or its frame, or pixels. */
  async read(image: ImageBitmapSource | Pixels, { signal }: { signal?: AbortSignal } = {}) {
    const request = { id: this.#id, pixels: await pixelsOf(image) };
    return engine.call<Page>("read", request, { device: this.device.kind, signal });
  }

  release(): void {
    engine.releaseModel(this.#id);
  }
}
