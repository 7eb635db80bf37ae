import { resolve } from "node:path";
import { expect, test } from "vitest";
import { redact } from "../../src/secrets/redact.js";
import { resolveTarget } from "../../src/runtime/endpoints/resolve-target.js";

const project = resolve("fixtures/configs/project");
const at = (target, env = {}) => resolveTarget(target, { treeDir: resolve(project, "not-made-yet"), env });
const entry = (path, name, env) => at({ via: "config", path: `../${path}`, entry: name }, env);

test("a command gets the whole environment, and runs in its recorded folder", () => {
  const target = { via: "stdio", command: "srv", args: ["${workspaceFolder}"], cwd: "..", env: { A: "${B}!" } };
  expect(at(target, { A: "old", B: "b", PWD: "/elsewhere", GONE: undefined })).toEqual({
    type: "stdio",
    command: "srv",
    args: [project],
    cwd: project,
    env: { A: "b!", B: "b", PWD: project },
    label: "srv ${workspaceFolder}",
    secrets: [],
  });
});

test("only secret values are hidden", () => {
  const env = { DIR: "notes-2024", MODEL: "gpt-4o", PORT: "543210", A_TOKEN: "swordfish", B_KEY: "inherited-77" };
  const args = ["${DIR}", "${MODEL}", "${PORT}", "${A_TOKEN}", "db://u:p%21word@h"];
  const { secrets } = at({ via: "stdio", command: "srv", args, cwd: "." }, env);
  expect(redact(`${Object.values(env).join(" ")} p!word`, secrets)).toBe("notes-2024 gpt-4o 543210 *** *** ***");
});

test("a header's value is hidden unless it is plainly a setting", () => {
  const headers = { "X-Team": "engineering", "X-Api-Version": "2025-01-01", "X-Ticket": "id=${T}" };
  const { secrets } = at({ via: "url", url: "https://h.example", headers }, { T: "open-sesame" });
  expect(redact("engineering 2025-01-01 open-sesame", secrets)).toBe("engineering 2025-01-01 ***");
});

test("a URL's user and password become a header", () => {
  const endpoint = at({ via: "url", url: "https://ada:p%40ss%zz@h.example/mcp" });
  const credentials = btoa("ada:p@ss%zz");
  expect(endpoint).toMatchObject({
    url: "https://h.example/mcp",
    headers: { Authorization: `Basic ${credentials}` },
    label: "https://ada:***@h.example/mcp",
  });
  expect(redact(`${credentials} p@ss%zz`, endpoint.secrets)).toBe("*** ***");
});

test.each([
  { given: { url: "h.example/mcp?key=hidden" }, want: "not a valid http" },
  { given: { url: "ada:hidden@h.example/mcp" }, want: "not a valid http" },
  { given: { url: "ftp://u:hidden@h" }, want: "not a valid http" },
  { given: { url: "https://u:hidden@h", headers: { authorization: "hidden" } }, want: "Keep one" },
  { given: { headers: { "Bearer hidden": "x" } }, want: "name that HTTP does not allow" },
  { given: { headers: { "X-Key": "hidden\r\nHost: x" } }, want: "header X-Key" },
  { given: { headers: { "X-Key": "Bearer\u00a0hidden" } }, want: "no-break space" },
  { given: { headers: { "X-Key": "hidden…" } }, want: "header X-Key" },
  { given: { headers: { "X-Key": "hidden", "x-key": "b" } }, want: "given twice" },
  { given: { headers: { Authorization: "Bearer $TOKEN" } }, want: "Write ${NAME}" },
  { given: { headers: { "X-Key": "{env:KEY}" } }, want: "Write ${NAME}" },
  { given: { url: "${A}/mcp", headers: { "X-Key": "${B}" } }, want: "A, B are not set" },
])("refuses $given without printing a secret", ({ given, want }) => {
  const attempt = () => at({ via: "url", url: "https://h.example", ...given });
  expect(attempt).toThrow(want);
  expect(attempt).not.toThrow("hidden");
});

test("an entry gets only its own variables, and its cwd is the project's", () => {
  const { cwd, env } = entry(".mcp.json", "mirror", { OTHER: "x" });
  expect({ cwd, env }).toEqual({ cwd: resolve(project, "tools"), env: { MIRROR_MODE: "calm" } });
});

test("a config in a host's folder belongs to the folder above", () => {
  const args = [`${project}/tools/mirror.mjs`, "--depth", "3"];
  expect(entry(".cursor/mcp.json", "mirror")).toMatchObject({ cwd: project, args });
  expect(entry(".cursor/mcp.json", "tickets", { TICKETS_TOKEN: "t\n" }).headers).toEqual({ Authorization: "Bearer t" });
});

test("inputs and envFile are read", () => {
  expect(entry(".vscode/mcp.json", "mirror", { MCP_INPUT_MIRROR_TOKEN: "t0ken" })).toMatchObject({
    args: ["tools/mirror.mjs", "left"],
    env: { MIRROR_MODE: "from file", MIRROR_TOKEN: "t0ken" },
    secrets: ["t0ken"],
  });
});

test.each([
  { given: [".mcp.json", "retired"], want: "is disabled" },
  { given: [".mcp.json", "constructor"], want: 'has no server "constructor"' },
  { given: ["gone.json", "a"], want: "there is no such file" },
  { given: ["tools", "a"], want: "it is a folder" },
])("refuses the entry $given", ({ given, want }) => {
  expect(() => entry(...given)).toThrow(want);
});
