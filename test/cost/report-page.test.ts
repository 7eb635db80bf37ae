import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeEach, expect, test } from "vitest";
import { reportPage } from "../../src/cost/report/report-page.js";
import { DEFAULT_OUTPUT } from "../../src/model/output.js";
import { analyzeServers } from "../../src/cost/analyze.js";
import { chromiumPath, launchChromium } from "../support/chromium.js";
import { scratch } from "../support/cli.js";
import { serverOf } from "../support/models.js";

const MARKUP = `<!--<script></script><img src="x.png" onerror="document.title='ran'"><b>bold</b> &amp;`;
const notes = serverOf("notes", [
  { name: "archive", description: "Put a note away." },
  { name: "render", description: MARKUP },
  { name: "write", description: "Write a long note. ".repeat(200) },
]);
const bulk = serverOf(
  "bulk",
  Array.from({ length: 60 }, (_, i) => `job${i + 10}`),
);
const analysis = await analyzeServers([bulk, notes], [notes], DEFAULT_OUTPUT);
const url = pathToFileURL(join(scratch({ "r.html": await reportPage(analysis, [MARKUP]) }), "r.html")).href;

let browser, page, requests, errors;
const names = () => page.locator("#rows code").allTextContents();

beforeEach(async ({ skip }) => {
  skip(!chromiumPath, "there is no chromium on PATH");
  browser ??= await launchChromium();
  page = await browser.newPage();
  [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => errors.push(message.text())).on("pageerror", (error) => errors.push(error));
  await page.goto(url);
  return () => page.close();
}, 60_000);
afterAll(() => browser?.close());

test("markup stays text, and the page loads nothing", async () => {
  await page.locator("summary", { hasText: "render" }).press("Enter");
  expect(await page.locator("details[open] p").innerText()).toBe(MARKUP);
  expect(await page.locator("main > .note").innerText()).toBe(MARKUP);
  expect(await page.locator("img, b").count()).toBe(0);
  expect({ requests, errors }).toEqual({ requests: [url], errors: [] });
});

test("its policy refuses any other script", async () => {
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
});

test("sorts from the keyboard, figures as numbers", async () => {
  await page.getByLabel("Selected only").press("Space");
  expect(await names()).toEqual(["write", "render", "archive"]);
  await page.getByRole("button", { name: "Model tokens" }).press("Enter");
  expect(await names()).toEqual(["archive", "render", "write"]);
  await page.getByRole("button", { name: "Tool" }).press("Enter");
  await page.keyboard.press("Enter");
  expect(await names()).toEqual(["write", "render", "archive"]);
  expect(await page.locator("th[aria-sort=descending]").textContent()).toBe("Tool");
});

test("filters by words and by server, and shows more on request", async () => {
  expect(await names()).toHaveLength(50);
  await page.getByRole("button", { name: "Show more" }).press("Enter");
  expect(await names()).toHaveLength(63);
  await page.getByLabel("Filter tools").fill("AWAY note");
  expect(await names()).toEqual(["archive"]);
  await page.getByLabel("Server", { exact: true }).selectOption("bulk");
  expect(await page.getByRole("status").textContent()).toBe("No tool matches");
});

test("follows the colour scheme and fits a narrow screen", async () => {
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.setViewportSize({ width: 340, height: 700 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(340);
});
