import { spawn } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(root, "dist", "cli.js");

const scratchFolders: string[] = [];
afterAll(() => scratchFolders.forEach((dir) => rmSync(dir, { recursive: true, force: true })));

/** An empty folder, removed after the test file. An object among `files` is written as JSON. */
export function scratch(files: Record<string, string | object> = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "mcp-project-test-")));
  scratchFolders.push(dir);
  write(dir, files);
  return dir;
}

export function write(dir: string, files: Record<string, string | object>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Makes `mcp-project` resolvable from the folder, as an install would. */
export function linkPackage(dir: string) {
  mkdirSync(join(dir, "node_modules"), { recursive: true });
  symlinkSync(root, join(dir, "node_modules", "mcp-project"), "junction");
}

/** Every file under a folder, by its path with forward slashes. */
export function readTree(dir: string): Record<string, string> {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  return Object.fromEntries(
    paths.map((path) => [relative(dir, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]),
  );
}

export interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  /** In milliseconds, after which the program is ended. */
  timeout?: number;
}

/** Runs a program without blocking, so that servers inside the test process go on answering. */
export async function exec(cwd: string, command: string, args: string[], { env, input, timeout }: RunOptions = {}) {
  const child = spawn(command, args, { cwd, timeout, env: { ...process.env, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const closed = new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
  return { code, stdout, stderr };
}

/** Runs the built CLI. */
export const cli = (cwd: string, args: string[], options?: RunOptions) =>
  exec(cwd, process.execPath, [cliPath, ...args], options);

/** Runs the built CLI and gives its stdout; a failure fails the test with what it said. */
export async function cliOk(cwd: string, args: string[], options?: RunOptions) {
  const { code, stdout, stderr } = await cli(cwd, args, options);
  if (code !== 0) throw new Error(`mcp-project ${args.join(" ")} exited with ${code}:\n${stderr}${stdout}`);
  return stdout;
}
