import type { HttpTransport, ProtocolEra } from "../../../model/connection.js";
import type { Asking } from "../../../model/elicitation.js";
import type { Warn } from "../../../model/errors.js";
import type { Json, JsonObject, JsonSchema } from "../../../model/json.js";
import type { Environment } from "../../../model/endpoint.js";
import type { CallLimits } from "../../../platform/deadlines.js";
import type { ProcessGroup } from "../../../platform/process-group.js";

export interface McpSessionOptions {
  /** Gives, once, the server's process if it is running already. */
  takeStarted?: (() => ProcessGroup | undefined) | undefined;
  /** The server's name in messages. */
  name: string;
  /** What worked before. It is tried first, and negotiated afresh if it fails. */
  era?: ProtocolEra;
  /** The only era to try. */
  forceEra?: ProtocolEra;
  /** What worked before. It is tried first. */
  transport?: HttpTransport;
  /** For the opening of the session, and again for the listing of its tools. */
  connectTimeoutMs?: number;
  maxMessageBytes?: number;
  warn: Warn;
  /** Says where logins are kept, and may hold client credentials. */
  env?: Environment;
  /** The server announced a new tool list. */
  onToolsChanged?: () => void;
  /** The kinds of question that the server is told it may ask. */
  elicitModes?: readonly ("form" | "url")[];
}

export interface ToolCallOptions extends Asking, CallLimits {
  /** Says which arguments are mirrored into `Mcp-Param-*` headers. */
  inputSchema?: JsonSchema;
}

/** An open connection to one MCP server. While idle it does not keep the process alive. */
export interface McpSession {
  readonly era: ProtocolEra;
  readonly transport: HttpTransport | undefined;
  readonly serverInfo: { name?: string; title?: string };
  readonly instructions: string | undefined;
  /** The server died or the session was closed. The next call needs a new session. */
  readonly closed: boolean;
  /** The definitions of every page, as the server sent them. */
  listTools(): Promise<unknown[]>;
  /** The whole result as the server sent it, with `isError` or without. An abort rejects with the signal's reason. */
  callTool(name: string, args: JsonObject, options?: ToolCallOptions): Promise<JsonObject>;
  close(): Promise<void>;
}

/** The server answered a call with a JSON-RPC error. The message is the server's own. */
export class RpcError extends Error {
  override readonly name = "RpcError";
  readonly code: number;
  readonly data: Json | undefined;

  constructor(code: number, message: string, data?: Json) {
    super(message);
    this.code = code;
    this.data = data;
  }
}
