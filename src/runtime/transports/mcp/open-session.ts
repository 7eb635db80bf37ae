import type { Endpoint, StdioEndpoint } from "../../../model/endpoint.js";
import { ProcessGroup } from "../../../platform/process-group.js";
import type { McpSession, McpSessionOptions } from "./mcp-session.js";

/** Starts a local server's process and loads the SDK meanwhile, since each takes a few hundred milliseconds. */
export async function openMcpSession(endpoint: Endpoint, options: McpSessionOptions): Promise<McpSession> {
  const started = endpoint.type === "stdio" ? tryToStart(endpoint) : [];
  // A process that has already exited is not handed over. stdio.ts starts another, and reports why that one exits.
  const takeProcess = (): ProcessGroup | undefined =>
    started.every(({ child }) => child.exitCode === null && child.signalCode === null) ? started.pop() : undefined;
  try {
    const { openSdkSession } = await import("./sdk-session.js");
    return await openSdkSession(endpoint, { ...options, takeProcess });
  } finally {
    await started.pop()?.stop();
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
