import { runInNewContext } from "node:vm";
// @ts-expect-error Sucrase's public API gives no tokens, and the types of its parser are in another folder.
import { parse } from "sucrase/dist/esm/parser/index.js";
// @ts-expect-error The same holds for its tokenizer.
import { IdentifierRole, isDeclaration } from "sucrase/dist/esm/parser/tokenizer/index.js";
import type { File } from "sucrase/dist/types/parser/index.js";
import { ProjectError } from "../../model/errors.js";
import { shownPath } from "../../model/paths.js";
import { GLOBAL_TYPES } from "../engine/globals/index.js";

const READS = [IdentifierRole.Access, IdentifierRole.ObjectShorthand];

/**
 * A script that imports from the tree is type-checked with Node's types, which declare more than the sandbox has.
 * This refuses a file that reads such a global, unless the file also declares the name or tests it with `typeof`.
 */
export function refuseMissingGlobals(source: string, path: string): void {
  const missing = missingGlobals();
  const tokens = (parse(source, false, true, false) as File).tokens.filter(({ isType }) => !isType);
  const texts = tokens.map(({ start, end }) => source.slice(start, end));
  for (const [i, token] of tokens.entries())
    if (isDeclaration(token) || texts[i - 1] === "typeof") missing.delete(texts[i] ?? "");
  const at = tokens.findIndex(({ identifierRole }, i) => READS.includes(identifierRole) && missing.has(texts[i] ?? ""));
  if (at < 0) return;
  const line = source.slice(0, tokens[at]?.start).split("\n").length;
  const reason = `${shownPath(path)}:${line} uses ${texts[at]}, which the sandbox does not have, so nothing was run.`;
  throw new ProjectError("type-check", reason, "Do without it, or skip the check with --no-check.");
}

function missingGlobals(): Set<string> {
  const names = new Set([...Object.getOwnPropertyNames(globalThis), "__dirname", "__filename"]);
  // A new context has only the globals of the language, and WebAssembly.
  for (const name of runInNewContext("Object.getOwnPropertyNames(globalThis)") as string[]) names.delete(name);
  for (const [, name = ""] of GLOBAL_TYPES.matchAll(/\bdeclare \w+ (\w+)/g)) names.delete(name);
  return names.add("WebAssembly").add("Atomics");
}
