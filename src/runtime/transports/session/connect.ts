import { existsSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { buildId } from "../../../model/build.js";
import { messageOf, ProjectError, systemCodeOf, type Warn } from "../../../model/errors.js";
import { withDeadline } from "../../../platform/deadlines.js";
import { addressAt, ensurePrivateFolder, sessionPath } from "./address.js";
import { Peer } from "./peer.js";

/** The answer to `hello`. Every version must keep this request and `stop`, by which it replaces an older one. */
export interface Hello {
  buildId: string;
  pid: number;
}

/** Starts a session that listens at `path`, and resolves once it does. */
export type SpawnSession = (treeDir: string, path: string) => Promise<void>;

const ANSWER_TIMEOUT_MS = 30_000;
const STATE_GONE = "`state`, and all that its servers remembered, is gone.";

/**
 * Connects to a tree's session, or gives undefined when none is up and `start` is not set.
 * It clears away a session that has died, and one from another version, which `spawn` replaces. It says so.
 */
export async function connectToSession(
  treeDir: string,
  warn: Warn,
  spawn?: SpawnSession,
  start = false,
): Promise<Peer | undefined> {
  const path = sessionPath(treeDir);
  if (!start && !existsSync(path)) return undefined;
  const found = await greet(path);
  if (found?.buildId === buildId) return found.peer;
  found?.peer.close();

  const { withFileLock } = await import("../../../platform/file-lock.js");
  return withFileLock(path, async () => {
    // Another command may have put things right while this one waited for the lock.
    const current = await greet(path);
    if (current?.buildId === buildId) return current.peer;
    if (current) {
      await stopSession(current.peer);
      warn(
        `The session belonged to another version of mcp-project, so it was ${spawn ? "started again" : "stopped"}. ${STATE_GONE}`,
      );
    } else if (existsSync(path)) warn(`The last session was killed, or ended after being idle. ${STATE_GONE}`);
    rmSync(path, { force: true });
    if (!spawn || (!start && !current)) return undefined;
    await spawn(treeDir, path);
    return (await greet(path))?.peer;
  });
}

/** Finds a tree's session, whatever its version. `forget` also clears away what is left of one that has died. */
export async function findSession(treeDir: string, forget: boolean): Promise<Peer | undefined> {
  const path = sessionPath(treeDir);
  if (!existsSync(path)) return undefined;
  const { withFileLock } = await import("../../../platform/file-lock.js");
  ensurePrivateFolder(path);
  return withFileLock(path, async () => {
    const found = await greet(path);
    if (!found && forget) rmSync(path, { force: true });
    return found?.peer;
  });
}

/** Gives the session that listens at a path, or undefined if none does. */
async function greet(path: string): Promise<(Hello & { peer: Peer }) | undefined> {
  ensurePrivateFolder(path);
  const socket = existsSync(path) && (await openSocket(path));
  if (!socket) return undefined;
  const peer = new Peer(socket);
  const silent = (): Error =>
    new ProjectError("unreachable", "The session does not answer.", "End its process, or use --no-session.");
  try {
    const hello = await withDeadline(ANSWER_TIMEOUT_MS, silent, (signal) =>
      peer.request<Hello>("hello", {}, { signal }),
    );
    return { ...hello, peer };
  } catch (error) {
    // A session that was ending as we connected counts as none.
    if (peer.closed) return undefined;
    peer.close();
    throw error;
  }
}

/** Resolves once the session has ended its servers and exited. */
export async function stopSession(peer: Peer): Promise<void> {
  await peer.request("stop", {}).catch(() => {});
  await peer.untilClosed();
}

function openSocket(path: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(addressAt(path), () => resolve(socket)).once("error", (error) => {
      if (["ENOENT", "ECONNREFUSED", "ENOTSOCK"].includes(systemCodeOf(error) ?? "")) resolve(undefined);
      else
        reject(new ProjectError("unreachable", `Cannot reach the session: ${messageOf(error)}`, "Use --no-session."));
    });
  });
}
