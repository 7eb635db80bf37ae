import type { JsonObject } from "../../model/json.js";

/**
 * One API description, ready to read: OpenAPI 3.x, with all that it refers to inside it.
 * Every `$ref` that could be resolved is a JSON Pointer into `root`, and so is every discriminator mapping.
 */
export interface ApiDocument {
  root: JsonObject;
  /** A Swagger 2.0 document is converted, and then counts as 3.0. */
  version: "3.0" | "3.1" | "3.2";
  /** The file's name within the source, with forward slashes and no path of this machine. */
  file: string;
  /** Where it was fetched from, after redirects. Relative server URLs resolve against it. It may hold a secret. */
  url?: string;
}
