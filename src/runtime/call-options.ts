import type { Progress } from "../platform/deadlines.js";
import type { Ask, Asking } from "../model/elicitation.js";
import type { JsonObject } from "../model/json.js";

export interface CallOptions {
  /** Cancels the call. The promise rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** The longest that the call may take, progress or not. */
  timeoutMs?: number | undefined;
  /** The longest that the server may stay silent. Each progress report starts it afresh. */
  idleTimeoutMs?: number | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Receives the whole result, of a failed call too, before the promise settles. */
  onResult?: ((result: WholeResult) => void) | undefined;
  /** Throws, where the default is to warn, when a result departs from the tool's declared schema. */
  strict?: boolean | undefined;
}

/** A call's options, with those that only our own routes set. */
export interface RequestOptions extends CallOptions, Asking {
  /** The kinds of question that the caller can answer. */
  elicitModes?: ("form" | "url")[] | undefined;
  /** Sends the arguments as they are, even through a client that validates its other calls. */
  skipValidation?: boolean | undefined;
  /** The workflow that makes this call, if one does. */
  workflow?: { server: string; tool: string } | undefined;
}

/** One call of one tool, as every middleware and transport sees it. */
export interface CallRequest {
  server: string;
  /** The wire name. */
  tool: string;
  input: JsonObject;
  options: RequestOptions;
}

export type CallTool = (server: string, tool: string, input?: unknown, options?: CallOptions) => Promise<unknown>;

/** Defaults for every call of a tree, and how its servers are connected. */
export interface ClientSettings extends Pick<CallOptions, "timeoutMs" | "idleTimeoutMs" | "strict"> {
  connectTimeoutMs?: number | undefined;
  maxMessageBytes?: number | undefined;
  /** Variables that take precedence over the process's environment. */
  env?: Record<string, string> | undefined;
  /** Answers a server's questions for the user. Servers that connect later are told that they may ask. */
  onElicit?: Ask | undefined;
  /** The kinds of question that it can answer. @default ["form"] */
  elicitModes?: ("form" | "url")[] | undefined;
  /** Takes the warnings that would go to stderr. */
  onWarning?: ((message: string) => void) | undefined;
}

/** All that a server answered, before the result rule picks the value. */
export interface WholeResult {
  /** Empty for an HTTP API. */
  content: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
  /** The status, the headers (named in lower case) and the decoded body, from an HTTP API. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string; description?: string; mimeType?: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string; text?: string; blob?: string } };
