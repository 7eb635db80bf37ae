import type { WholeResult } from "./call-options.js";

export interface ToolErrorDetails {
  server: string;
  /** The wire name. */
  tool: string;
  result?: WholeResult;
  code?: number;
  data?: unknown;
  status?: number;
  body?: unknown;
}

/** The server received the call and reported an error. The message includes the server's own text. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly server: string;
  readonly tool: string;
  /** The whole result, where the tool reported the failure. */
  declare readonly result?: WholeResult;
  /** The JSON-RPC error code and data, where the server refused the request. */
  declare readonly code?: number;
  declare readonly data?: unknown;
  /** The status and the decoded body, where an HTTP API answered outside 2xx. */
  declare readonly status?: number;
  declare readonly body?: unknown;

  constructor(message: string, { server, tool, ...rest }: ToolErrorDetails) {
    super(`${server}/${tool}: ${message}`);
    this.server = server;
    this.tool = tool;
    Object.assign(this, rest);
  }
}
