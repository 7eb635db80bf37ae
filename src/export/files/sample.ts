import { generateSync, type JsonSchema as FakerSchema } from "json-schema-faker";
import type { Json, JsonObject, JsonSchema } from "../../model/json.js";
import { mapSchemas } from "../../schema/map-schemas.js";
import { markOf } from "../../schema/marks.js";

const ATTEMPTS = 12;
const FILE: JsonObject = { const: { base64: "c2FtcGxl", name: "sample.txt" } };

/** The same value each time that fits the schema and that `accepts` takes, with as much filled in as will. */
export function sample(schema: JsonSchema, accepts: (value: Json) => boolean = () => true): Json | undefined {
  const plain = mapSchemas(schema, (part) => {
    if (markOf(part)) return markOf(part) === "blob" ? FILE : { type: "null" };
    // Words that survive any encoding, and no date that depends on the day.
    const isFree =
      part.type === "string" &&
      !["pattern", "enum", "const", "minLength", "maxLength"].some((keyword) => keyword in part);
    if (isFree && /^date(-time)?$/.test(String(part.format)))
      return { const: "2030-01-02T03:04:05Z".slice(0, part.format === "date" ? 10 : 20) };
    if (isFree && !part.format) return { type: "string", pattern: "^[a-z]{7}$" };
    if (
      /^(integer|number)$/.test(String(part.type)) &&
      !Object.keys(part).some((keyword) => /imum$|^(enum|const|multipleOf)$/.test(keyword))
    )
      return { type: "integer", minimum: 2, maximum: 90 };
    return part.type === "array" ? { minItems: Math.min(1, Number(part.maxItems ?? 1)), ...part } : part;
  });
  for (let seed = 1; seed <= ATTEMPTS; seed++) {
    try {
      const options = {
        seed,
        maxDepth: 6,
        refDepthMax: 2,
        maxDefaultItems: 1,
        fillProperties: false,
        optionalsProbability: seed <= ATTEMPTS / 3 ? 1 : 0,
      };
      const value = JSON.parse(JSON.stringify(generateSync(plain as FakerSchema, options))) as Json;
      if (accepts(value)) return value;
    } catch {
      // The next attempt may take another branch.
    }
  }
  return undefined;
}
