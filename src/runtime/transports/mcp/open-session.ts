import type { Endpoint, StdioEndpoint } from "../../../model/endpoint.js";
import { ProcessGroup } from "../../../platform/process-group.js";
import type { McpSession, McpSessionOptions } from "./mcp-session.js";

/** Starts a local server before the SDK is loaded, since each takes a few hundred milliseconds. */
export async function openMcpSession(endpoint: Endpoint, options: McpSessionOptions): Promise<McpSession> {
  const waiting = endpoint.type === "stdio" ? tryToStart(endpoint) : [];
  // One that has already ended is started again, by the code that can say why it ends.
  const takeStarted = (): ProcessGroup | undefined =>
    waiting.every(({ child }) => child.exitCode === null && child.signalCode === null) ? waiting.pop() : undefined;
  try {
    const { openSdkSession } = await import("./sdk-session.js");
    return await openSdkSession(endpoint, { ...options, takeStarted });
  } finally {
    await waiting.pop()?.stop();
  }
}

function tryToStart(endpoint: StdioEndpoint): ProcessGroup[] {
  try {
    const group = new ProcessGroup(endpoint);
    return group.child.pid === undefined ? [] : [group];
  } catch {
    return [];
  }
}
