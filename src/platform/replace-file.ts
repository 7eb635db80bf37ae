import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";

/** Writes a file whole or not at all. It keeps its mode unless one is given, and a link to it stays a link. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const target = linkTarget(path);
  const staged = `${target}.${process.pid}.part`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const wanted = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
    writeFileSync(staged, Buffer.from(content), { mode: wanted, flush: true });
    // The umask may have removed permissions when the file was created.
    if (wanted !== undefined) chmodSync(staged, wanted);
    renameSync(staged, target);
  } catch (error) {
    if (existsSync(staged)) rmSync(staged);
    const reason = `Cannot write ${path}: ${messageOf(error)}`;
    throw new ProjectError("output", reason, "Check the folder's permissions and the free space.", { cause: error });
  }
}

/** Follows symbolic links, even to a file that does not exist yet. */
function linkTarget(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (systemCodeOf(error) !== "ENOENT" || !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
    return linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path)));
  }
}

/** Writes where the user sent a command's output. A file is replaced whole, and a device or a pipe is written to. */
export async function writeOutput(path: string, content: string | Uint8Array): Promise<void> {
  if (isReplaceable(path)) return replaceFile(path, content);
  await writeFile(path, content).catch((cause: unknown) => {
    throw new ProjectError("output", `Cannot write ${path}: ${messageOf(cause)}`, undefined, { cause });
  });
}

/** These name an open descriptor, which would go on pointing at the old file if that were replaced. */
const DESCRIPTOR = /^\/(dev\/std(out|err)|(dev|proc\/[^/]+)\/fd\/\d+)$/;

/** Renaming needs a writable folder, and must not get round the permissions of a read-only file. */
function isReplaceable(path: string): boolean {
  try {
    const target = linkTarget(path);
    const stats = statSync(path, { throwIfNoEntry: false });
    for (const needed of stats ? [target, dirname(target)] : [dirname(target)]) accessSync(needed, constants.W_OK);
    return !DESCRIPTOR.test(resolve(path)) && (stats?.isFile() ?? true);
  } catch {
    return false;
  }
}
