import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";
import { readText } from "../platform/disk.js";

export interface Script {
  /** Symbolic links are resolved. A script from stdin has a path at which there is no file. */
  path: string;
  text: string;
}

const SCRIPT_NAME = /\.([cm]?[jt]s|tsx)$/;

/** The script counts as a file of the current folder, so its imports and its tsconfig.json are found from there. */
export function scriptFromStdin(text: string): Script {
  return { path: join(realpathSync("."), "[stdin].ts"), text };
}

export function readScript(name: string): Script {
  const fix = "Give the path of a TypeScript file, as in: mcp-project run task.ts";
  let path: string;
  try {
    path = realpathSync(name);
    accessSync(path, constants.R_OK);
  } catch (error) {
    const cause = systemCodeOf(error) === "ENOENT" ? "does not exist." : `cannot be read: ${messageOf(error)}`;
    throw new ProjectError("bad-input", `The script ${name} ${cause}`, fix);
  }
  if (!statSync(path).isFile() || !SCRIPT_NAME.test(path)) {
    const isMiscased = SCRIPT_NAME.test(path.toLowerCase()) && !SCRIPT_NAME.test(path);
    const advice = isMiscased ? "TypeScript wants its extension in lower case. Rename it." : fix;
    throw new ProjectError("bad-input", `${name} is not a TypeScript or JavaScript file.`, advice);
  }
  // This rejects a file that is not valid text, which the compiler would report as many syntax errors.
  return { path, text: readText(path, "script") };
}
