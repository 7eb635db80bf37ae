import { Console } from "node:console";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { LIMITS } from "../model/limits.js";
import { serverFactory } from "./mcp-server.js";
import type { Service } from "./service.js";

/** Serves until the client closes our stdin, or the signal aborts. */
export async function listenOnStdio(service: Service, stop: AbortSignal): Promise<void> {
  // Stdout carries the protocol, so anything that a workflow logs must go to stderr.
  globalThis.console = new Console(process.stderr);
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LIMITS.messageBytes });
  const handle = serveStdio(serverFactory(service), { transport });
  await new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    stop.addEventListener("abort", resolve);
  });
  await handle.close();
  process.stdin.destroy();
}
