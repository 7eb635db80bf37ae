import { isAlias, isMap, isScalar, isSeq, parseAllDocuments, type ParsedNode, type YAMLMap } from "yaml";
import { ProjectError } from "../../../model/errors.js";
import { isJsonObject, type Json, type JsonObject } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";
import { oneLine, positionIn, shorten } from "../../../model/text.js";
import { documentTooDeep } from "./limits.js";
import type { ParseOptions } from "./parse-text.js";
import { setOwn } from "./pointer.js";

/** Towards the limit on aliases, this many characters of an aliased string count as one value. */
const CHARACTERS_PER_VALUE = 64;

/** A text with several YAML documents gives an array. */
export function parseYaml(text: string, options: ParseOptions): Json {
  // OpenAPI asks for the core schema, with no dates or yes/no. The library's `uniqueKeys` takes quadratic time.
  const settings = { schema: "core", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false, merge: false };
  const values = parseAllDocuments(text, settings).map(({ errors: [error], contents }) => {
    if (!error) return new YamlValues(text, options).read(contents);
    if (/call stack/i.test(error.message)) throw documentTooDeep(options.name);
    throw syntaxError(options.name, positionIn(text, error.pos[0]), shorten(oneLine(error.message), 120));
  });
  const filled = values.filter((value) => value !== null);
  return filled.length > 1 ? filled : (filled[0] ?? null);
}

/** Converts YAML nodes to JSON. The library limits the uses of an anchor too tightly, so we limit the size instead. */
class YamlValues {
  readonly #anchors = new Map<string, Json>();
  readonly #text: string;
  readonly #options: ParseOptions;
  #hasWarned = false;

  constructor(text: string, options: ParseOptions) {
    this.#text = text;
    this.#options = options;
  }

  read(node: ParsedNode | null, depth = 0): Json {
    if (node === null) return null;
    if (depth > LIMITS.documentDepth) throw documentTooDeep(this.#options.name);
    if (isAlias(node)) {
      const value = this.#anchors.get(node.source);
      if (value !== undefined) return this.#copy(value);
      throw this.#error(node, `the alias *${shorten(node.source, 40)} has no complete anchor before it`);
    }
    let value: Json;
    if (isMap(node)) value = this.#map(node, depth);
    else if (isSeq(node)) value = node.items.map((item) => this.read(item, depth + 1));
    else value = typeof node.value === "number" && !Number.isFinite(node.value) ? node.source : (node.value as Json);
    if (node.anchor) this.#anchors.set(node.anchor, value);
    return value;
  }

  #map(node: YAMLMap.Parsed, depth: number): JsonObject {
    const map: JsonObject = {};
    const written = new Set<string>();
    for (const pair of node.items) {
      const key = this.#key(pair.key, depth);
      const value = this.read(pair.value, depth + 1);
      if (key === "<<" && [value].flat().every(isJsonObject)) {
        for (const [name, item] of [value].flat().flatMap((merged) => Object.entries(merged as JsonObject))) {
          if (!Object.hasOwn(map, name)) setOwn(map, name, item);
        }
        continue;
      }
      if (written.has(key)) this.#warnOfRepeat(key, pair.key);
      written.add(key);
      setOwn(map, key, value);
    }
    return map;
  }

  /** Keeps a key exactly as written, so that `200`, `1.10` and `null` stay strings. */
  #key(node: ParsedNode, depth: number): string {
    const value = this.read(node, depth + 1);
    if (isScalar(node)) return node.source;
    return typeof value === "string" ? value : JSON.stringify(value);
  }

  #copy(value: Json): Json {
    const { budget, name } = this.#options;
    budget.spendAliased(typeof value === "string" ? 1 + value.length / CHARACTERS_PER_VALUE : 1, name);
    if (Array.isArray(value)) return value.map((item) => this.#copy(item));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#copy(key), this.#copy(item)]));
  }

  #warnOfRepeat(key: string, node: ParsedNode): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const { name, warn } = this.#options;
    const position = positionIn(this.#text, node.range[0]);
    warn(
      `${name} repeats the key ${JSON.stringify(shorten(key, 60))} at ${position}. Of repeated keys the last counts.`,
    );
  }

  #error(node: ParsedNode, problem: string): Error {
    return syntaxError(this.#options.name, positionIn(this.#text, node.range[0]), problem);
  }
}

function syntaxError(name: string, position: string, problem: string): ProjectError {
  return new ProjectError(
    "bad-input",
    `${name} is not valid YAML at ${position}: ${problem}.`,
    "Fix it there and try again.",
  );
}
