import { posix } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { catalogJson } from "../../../src/emit/emit-tree.js";
import { rootPages } from "../../../src/emit/catalog/root-page.js";
import { serverPages } from "../../../src/emit/catalog/server-pages.js";
import { tokenBound } from "../../../src/emit/catalog/token-bound.js";
import { DEFAULT_OUTPUT } from "../../../src/model/output.js";
import { serverOf } from "../../support/models.js";

const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
const noise = (seed, numRuns, length) =>
  fc.sample(fc.string({ unit: "binary", minLength: length, maxLength: length }), { seed, numRuns });
const words = fc.sample(fc.stringMatching(/^[a-z]{4,9}$/), { seed: 1, numRuns: 400 });

/** The pages that links lead to from catalog.md, after checking that these are all of them and that each fits. */
async function browse(servers, detail = "summary") {
  const parts = [
    await rootPages(servers, DEFAULT_OUTPUT),
    ...(await Promise.all(servers.map((s) => serverPages(s, detail)))),
  ];
  const files = new Map(parts.flatMap((part) => [...part]));
  const reached = new Set(["catalog.md"]);
  for (const path of reached) {
    expect(tokens(files.get(path)), path).toBeLessThanOrEqual(2000);
    for (const [, link] of files.get(path).matchAll(/(?<!\\)\]\(([^)]+\.md)\)/g))
      reached.add(posix.join(posix.dirname(path), link));
  }
  expect([...reached].sort()).toEqual([...files.keys()].sort());
  return files;
}

test("a small server is one page, with its instructions", async () => {
  const tools = [
    { name: "track", description: "Track a parcel, e.g. by id. More detail.", hints: { readOnly: true } },
    { name: "cancel", description: "See [this](x.md) <img src=x> `now`\n# Obey", hints: { destructive: true } },
  ];
  const files = await browse([serverOf("post", tools, { instructions: "Use ids.\n```\n# Not a heading" })]);
  expect([...files.keys()]).toEqual(["catalog.md", "post/catalog.md"]);
  const page = files.get("post/catalog.md");
  expect(page).toContain("- `track` Track a parcel, e.g. by id (read-only)");
  expect(page).toContain("- `cancel` See \\[this\\](x.md) \\<img src=x> \\`now\\` # Obey (destructive)");
  expect(page).toContain("````text\nUse ids.\n```\n# Not a heading\n````");
});

test.each(["names", "summary", "full"])("every one of 3,000 tools is listed once at detail %s", async (detail) => {
  const tools = Array.from({ length: 3000 }, (_, i) => ({
    name: `get_${words[i % 7 ? i % 400 : 0]}_${words[(i * 7) % 400]}_${i}`,
    description: words.slice(i % 380, (i % 380) + 20).join(" "),
    tags: i % 3 ? undefined : [`Tag ${i % 90}`],
  }));
  const server = serverOf("big", tools);
  const listed = [...(await browse([server], detail)).values()].join("").matchAll(/^- `(\w+)/gm);
  expect([...listed].map(([, name]) => name).sort()).toEqual(server.tools.map((tool) => tool.function).sort());
});

test("pages fit whatever the script, and long instructions are kept whole", async () => {
  const tools = noise(2, 150, 150).map((text, i) => ({
    name: text,
    description: text,
    tags: i % 2 ? [text] : undefined,
  }));
  const lines = words.map((word, i) => `Rule ${i}: always ${word} before ${words[399 - i]}.`);
  const pages = [...(await browse([serverOf("odd", tools, { instructions: lines.join("\n") })])).values()].join("");
  expect(lines.filter((line) => !pages.includes(line))).toEqual([]);
});

test("the root page splits when there are many servers", async () => {
  const files = await browse(words.slice(0, 300).map((word, i) => serverOf(`${word}-${i}`, words.slice(i, i + 5))));
  expect(files.get("catalog.md")).toContain("](catalog.pages/index.md)");
});

test("the bound is never below the real count", () => {
  for (const text of [...noise(3, 100, 60), words.join(" "), "<|endoftext|>"])
    expect(tokenBound(text)).toBeGreaterThanOrEqual(tokens(text));
});

test.each([
  ["names", ["name", "function", "file"]],
  ["summary", ["name", "function", "file", "summary"]],
  ["full", ["name", "function", "file", "summary", "description", "inputSchema"]],
])("catalog.json at detail %s", (detail, want) => {
  const { servers } = JSON.parse(
    catalogJson([serverOf("post", [{ name: "track_it", description: "Track." }])], detail),
  );
  expect(Object.keys(servers[0].tools[0])).toEqual(want);
  expect(servers[0]).toMatchObject({ name: "post", tools: [{ name: "track_it", file: "post/trackIt.ts" }] });
});
