// The background process. It is started with its tree's folder and the path at which to listen.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { buildId } from "../model/build.js";
import { messageOf } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { IDLE_SECONDS } from "../project/spawn-session.js";
import { IS_WINDOWS } from "../runtime/transports/session/address.js";
import type { Hello } from "../runtime/transports/session/connect.js";
import { Peer } from "../runtime/transports/session/peer.js";
import { currentCaller, installCallerGlobals } from "./caller.js";
import { Session } from "./session.js";

const [treeDir = "", path = ""] = process.argv.slice(2);
const idleMs = Number(process.env[IDLE_SECONDS]) * 1000 || LIMITS.sessionIdleMs;
const session = new Session(treeDir, idleMs);
const commands = new Set<Peer>();
let lastUsed = performance.now();
let inode: number | undefined;
let ending: Promise<never> | undefined;

const server = createServer((socket) => {
  const peer: Peer = new Peer(socket, {
    ...session.methodsFor(socket),
    hello: (): Hello | Promise<never> => ending ?? { buildId, pid: process.pid },
    stop: () => end(true),
  });
  commands.add(peer);
  socket.on("close", () => {
    commands.delete(peer);
    lastUsed = performance.now();
  });
});

const isOurs = (): boolean => statSync(path, { throwIfNoEntry: false })?.ino === inode;

/** The path is kept until the servers have ended, so that no new session starts them a second time meanwhile. */
function end(wasAsked: boolean): Promise<never> {
  return (ending ??= session.close().then(() => {
    if (isOurs()) {
      rmSync(path);
      // A plain file in the socket's place tells the next command that there was a session, whose state is gone.
      if (!wasAsked && existsSync(treeDir)) writeFileSync(path, "");
    }
    return process.exit(0);
  }));
}

try {
  // Another user cannot write to a pipe of ours on Windows, and cannot take its name first if the name is random.
  const address = IS_WINDOWS ? `\\\\.\\pipe\\mcp-project-${randomUUID()}` : path;
  await once(server.listen(address), "listening");
  if (IS_WINDOWS) writeFileSync(path, address);
  else chmodSync(path, 0o600);
  inode = statSync(path).ino;
} catch (error) {
  process.send?.(messageOf(error), () => process.exit(1));
  await once(process, "exit");
}
process.send?.("listening", () => {});
installCallerGlobals();
session.warmUp();

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void end(false));
// An error that a workflow leaves uncaught belongs to its caller, and must not end every other command's servers.
process.on("uncaughtException", (error) => currentCaller()?.warn(`Uncaught in a workflow: ${messageOf(error)}`));
setInterval(
  () => {
    const isIdle = commands.size === 0 && performance.now() - lastUsed >= idleMs;
    // Without its socket or its tree, nobody could reach this process to stop it.
    if (isIdle || !isOurs() || (commands.size === 0 && !existsSync(treeDir))) void end(false);
  },
  Math.min(idleMs / 4, 2_000),
);
