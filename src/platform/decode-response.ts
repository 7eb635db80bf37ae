import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";

/** Decodes a body as a browser does: by its byte order mark, else by a standard charset in its type, else as UTF-8. */
export function decodeResponse(bytes: Uint8Array, contentType = ""): string {
  const charset = /;\s*charset="?([\w:.-]+)/i.exec(contentType)?.[1] ?? "";
  return legacyHookDecode(bytes, normalizeEncoding(charset) ?? "utf-8");
}
