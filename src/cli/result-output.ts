import { writeFile } from "node:fs/promises";
import { messageOf, ProjectError } from "../model/errors.js";
import type { ContentBlock, WholeResult } from "../runtime/call-options.js";
import { jsonSafe } from "../runtime/http/json-safe.js";
import { print, printJson, warn } from "./terminal.js";

export async function printValue(value: unknown, asJson: boolean): Promise<void> {
  if (!asJson && typeof value === "string") print(value);
  else if (asJson || value !== undefined) printJson(await jsonSafe(value));
}

/** `--save`: a result's one piece of binary data as its bytes, and anything else as `call` would print it. */
export async function saveResult(
  path: string,
  value: unknown,
  { content = [] }: Partial<WholeResult> = {},
): Promise<void> {
  const [binary, ...more] = /\.json$/i.test(path) ? [] : content.flatMap(base64Of);
  if (more.length > 0) warn(`The result holds ${more.length + 1} binary blocks, so it is saved as JSON.`);
  const bytes =
    value instanceof Blob
      ? new Uint8Array(await value.arrayBuffer())
      : binary !== undefined && more.length === 0
        ? Buffer.from(binary, "base64")
        : undefined;
  try {
    await writeFile(
      path,
      bytes ?? (typeof value === "string" ? value : `${JSON.stringify(value ?? null, undefined, 2)}\n`),
    );
  } catch (error) {
    // The call has had its effect, so its result is not thrown away.
    await printValue(value, false);
    throw new ProjectError("output", `Cannot write ${path}: ${messageOf(error)}`, "The result was printed instead.");
  }
  for (const block of bytes ? content : []) if (block.type === "text") print(block.text);
}

function base64Of(block: ContentBlock): string[] {
  const data = block.type === "resource" ? block.resource?.blob : "data" in block ? block.data : undefined;
  return typeof data === "string" ? [data] : [];
}
