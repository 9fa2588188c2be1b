// What every entry point exports.

export { clearCache, type DeviceInfo, releaseAll } from "./engine.ts";
export { type ErrorKind, ShoalError } from "./error.ts";
export { configure, type Device, type Settings } from "./settings.ts";
