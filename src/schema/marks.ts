import type { JsonObject } from "../model/json.js";

const KEYWORD = "x-mcp-project-type";

/** JSON Schema has no type for binary data, so this marks a value that is typed as `Blob`. */
export const BLOB_SCHEMA: JsonObject = Object.freeze({ [KEYWORD]: "blob" });

/** The output of a tool that returns nothing. */
export const VOID_SCHEMA: JsonObject = Object.freeze({ [KEYWORD]: "void" });

/** Only these two values are recognised, so a server that sends the keyword cannot inject a type of its own. */
export function markOf(schema: JsonObject): "blob" | "void" | undefined {
  const mark = schema[KEYWORD];
  return mark === "blob" || mark === "void" ? mark : undefined;
}
