import type { Environment } from "../../../model/endpoint.js";
import type { HttpTransport } from "../../../model/connection.js";
import type { McpSessionOptions } from "./mcp-session.js";
import type { Wire } from "./sdk-transport.js";

/** One way to a server, before any handshake: a process, or a URL over one HTTP transport. */
export interface Channel {
  wire: Wire;
  transport: HttpTransport | undefined;
  /** What the server has printed beside the protocol, on lines to add to an error. Holds no secret. */
  output(): string;
  /** Ends the process or the HTTP session. Never rejects. */
  close(): Promise<void>;
}

export interface ChannelOptions {
  name: string;
  maxMessageBytes: number;
  env?: Environment | undefined;
  takeStarted?: McpSessionOptions["takeStarted"];
}
