import type { JsonSchema } from "./json.js";

export const SHAPES_FILE = "mcp-project.shapes.json";
export const SHAPES_VERSION = 1;

export const OBSERVED_TYPES = ["blob", "boolean", "null", "number", "string", "undefined", "unknown"] as const;
export type ObservedType = (typeof OBSERVED_TYPES)[number];

/** The types seen at one position in a tool's results, never the values. `{}` means that nothing was seen yet. */
export interface Observed {
  /** Set when an object was seen. A key that was sometimes absent has `undefined` among its types. */
  fields?: Record<string, Observed>;
  /** Set when an array was seen. */
  items?: Observed;
  /** They are sorted. `unknown` marks a value too deep or too large to follow, and absorbs all other types. */
  types?: ObservedType[];
  /**
   * Set instead of `fields` for an object that is used as a map, whose keys are data. When it is empty and stands beside
   * `fields`, it marks a row whose columns the caller chooses.
   */
  values?: Observed;
}

export interface ToolShape {
  observed?: Observed;
  /** A schema written by the user. It takes precedence over what was observed. */
  schema?: JsonSchema;
}

/** Keyed by server name, then by the tool's wire name. */
export type Shapes = ReadonlyMap<string, ReadonlyMap<string, ToolShape>>;

export interface Observation {
  server: string;
  /** This is the tool's wire name. */
  tool: string;
  shape: Observed;
}
