import { existsSync, readFileSync } from "node:fs";
import { isFile } from "../../platform/disk.js";
import { replaceFile } from "../../platform/replace-file.js";
import { REPORT_MARK } from "./report-page.js";
import { messageOf, ProjectError } from "../../model/errors.js";

/** How much of a file is searched for REPORT_MARK. It allows for what a formatter may put before the mark. */
const HEAD_BYTES = 256;

/** Throws if the path holds anything other than an earlier report or an empty file. */
export function assertReplaceable(path: string): void {
  if (!existsSync(path)) return;
  const head = isFile(path) ? withHtmlAdvice(path, () => readFileSync(path)).subarray(0, HEAD_BYTES) : undefined;
  if (head && (head.length === 0 || head.includes(REPORT_MARK))) return;
  const reason = `${path} exists and is not a report of mcp-project, so it is left as it is.`;
  throw new ProjectError("output", reason, "Give --html the name of a new file.");
}

/** Replaces the file atomically, so that a failed write leaves an earlier report intact. */
export function writeReport(path: string, page: string): void {
  assertReplaceable(path);
  withHtmlAdvice(path, () => replaceFile(path, page));
}

function withHtmlAdvice<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const reason = error instanceof ProjectError ? error.reason : `Cannot write ${path}: ${messageOf(error)}`;
    throw new ProjectError("output", reason, "Give --html another path.");
  }
}
