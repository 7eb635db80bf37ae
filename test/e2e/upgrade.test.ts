import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, cliOk, readTree, root, scratch, write } from "../support/cli.js";
import { configOf } from "../support/models.js";

function storedProject() {
  const dir = scratch({ ".mcp.json": configOf("shop") });
  cpSync(join(root, "fixtures/stored/format-1/project"), dir, { recursive: true });
  return dir;
}
const edit = (dir, path, from, to) => write(dir, { [path]: readTree(dir)[path].replace(from, to) });
const check = async (dir, ...flags) => JSON.parse((await cli(dir, ["--check", "--json", ...flags])).stdout);

test("--check says when only an upgrade explains the drift, until the tree is generated again", async () => {
  const dir = storedProject();
  expect(await cli(dir, ["--check"])).toMatchObject({ code: 1, stdout: expect.stringContaining("an earlier version") });
  expect(await check(dir, "--offline")).toMatchObject({ drift: true, upgradeOnly: true });
  await cliOk(dir, ["--offline"]);
  expect(await check(dir, "--offline")).toMatchObject({ drift: false, upgradeOnly: false });
  edit(dir, "servers/catalog.md", "# Tools", "# Ours");
  expect(await cli(dir, ["--check", "--offline"])).toMatchObject({
    code: 1,
    stdout: expect.not.stringContaining("version"),
  });
});

test.each([
  ["a source", (dir) => edit(dir, "pets.json", '"Pets"', '"Animals"'), []],
  ["an option", () => {}, ["--offline", "--detail", "full"]],
  ["the shapes", (dir) => edit(dir, "servers/mcp-project.shapes.json", '"number"', '"string"')],
  ["an edited tool", (dir) => edit(dir, "servers/pets/getPet.ts", /$/, "// Mine\n")],
  ["an edited client", (dir) => edit(dir, "servers/client.ts", "pets.example", "cats.example")],
  ["an edited catalog", (dir) => edit(dir, "servers/catalog.md", /$/, "Mine\n")],
  ["an edited list of tools", (dir) => edit(dir, "servers/shop/catalog.md", "Counts", "Weighs")],
  ["a deleted file", (dir) => rmSync(join(dir, "servers/catalog.md"))],
])("--check does not blame the upgrade for %s", async (_, change, flags = ["--offline"]) => {
  const dir = storedProject();
  change(dir);
  expect(await check(dir, ...flags)).toMatchObject({ drift: true, upgradeOnly: false });
});

test("a tree in which the upgrade changes no file keeps a lock file with no layout", async () => {
  const dir = storedProject();
  await cliOk(dir, ["--offline", "--catalog", "none", "--client-import", "../mine.js"]);
  expect(JSON.parse(readTree(dir)["servers/mcp-project.lock.json"])).not.toHaveProperty("layout");
});
