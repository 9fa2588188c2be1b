// Random f32 arrays, the same on every device. They are drawn when they are first computed.

import { record } from "./array.ts";
import type { Shape } from "./functions.ts";

export { seed } from "./array.ts";

export const uniform = (shape: Shape) => record("uniform", [shape], true);
export const normal = (shape: Shape) => record("normal", [shape], true);
