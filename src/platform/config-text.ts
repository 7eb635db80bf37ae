import { getNodeValue, parseTree, printParseErrorCode, type ParseError } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { ProjectError } from "../model/errors.js";
import { nestsDeeperThan } from "../model/json.js";
import { LIMITS, tooDeep } from "../model/limits.js";
import { splitWords } from "../model/names.js";
import { shownPath } from "../model/paths.js";
import { positionIn } from "../model/text.js";

export function parseConfig(text: string, file: string): unknown {
  const label = shownPath(file);
  let value: unknown;
  try {
    value = /\.toml$/i.test(file) ? parseToml(text, { integersAsBigInt: "asNeeded" }) : parseJsonc(text, label);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The library's message quotes the line, which may hold a secret.
    const reason = `${label} is not valid TOML at line ${error.line}, column ${error.column}.`;
    throw new ProjectError("bad-input", reason, "Fix it there.");
  }
  if (nestsDeeperThan(value, LIMITS.schemaDepth)) throw tooDeep(label, LIMITS.schemaDepth);
  return value;
}

/** `levels` is the nesting limit to report if the text is so deep that the parser runs out of stack. */
export function parseJsonc(text: string, label: string, levels: number = LIMITS.schemaDepth): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    value = tree && getNodeValue(tree);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw tooDeep(label, levels);
  }
  const [first] = errors;
  if (!first) return value;
  // The line itself is not quoted: it may hold a secret.
  const place = positionIn(text, first.offset);
  const code = printParseErrorCode(first.error);
  const fix =
    code === "InvalidEscapeCharacter"
      ? "Write each backslash of a path twice, or use forward slashes."
      : "Fix it there. Comments and trailing commas are fine; names and strings need straight double quotes.";
  const problem = splitWords(code).join(" ").toLowerCase();
  throw new ProjectError("bad-input", `${label} is not valid JSON at ${place}: ${problem}.`, fix);
}
