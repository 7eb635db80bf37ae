// The compiler runs in this thread, so that a script whose types take forever cannot stall the server.
import { parentPort } from "node:worker_threads";
import { snippetChecker } from "./checker.js";
import type { Snippet } from "./snippet.js";
import { asFunction } from "../program.js";

const check = snippetChecker();
parentPort?.on("message", (snippet: Snippet) => {
  parentPort?.postMessage("started");
  parentPort?.postMessage(check({ ...snippet, code: asFunction(snippet.code) }));
});
