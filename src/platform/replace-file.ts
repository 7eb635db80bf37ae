import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, ProjectError } from "../model/errors.js";
import { resolveLinks } from "./disk.js";

/** Writes a file whole or not at all. It keeps its mode unless one is given, and a link to it stays a link. */
export function replaceFile(path: string, text: string, mode?: number): void {
  const target = resolveLinks(path);
  const staged = `${target}.${process.pid}.part`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const wanted = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
    writeFileSync(staged, Buffer.from(text), { mode: wanted, flush: true });
    // The umask may have removed permissions when the file was created.
    if (wanted !== undefined) chmodSync(staged, wanted);
    renameSync(staged, target);
  } catch (error) {
    if (existsSync(staged)) rmSync(staged);
    const reason = `Cannot write ${path}: ${messageOf(error)}`;
    throw new ProjectError("output", reason, "Check the folder's permissions and the free space.");
  }
}
