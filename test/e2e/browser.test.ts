import { join } from "node:path";
import { expect, test } from "vitest";
import { chromiumPath } from "../support/chromium.js";
import { cliOk, root } from "../support/cli.js";
import { onLoopback } from "../support/loopback.js";
import { sessionProject } from "../support/session.js";

const PAGE = `<title>Shop</title><h1>Basket: empty</h1>
<button onclick="document.querySelector('h1').textContent = 'Basket: 1 item'">Add</button>`;

test.skipIf(!chromiumPath)("separate commands open a page, read it and click, in one real browser", async () => {
  const url = await onLoopback((_, response) => response.setHeader("content-type", "text/html").end(PAGE));
  const launchOptions = {
    executablePath: chromiumPath,
    headless: true,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  };
  const args = [join(root, "node_modules/@playwright/mcp/cli.js"), "--config", "browser.json"];
  const { dir } = await sessionProject({
    "browser.json": { browser: { browserName: "chromium", isolated: true, launchOptions } },
    ".mcp.json": { mcpServers: { browser: { command: "node", args } } },
  });
  await cliOk(dir, ["exec", `await servers.browser.browserNavigate({ url: "${url}" })`]);
  const snapshot = await cliOk(dir, ["call", "browserSnapshot"]);
  expect(snapshot).toContain("Basket: empty");
  const [, ref] = /button "Add" \[ref=(\w+)\]/.exec(snapshot);
  await cliOk(dir, ["call", "browserClick", `target=${ref}`]);
  expect(await cliOk(dir, ["exec", "await servers.browser.browserSnapshot()"])).toContain("Basket: 1 item");
});
