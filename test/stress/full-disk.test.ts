import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { cliOk, cliPath, exec, root, scratch, write } from "../support/cli.js";
import { configOf, mcpTool } from "../support/models.js";

describe.runIf(existsSync("/dev/full"))("output and input that do not fit", () => {
  const dir = scratch({
    ".mcp.json": configOf("shop"),
    "shop.json": { tools: [mcpTool("stock")] },
    "prints.ts": 'console.log("a"); console.log("b");',
    "exits.ts": 'console.log("a"); process.exit(0);',
  });
  const shell = (line) =>
    exec(dir, "sh", ["-c", `m() { "$NODE" "$CLI" "$@"; }; ${line}`], { env: { NODE: process.execPath, CLI: cliPath } });
  const read = (path) => readFileSync(join(dir, path), "utf8");
  beforeAll(() => cliOk(dir, []));

  test.each(["old.json", "link.json"])("--save %s keeps the old file, and prints the result", async (path) => {
    write(dir, { "old.json": "old" });
    if (path === "link.json") symlinkSync("old.json", join(dir, path));
    const preload = pathToFileURL(join(root, "fixtures/failing-disk.mjs"));
    // The first change makes sure of the folder, and the second writes the file.
    const args = ["--import", preload.href, cliPath, "call", "stock", "--save", path];
    const { code, stdout, stderr } = await exec(dir, process.execPath, args, { env: { FAIL_AT: "2" } });
    expect([code > 0, read("old.json")]).toEqual([true, "old"]);
    expect(stderr).toContain(`Cannot write ${path}: ENOSPC`);
    expect(stdout).toContain("stock");
    expect(readdirSync(dir).filter((name) => name.endsWith(".part"))).toEqual([]);
  });

  test("--save writes through a link to a new file, a FIFO and /dev/stdout", async () => {
    symlinkSync("new.json", join(dir, "dangling.json"));
    await cliOk(dir, ["call", "stock", "--save", "dangling.json"]);
    expect(lstatSync(join(dir, "dangling.json")).isSymbolicLink()).toBe(true);
    const want = expect.stringMatching(/^\{\n  "tool": "stock",[^]*\n\}\n$/);
    expect(read("new.json")).toEqual(want);
    expect((await shell("mkfifo pipe; cat pipe & m call stock --save pipe; wait")).stdout).toEqual(want);
    expect((await shell("m call stock --save /dev/stdout | cat")).stdout).toEqual(want);
    await shell("{ m call stock --save /dev/stdout; echo end; } >> log");
    expect(read("log").split(/(?=end\n$)/)).toEqual([want, "end\n"]);
  });

  test.each(["--version", "inspect", "call stock", "run --no-check prints.ts", "run --no-check exits.ts"])(
    "%s > /dev/full gives one line and fails",
    async (line) => {
      const { code, stderr } = await shell(`m ${line} > /dev/full`);
      expect(stderr).toMatch(/^error: Cannot write to the standard output: ENOSPC.*\n$/);
      expect(code).toBeGreaterThan(0);
    },
  );

  test("output that is cut off in its last write fails", async () => {
    const { code, stderr } = await shell("ulimit -f 1; m --help > cut.txt");
    expect(stderr).toContain("Cannot write to the standard output");
    expect(code).toBeGreaterThan(0);
  });

  test("stdin that never ends is refused at its limit", async () => {
    expect(await shell("m call stock - < /dev/zero")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("The standard input is past the limit of 128 MiB"),
    });
  });
});
