import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "./user-folders.js";

// A cache only saves time, so one that cannot be read or written is the same as none.
const MAX_ENTRIES = 64;
/** An entry ends with this word and its length, so that a truncated entry can be recognised and ignored. */
const END = "end";

export function digest(parts: readonly (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256")).digest("hex");
}

/** `key` is a digest of all that the value depends on. */
export function readCached(key: string): unknown {
  const lineAt = readCachedLines(key);
  return lineAt && JSON.parse(lineAt(0));
}

export function writeCached(key: string, value: unknown): void {
  writeCachedLines(key, [JSON.stringify(value)]);
}

/** Returns a function that gives a line by its number, so that only the lines that are needed get decoded. */
export function readCachedLines(key: string): ((line: number) => string) | undefined {
  try {
    const bytes = readFileSync(join(cacheFolder(), `${key}.json`));
    const starts = [0];
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, end + 1)) starts.push(end + 1);
    const isWhole = bytes.toString("utf8", starts.at(-1)) === `${END} ${starts.at(-1)}`;
    return isWhole ? (line) => bytes.toString("utf8", starts[line], starts[line + 1]) : undefined;
  } catch {
    return undefined;
  }
}

export function writeCachedLines(key: string, lines: readonly string[]): void {
  try {
    const folder = cacheFolder();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `${key}.json`);
    const text = `${lines.join("\n")}\n`;
    writeFileSync(`${path}.${process.pid}`, `${text}${END} ${Buffer.byteLength(text)}`);
    renameSync(`${path}.${process.pid}`, path);
    const entries = readdirSync(folder)
      .filter((name) => /^[\da-f]{64}\.json/.test(name))
      .map((name) => ({ name, time: statSync(join(folder, name)).mtimeMs }));
    for (const { name } of entries.sort((a, b) => b.time - a.time).slice(MAX_ENTRIES)) rmSync(join(folder, name));
  } catch {
    // The value will be computed again next time.
  }
}
