import { posix } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { catalogJson } from "../../../src/emit/emit-tree.js";
import { catalogPages } from "../../../src/emit/catalog/root-page.js";
import { tokenBound } from "../../../src/emit/catalog/token-bound.js";
import { LIMITS } from "../../../src/model/limits.js";
import { DEFAULT_OUTPUT } from "../../../src/model/output.js";
import { serverOf } from "../../support/models.js";

const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
const noise = (seed, numRuns, length) =>
  fc.sample(fc.string({ unit: "binary", minLength: length, maxLength: length }), { seed, numRuns });
const words = fc.sample(fc.stringMatching(/^[a-z]{4,9}$/), { seed: 1, numRuns: 400 });

/** The pages that links lead to from catalog.md, after checking that these are all of them and that each fits. */
async function browse(servers, detail = "summary") {
  const files = await catalogPages(servers, { ...DEFAULT_OUTPUT, detail });
  const depths = new Map([["catalog.md", 1]]);
  for (const [path, depth] of depths) {
    expect(tokens(files.get(path)), path).toBeLessThanOrEqual(2000);
    for (const [, link] of files.get(path).matchAll(/(?<!\\)\]\(([^)]+\.md)\)/g)) {
      const next = posix.join(posix.dirname(path), link);
      if (!depths.has(next)) depths.set(next, depth + 1);
    }
  }
  expect([...depths.keys()].sort()).toEqual([...files.keys()].sort());
  const listing = [...depths].filter(([path]) => /^- `/m.test(files.get(path)));
  return Object.assign(files, { depth: Math.max(...listing.map(([, depth]) => depth)) });
}

const manyTools = (count, tagOf = () => undefined) =>
  Array.from({ length: count }, (_, i) => ({
    name: `get_item_${i}`,
    description: words.slice(i % 390, (i % 390) + 6).join(" "),
    tags: tagOf(i),
  }));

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

test("a small tree has its signatures on the first page, which points to each server's instructions", async () => {
  const input = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
  const servers = [
    serverOf("post", [{ name: "track", description: "Track it.", input }], { instructions: "Use ids." }),
    serverOf("sky", ["forecast"]),
  ];
  const page = (await browse(servers)).get("catalog.md");
  expect(page).toContain(
    "## [post](post/catalog.md)\n\nRead [the server's instructions](post/catalog.md) first.\n\n- `track({ id: string }): unknown` Track it",
  );
  expect(page).toContain("## [sky](sky/catalog.md)\n\n- `forecast(");
  expect((await browse(servers, "names")).get("catalog.md")).not.toContain("track(");
});

test("summaries give way before signatures do", async () => {
  const page = (await browse([serverOf("shop", manyTools(100))])).get("catalog.md");
  expect(page.match(/^- `getItem\d+\(.*`$/gm)).toHaveLength(100);
});

test("small tags share pages when a page for each would need a second index, and every tag is named", async () => {
  const tags = words.slice(0, 150).map((word) => `The ${word}`);
  const files = await browse([
    serverOf(
      "chat",
      manyTools(600, (i) => [tags[i % 150]]),
    ),
  ]);
  expect(files.depth).toBe(3);
  expect(tags.filter((tag) => !files.get("chat/catalog.md").includes(tag))).toEqual([]);
});

test("a server with as many tools as the limit allows has each within three pages", async () => {
  const files = await browse([serverOf("big", manyTools(LIMITS.toolsPerServer), { instructions: "Use ids." })]);
  expect(files.depth).toBe(3);
  const labels = [...files.get("catalog.md").matchAll(/^ +- \[(.*)\]\(.*?\)(.*)/gm)].map(
    ([, name, note]) => name + note,
  );
  expect(labels.length).toBeGreaterThan(1);
  expect(new Set(labels).size).toBe(labels.length);
  expect(files.get("big/catalog/index.md")).toContain("Read [the server's instructions](../catalog.md) first.");
}, 60_000);

test("among many servers, the small ones go behind indexes that name them, and a large one does not", async () => {
  const small = words.slice(0, 300).map((word, i) => serverOf(`${word}${i}`, words.slice(i, i + 5)));
  const files = await browse([serverOf("big", manyTools(400)), ...small]);
  expect(files.depth).toBe(3);
  expect(files.get("catalog.md")).toContain("- [big](big/catalog.md)");
  expect(files.get("catalog.md")).toContain(`- [${small[0].name}, `);
});

test("where three pages cannot reach every tool, the first says to search", async () => {
  const large = serverOf(
    "big",
    manyTools(100, (i) => [`${words[i]} ${words[i + 100]}`]),
  );
  const files = await browse(words.slice(0, 150).map((word, i) => ({ ...large, name: `${word}-${i}` })));
  expect(files.depth).toBe(4);
  expect(files.get("catalog.md")).toContain("too many tools to browse quickly, so use `search`");
}, 60_000);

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
