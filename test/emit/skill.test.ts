import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { catalogPages } from "../../src/emit/catalog/root-page.js";
import { skillFile } from "../../src/emit/skill.js";
import { DEFAULT_OUTPUT } from "../../src/model/output.js";
import { serverOf } from "../support/models.js";

const connection = { kind: "mcp", target: { via: "url", url: "https://tools.example" } };
const browser = serverOf("playwright", ["browser_navigate", "browser_click", "browser_snapshot"], { connection });
const yard = serverOf("my-yard", ["water_plant", "get_plant"], { connection });
const commands = serverOf("commands", [{ name: "build", binding: { kind: "command", command: "npm run build" } }], {
  connection: { kind: "none" },
});

const skillOf = (servers, options = {}, fromProject = "servers") =>
  skillFile(
    servers,
    { ...DEFAULT_OUTPUT, ...options },
    { name: "tools", fromSkill: `../../../${fromProject}`, fromProject },
  );
const descriptionOf = (servers) => parse(skillOf(servers).split("---\n")[1]).description;

test.each([
  { servers: [browser], want: ["search", "exec", "session", "run"] },
  { servers: [browser, commands], want: ["search", "exec", "session", "run"] },
  { servers: [browser], options: { clientImport: "../mine.js" }, want: ["search"] },
  { servers: [serverOf("connected", ["go"])], want: ["search"] },
  { servers: [commands], want: ["search"] },
])("the skill and the catalog teach only what works: %#", async ({ servers, options, want }) => {
  const catalog = (await catalogPages(servers, { ...DEFAULT_OUTPUT, ...options })).get("catalog.md");
  for (const text of [skillOf(servers, options), catalog]) {
    expect([...text.matchAll(/npx mcp-project (\w+)/g)].map(([, command]) => command)).toEqual(want);
    expect(text.includes("import {")).toBe(servers[0] !== commands);
  }
});

test("the skill of one server is within 300 tokens, and names a tree that is not ./servers", () => {
  const skill = skillOf([yard], {}, "src/my tools");
  expect(countTokens(skill)).toBeLessThanOrEqual(300);
  for (const command of ["search", "exec", "session stop"]) expect(skill).toContain(`${command} -o 'src/my tools'`);
  expect(skill).toContain('servers["a-b"]');
  expect(skillOf([browser])).not.toMatch(/ -o |servers\["/);
});

test("the description says what the servers are for, or else what their tools are about", () => {
  expect(descriptionOf([browser, yard])).toContain("a web browser (playwright), my-yard (plant, water)");
});

test("the description of many servers stays within the format's limit, and keeps their purposes", () => {
  const description = descriptionOf([
    ...Array.from({ length: 200 }, (_, i) => ({ ...yard, name: `yard${i}` })),
    browser,
  ]);
  expect(description.length).toBeLessThanOrEqual(1024);
  expect(description).toContain("a web browser");
});
