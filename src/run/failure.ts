import { existsSync, readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { builtFile } from "../platform/installation.js";
import { decodeLossy } from "../model/encoding.js";
import { GENERATED_MARK } from "../model/output.js";
import type { Script } from "./script.js";

const FRAME = /^\s+at (?:.*? \(|async )?((?:file:|\/|[A-Za-z]:\\).*):(\d+):\d+\)?$/;
const NODE_FRAME = /^\s+at (?:.* \(|async )?node:.*\d\)?$/;
const FRAMES_SHOWN = 3;
const LINE_CHARACTERS = 160;

/** Formats an error that the script did not catch, leaving out the stack frames of Node and of mcp-project. */
export function describeFailure(error: unknown, script: Script): string {
  if (isOurs(error))
    return [`${error.name}: ${error.message}`, ...usersFrames(error, script).slice(0, FRAMES_SHOWN)].join("\n");
  const isOwnFrame = (line: string): boolean => frameOf(line)?.path.startsWith(builtFile("") + sep) ?? false;
  const lines = inspect(error).split("\n");
  if (error instanceof SyntaxError && /module '[^.].*' does not provide an export named/.test(error.message)) {
    lines.push("If the package is CommonJS, import its default and take the name from that.");
  }
  return lines.filter((line) => !NODE_FRAME.test(line) && !isOwnFrame(line)).join("\n");
}

export function exitCodeOf(error: unknown): number {
  return isOurs(error) && "exitCode" in error && error.exitCode === 3 ? 3 : 1;
}

/** Errors are recognised by name, because a package that the script uses may bring another copy of the classes. */
function isOurs(error: unknown): error is Error {
  return error instanceof Error && (error.name === "ToolError" || error.name === "ProjectError");
}

function usersFrames({ stack = "", message }: Error, script: Script): string[] {
  // The message is skipped, because a server's text in it may look like a stack frame and make us read a file.
  const start = stack.indexOf(message);
  const lines = start < 0 ? [] : stack.slice(start + message.length).split("\n");
  return lines.flatMap((text) => {
    const frame = frameOf(text);
    if (!frame || isLibrary(frame.path) || (frame.path !== script.path && !existsSync(frame.path))) return [];
    const source = frame.path === script.path ? script.text : decodeLossy(readFileSync(frame.path));
    if (source.startsWith(`// ${GENERATED_MARK}`)) return [];
    const code = source.split("\n")[frame.line - 1]?.trim().slice(0, LINE_CHARACTERS) ?? "";
    return [`    at ${relative(".", frame.path)}:${frame.line}  ${code}`];
  });
}

function isLibrary(path: string): boolean {
  return path.startsWith(builtFile("") + sep) || path.includes(`${sep}node_modules${sep}`);
}

function frameOf(text: string): { path: string; line: number } | undefined {
  const [, place, line] = FRAME.exec(text) ?? [];
  if (place === undefined) return undefined;
  try {
    return { path: place.startsWith("file:") ? fileURLToPath(place) : place, line: Number(line) };
  } catch {
    return undefined;
  }
}
