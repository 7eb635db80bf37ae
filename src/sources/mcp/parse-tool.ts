import {
  isJsonObject,
  nestsDeeperThan,
  objectOr,
  type Json,
  type JsonObject,
  type JsonSchema,
} from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import type { Hints, SourceTool } from "../../model/server.js";
import { canonicalData, canonicalSchema, type TextCleaner } from "./canonical.js";

export interface ParsedTool {
  tool: SourceTool;
  /** What was wrong with the definition, and what became of it. */
  faults: string[];
}

const HINTS = ["readOnly", "destructive", "idempotent"] as const;

/** One entry of `tools/list`, degraded where it is odd. Undefined if it has no name to call it by. */
export function parseTool(raw: unknown, text: TextCleaner): ParsedTool | undefined {
  if (!isJsonObject(raw) || typeof raw.name !== "string" || raw.name === "") return undefined;
  const { name, title, description, inputSchema, outputSchema, ...rest } = raw;
  const faults: string[] = [];

  const prose = (value: Json | undefined, field: string): string | undefined => {
    if (typeof value === "string") return value.trim() === "" ? undefined : text.clean(value);
    if (value !== undefined && value !== null) faults.push(`its ${field} is not text and is left out`);
    return undefined;
  };
  const schema = (value: Json | undefined, field: string): JsonSchema | undefined => {
    if (value === undefined || value === null) return undefined;
    if (typeof value === "boolean") return value;
    if (!isJsonObject(value)) faults.push(`its ${field} is not a JSON Schema, so that type is unknown`);
    else if (!nestsDeeperThan(value, LIMITS.schemaDepth)) return canonicalSchema(value, text);
    else faults.push(`its ${field} nests deeper than ${LIMITS.schemaDepth} levels, so that type is unknown`);
    return undefined;
  };

  const shallow = Object.entries(rest).filter(([, value]) => !nestsDeeperThan(value, LIMITS.schemaDepth));
  if (shallow.length < Object.keys(rest).length) {
    faults.push(`metadata that nests deeper than ${LIMITS.schemaDepth} levels is left out`);
  }
  const extra = canonicalData(Object.fromEntries(shallow), text.clean) as JsonObject;
  const annotations = objectOr(rest.annotations);
  const shownTitle = prose(title, "title") ?? prose(annotations.title, "title");
  const shownDescription = prose(description, "description");
  const input = schema(inputSchema, "inputSchema") ?? { type: "object" };
  const output = schema(outputSchema, "outputSchema");
  const hints = hintsOf(annotations);

  const tool: SourceTool = {
    name,
    ...(shownTitle !== undefined && { title: shownTitle }),
    ...(shownDescription !== undefined && { description: shownDescription }),
    input,
    ...(output !== undefined && { output }),
    ...(Object.keys(hints).length > 0 && { hints }),
    binding: { kind: "mcp", ...(Object.keys(extra).length > 0 && { extra }) },
  };
  return { tool, faults };
}

function hintsOf(annotations: JsonObject): Hints {
  const hints: Hints = {};
  for (const hint of HINTS) {
    const value = annotations[`${hint}Hint`];
    if (typeof value === "boolean") hints[hint] = value;
  }
  return hints;
}
