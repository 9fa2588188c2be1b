// node runner.ts BROWSER [webgpu]: for tests/js. Each line of input names a page, and a module to
// run in a new tab on it. Each line of output is what that module's default export gave.

import { createInterface } from "node:readline";
import { launch } from "./browser.ts";

const browser = await launch(process.argv[2], process.argv[3] === "webgpu");
for await (const line of createInterface({ input: process.stdin })) {
  const { page, module, quota, screenshot } = JSON.parse(line);
  const tab = await browser.newPage();
  tab.on("console", (message) => console.error(message.text()));
  tab.on("pageerror", (error) => console.error(error));
  try {
    await tab.goto(page);
    if (quota) {
      const limit = { origin: new URL(page).origin, quotaSize: quota };
      await (await tab.createCDPSession()).send("Storage.overrideQuotaForOrigin", limit);
    }
    console.log(await tab.evaluate(async (url) => (await import(url)).default, module));
    if (screenshot) await tab.screenshot({ path: screenshot, fullPage: true });
  } catch (error) {
    console.log(JSON.stringify({ failure: String(error) }));
  }
  await tab.close();
}
await browser.close();
