import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { messageOf, ProjectError } from "../model/errors.js";
import { behindLinks } from "./disk.js";

/** Writes a file whole or not at all. It keeps its mode unless one is given, and a link to it stays a link. */
export function replaceFile(path: string, text: string, mode?: number): void {
  const target = behindLinks(path);
  const staged = `${target}.${process.pid}.part`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const wanted = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
    const file = openSync(staged, "w", wanted);
    try {
      if (wanted !== undefined) fchmodSync(file, wanted);
      writeFileSync(file, text);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(staged, target);
  } catch (error) {
    if (existsSync(staged)) rmSync(staged);
    throw new ProjectError(
      "output",
      `Cannot write ${path}: ${messageOf(error)}`,
      "Check the folder's permissions and the free space.",
    );
  }
}
