// Starts the system's browsers, for the tests and the benchmarks.

import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

const onPath = (name: string) => execFileSync("which", [name], { encoding: "utf8" }).trim();

/** With `hasWebGpu`, a machine that has no GPU gets a software adapter. */
export function launch(name: string, hasWebGpu: boolean) {
  const protocolTimeout = 1_800_000;
  if (name === "firefox") {
    const extraPrefsFirefox = {
      "dom.webgpu.enabled": hasWebGpu,
      "gfx.webgpu.ignore-blocklist": hasWebGpu,
      "media.autoplay.default": 0,
    };
    const executablePath = onPath("firefox-esr");
    return puppeteer.launch({ browser: name, executablePath, extraPrefsFirefox, protocolTimeout });
  }
  return puppeteer.launch({
    executablePath: onPath("chromium-headless-shell"),
    headless: "shell",
    protocolTimeout,
    args: [
      "--disable-quic",
      "--no-proxy-server",
      "--autoplay-policy=no-user-gesture-required",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...(hasWebGpu ? ["--enable-unsafe-webgpu", "--disable-gpu-watchdog"] : []),
    ],
  });
}
