// Bytes to text, by the Encoding Standard. The lite entry point has no East Asian tables, so every command loads it quickly.
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { ProjectError } from "./errors.js";

/** The text of a file that a user saved. Invalid bytes are refused, since they would garble names and values. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new ProjectError("bad-input", `${name} is not ${encoding.toUpperCase()} text.`, "Save it as UTF-8.");
  }
}

/** Like `decodeText`, but invalid bytes become U+FFFD. It is for files that may be a library's, or not text at all. */
export function decodeLossy(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Encodes an edited text as its original was encoded, with the same byte order mark. */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const encoding = getBOMEncoding(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
