import { homedir } from "node:os";
import { join } from "node:path";
import { cacheName } from "./platform.ts";

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), cacheName);
