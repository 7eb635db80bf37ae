import { isJsonObject, type JsonObject } from "../../../model/json.js";
import { parseJson } from "../../../model/parse-json.js";
import type { ContentBlock, WholeResult } from "../../call-options.js";

export function wholeResult(answer: JsonObject): WholeResult {
  const content = Array.isArray(answer.content) ? answer.content.filter(isJsonObject) : [];
  return { ...answer, content: content as ContentBlock[] };
}

/** Some servers write `structuredContent: null` for "none", so null counts only where a schema was declared. */
export function hasStructuredContent({ structuredContent }: WholeResult, isDeclared: boolean): boolean {
  return structuredContent !== undefined && (structuredContent !== null || isDeclared);
}

/** No block is `undefined`, one is its value, several are an array of values. */
export function contentValue({ content }: WholeResult): unknown {
  const values = content.map(blockValue);
  return values.length > 1 ? values : values[0];
}

function blockValue(block: ContentBlock): unknown {
  if (block.type !== "text" || typeof block.text !== "string") return block;
  if (!/^\s*[[{]/.test(block.text)) return block.text;
  try {
    return parseJson(block.text);
  } catch {
    return block.text;
  }
}

export function failureWords({ content, structuredContent }: WholeResult): string {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  return text || (structuredContent ? JSON.stringify(structuredContent) : "The tool failed and gave no reason.");
}
