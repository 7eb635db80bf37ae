import type { JsonObject } from "../model/json.js";
import type { RequestOptions, WholeResult } from "../runtime/call-options.js";

/** What one mode offers, whatever the transport and the protocol era. */
export interface Service {
  name: string;
  version: string;
  instructions?: string;
  tools?: ServedTool[];
  resources?: Resources;
}

export interface ServedTool {
  /** Its entry of `tools/list`. */
  definition: JsonObject & { name: string };
  /** What it throws becomes a result with `isError`. */
  call(input: JsonObject, context: CallContext): Promise<WholeResult>;
}

export interface CallContext extends RequestOptions {
  signal: AbortSignal;
}

export interface Resources {
  templates: { uriTemplate: string; name: string; description: string }[];
  list(): Promise<{ uri: string; name: string; description?: string; mimeType: string }[]>;
  /** Throws a `usage` error where there is no such resource. */
  read(uri: string): Promise<ResourceText[]>;
  /** Every value for a variable of a template, given the others. */
  choices(uriTemplate: string, variable: string, others: Record<string, string>): Promise<string[]>;
}

export interface ResourceText {
  uri: string;
  mimeType: string;
  text: string;
}

export function textResult(text: string, isError = false): WholeResult {
  return { content: [{ type: "text", text }], ...(isError && { isError }) };
}
