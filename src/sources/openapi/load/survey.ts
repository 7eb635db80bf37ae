import { isJsonObject, type Json } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";
import { documentTooDeep } from "./limits.js";

/**
 * One quick pass that refuses a value nested too deeply, and tells whether any reference in it may need rewriting.
 * Most large documents have none, and are used as they were parsed.
 */
export function survey(root: Json, name: string): { pointersOnly: boolean } {
  let pointersOnly = true;
  const visit = (value: Json | undefined, depth: number): void => {
    if (typeof value !== "object" || value === null) return;
    if (depth > LIMITS.documentDepth) throw documentTooDeep(name);
    if (Array.isArray(value)) {
      for (const item of value) visit(item, depth + 1);
      return;
    }
    for (const key in value) {
      const item = value[key];
      if (key === "$ref" || key === "defaultMapping") pointersOnly &&= !needsRewriting(item);
      else if (key === "mapping" && isJsonObject(item)) pointersOnly &&= !Object.values(item).some(needsRewriting);
      visit(item, depth + 1);
    }
  };
  visit(root, 1);
  return { pointersOnly };
}

function needsRewriting(ref: Json | undefined): boolean {
  return typeof ref === "string" && !ref.startsWith("#/");
}
