import { constants } from "node:buffer";
import { ProjectError } from "../../../model/errors.js";
import { isJsonObject, objectOr, type JsonObject } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";
import { mayHoldLargeInteger, parseJson } from "../../../model/parse-json.js";
import type { Environment } from "../../../model/endpoint.js";

/** The JSON-RPC message in `text`, or undefined if it holds none. */
export function parseMessage(text: string): JsonObject | undefined {
  let message: unknown;
  try {
    message = JSON.parse(text);
    // Only a call's result or error keeps large integers as strings. In a tool's schema, a `maximum` must stay a number.
    if (hasCallData(message) && mayHoldLargeInteger(text)) message = parseJson(text);
  } catch {
    return undefined;
  }
  if (!isJsonObject(message) || message.jsonrpc !== "2.0") return undefined;
  // The SDK drops a response with any further member, such as `"error": null`, and the call would hang.
  const { jsonrpc, id = null, result = null, error } = message;
  if (isJsonObject(error)) return id === null ? { jsonrpc, error } : { jsonrpc, id, error };
  if (result !== null && !isJsonObject(result))
    return { jsonrpc, id, error: { code: -32603, message: "The server's result is not an object." } };
  return "result" in message ? { jsonrpc, id, result: result ?? {} } : message;
}

/** The size limit of one message comes from the option, the variable or the default, and must fit in a string. */
export function messageCap(option: number | undefined, env: Environment): number {
  const bytes = option ?? Number(env.MCP_PROJECT_MAX_MESSAGE_BYTES || LIMITS.messageBytes);
  if (bytes >= 1) return Math.min(bytes, constants.MAX_STRING_LENGTH);
  const setting = option === undefined ? "MCP_PROJECT_MAX_MESSAGE_BYTES" : "maxMessageBytes";
  throw new ProjectError("usage", `${setting} is not a positive number.`, "Give a number of bytes, such as 200000000.");
}

export function messageTooLarge(name: string, maxBytes: number): ProjectError {
  return new ProjectError(
    "limit",
    `${name}: the server sent a message larger than the limit of ${maxBytes} bytes.`,
    "Ask for less, or raise the limit with --max-message-bytes or the variable MCP_PROJECT_MAX_MESSAGE_BYTES.",
  );
}

function hasCallData(message: unknown): boolean {
  const { result, error } = objectOr(message);
  return "structuredContent" in objectOr(result) || "data" in objectOr(error);
}
