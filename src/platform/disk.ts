import { readFileSync, realpathSync, statSync, type Stats } from "node:fs";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";
import { LIMITS, tooLarge } from "../model/limits.js";
import { shownPath } from "../model/paths.js";
import { decodeText } from "../model/text.js";

// A path that cannot be examined counts as absent here. Whoever goes on to read it gets the reason.

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() === true;
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() === true;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** What lies behind any symbolic links, or the path itself where nothing does. */
export function behindLinks(path: string): string {
  return statsOf(path) ? realpathSync(path) : path;
}

const READ_FAULTS = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "it is a folder"],
  ["EACCES", "permission is denied"],
]);

/** `kind` says in messages what the file is for. */
export function readText(file: string, kind: string): string {
  try {
    if (statSync(file).size > LIMITS.documentBytes) throw tooLarge(shownPath(file));
    return decodeText(readFileSync(file), shownPath(file));
  } catch (error) {
    if (error instanceof ProjectError) throw error;
    const cause = READ_FAULTS.get(systemCodeOf(error) ?? "") ?? messageOf(error);
    const reason = `Cannot read the ${kind} ${shownPath(file)}: ${cause}.`;
    throw new ProjectError(
      "bad-input",
      reason,
      isFolder(file) ? "Name one file." : "Check the path, or restore the file.",
      { cause: error },
    );
  }
}
