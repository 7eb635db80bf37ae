import { isJsonObject, type Json } from "../../../model/json.js";
import { badArgument } from "./message.js";

const FILE_KEYS = new Set(["base64", "name", "type"]);

/** Makes a result fit for JSON. A Blob, also as `body`, becomes `{ base64, name?, type? }`, and undefined is null. */
export async function jsonSafe(value: unknown): Promise<Json> {
  if (value instanceof Blob) {
    const base64 = Buffer.from(await value.arrayBuffer()).toString("base64");
    return { base64, ...(value instanceof File && { name: value.name }), ...(value.type && { type: value.type }) };
  }
  const body: unknown = isJsonObject(value) ? value.body : undefined;
  if (body instanceof Blob) return { ...(value as object), body: await jsonSafe(body) };
  return (value ?? null) as Json;
}

/** The file that a value stands for, if any: a Blob, bytes, or the form that {@link jsonSafe} gives. */
export function fileOf(value: unknown): Blob | undefined {
  if (value instanceof Blob) return value;
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) return new Blob([value]);
  if (!isJsonObject(value) || typeof value.base64 !== "string") return undefined;
  if (!Object.keys(value).every((key) => FILE_KEYS.has(key))) return undefined;
  // Node's decoder skips what it does not know, and would send a damaged file.
  if (/[^\w+/=\s-]/.test(value.base64)) {
    throw badArgument('The "base64" of a file is not base64.', "Pass the encoded bytes alone, with no data: prefix.");
  }
  const parts = [Buffer.from(value.base64, "base64")];
  const options = { type: typeof value.type === "string" ? value.type : "" };
  return typeof value.name === "string" ? new File(parts, value.name, options) : new Blob(parts, options);
}
