import { writeFile } from "node:fs/promises";
import { messageOf, ProjectError } from "../model/errors.js";
import { mapTexts } from "../model/json.js";
import type { ContentBlock, WholeResult } from "../runtime/call-options.js";
import { jsonSafe } from "../runtime/transports/http/json-safe.js";
import { print, printJson, warn } from "./terminal.js";

export async function printValue(value: unknown, asJson: boolean): Promise<void> {
  if (!asJson && typeof value === "string") print(value);
  else if (asJson || value !== undefined) printJson(await jsonSafe(value));
}

/**
 * `--save`: a download, or a result's one block of binary data, as its bytes, and anything else as `call` would print it.
 * Gives the rest of a result whose block was saved.
 */
export async function saveResult(
  path: string,
  value: unknown,
  { content = [] }: Partial<WholeResult> = {},
): Promise<unknown> {
  const blocks = /\.json$/i.test(path) ? [] : content.flatMap(base64Of);
  if (blocks.length > 1) warn(`The result holds ${blocks.length} binary blocks, so it is saved as JSON.`);
  const binary = blocks.length === 1 ? blocks[0] : undefined;
  try {
    await writeFile(path, binary === undefined ? await contentOf(value) : Buffer.from(binary, "base64"));
  } catch (error) {
    // The call has had its effect, so its result is not thrown away.
    await printValue(value, false);
    throw new ProjectError("output", `Cannot write ${path}: ${messageOf(error)}`, "The result was printed instead.");
  }
  return binary === undefined ? undefined : mapTexts(value, (text) => (text === binary ? `[saved in ${path}]` : text));
}

async function contentOf(value: unknown): Promise<string | Uint8Array> {
  if (value instanceof Blob) return new Uint8Array(await value.arrayBuffer());
  return typeof value === "string" ? value : `${JSON.stringify(value ?? null, undefined, 2)}\n`;
}

function base64Of(block: ContentBlock): string[] {
  const data = block.type === "resource" ? block.resource?.blob : "data" in block ? block.data : undefined;
  return typeof data === "string" ? [data] : [];
}
