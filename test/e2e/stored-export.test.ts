// The stored export holds the manifest and src/ that version 0.1.0 wrote. Its lib/ is left out for size.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit } from "../../src/export/verify/audit.js";
import { readManifest } from "../../src/export/write-export.js";
import { cli, cliOk, readTree, root, scratch, write } from "../support/cli.js";

const STORED = join(root, "fixtures/stored/format-1");
const TOOL = "src/tools/pets/getPet.ts";
const EXPORT = ["export", "old", "--openapi", "pets.json", "--no-verify"];

function stored() {
  const dir = scratch();
  cpSync(join(STORED, "export"), dir, { recursive: true });
  cpSync(join(STORED, "project/pets.json"), join(dir, "pets.json"));
  const old = join(dir, "old");
  const append = (path, text) => write(old, { [path]: (readTree(old)[path] ?? "") + text });
  return { dir, old, append };
}

test("the audit looks for validation where each version has it", async () => {
  const { dir, old } = stored();
  write(old, { ".gitignore": ".env\n" });
  expect(audit(old, readManifest(old))).toEqual(["lib/runtime/gateway.ts:1: input is not validated."]);
  write(old, { "lib/runtime/gateway.ts": "argumentCheck(schema);" });
  expect(audit(old, readManifest(old))).toEqual([]);

  rmSync(join(old, "lib"), { recursive: true });
  await cliOk(dir, EXPORT);
  const manifest = readManifest(old);
  expect(audit(old, manifest)).toEqual([]);
  write(old, { [manifest.validator]: "" });
  expect(audit(old, manifest)).toEqual([`${manifest.validator}:1: input is not validated.`]);
});

test("a stored plan exported over a stored export gives a new export, and an edited tool is kept", async () => {
  const { dir, old, append } = stored();
  append(TOOL, "// Mine.\n");
  const edited = readTree(old)[TOOL];
  await cliOk(dir, [...EXPORT, "--plan", "mcp-project.plan.json"]);
  await cliOk(dir, EXPORT.with(1, "new/old"));
  expect(readTree(old)).toEqual({ ...readTree(join(dir, "new/old")), [TOOL]: edited });
});

test.each([
  ["src/main.ts", "// Mine.\n"],
  ["lib/runtime/gateway.ts", "// Mine.\n"],
  ["src/mine.ts", 'import type { Gateway } from "../lib/runtime/gateway.js";\n'],
  ["package.json", '{ "dependencies": {} }'],
])("a change to %s that needs the old lib/ stops the export before it writes", async (path, text) => {
  const { dir, old, append } = stored();
  append(path, text);
  const before = readTree(old);
  const { code, stderr } = await cli(dir, EXPORT);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`depend on it: ${path}. Nothing was written.\n`)]);
  expect(readTree(old)).toEqual(before);

  rmSync(join(old, path));
  await cliOk(dir, EXPORT);
  append(path.startsWith("lib/") ? readManifest(old).validator : path, "\n");
  await cliOk(dir, EXPORT);
});
