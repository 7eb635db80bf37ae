// The compiler runs in this thread, so that a script whose types take forever cannot stall the server.
import { parentPort } from "node:worker_threads";
import { snippetChecker, type Snippet } from "./checker.js";
import { asFunction } from "../program.js";

const check = snippetChecker();
parentPort?.on("message", ({ code, files }: Snippet) =>
  parentPort?.postMessage(check({ code: asFunction(code), files })),
);
