import { unescape } from "node:querystring";
import { OPERATION_METHODS } from "../../model/http.js";
import { isJsonObject, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { unescapeKey } from "../../schema/pointer-keys.js";

export function objectAt(value: Json | undefined, ...keys: string[]): JsonObject {
  const found = keys.reduce(
    (outer, key) => (isJsonObject(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined),
    value,
  );
  return objectOr(found);
}

export const pathUri = (path: string): string => `openapi://paths/${encodeURIComponent(path.replace(/^\//, ""))}`;

/** Merges documents and turns each `$ref` into a resource URI. A component whose name is taken gets a number. */
export function mergeDocuments(documents: readonly JsonObject[]): JsonObject {
  const paths = new Map<string, JsonObject>();
  const components = new Map<string, Map<string, Json>>();
  for (const [i, document] of documents.entries()) {
    const nameOf = (type: string, name: string): string =>
      documents.slice(0, i).some((earlier) => Object.hasOwn(objectAt(earlier, "components", type), name)) &&
      type !== "securitySchemes"
        ? `${name}_${i + 1}`
        : name;
    const own = withUris(document, nameOf);
    for (const [path, item] of Object.entries(objectAt(own, "paths")))
      paths.set(path, { ...objectAt(item), ...paths.get(path) });
    for (const [type, members] of Object.entries(objectAt(own, "components"))) {
      const known = components.get(type) ?? new Map<string, Json>();
      for (const [name, member] of Object.entries(objectAt(members))) known.set(nameOf(type, name), member);
      if (known.size > 0) components.set(type, known);
    }
  }
  const { paths: _, components: __, ...first } = documents[0] ?? {};
  return {
    ...objectAt(withUris(first, (_type, name) => name)),
    paths: Object.fromEntries(paths),
    components: Object.fromEntries([...components].map(([type, members]) => [type, Object.fromEntries(members)])),
  };
}

function withUris(value: Json, nameOf: (type: string, name: string) => string): Json {
  const uriOf = (pointer: string): string => {
    const [field = "", first, second, ...rest] = pointer
      .split("/")
      .slice(1)
      .map((step) => unescapeKey(unescape(step)));
    const within = (steps: (string | undefined)[]): string =>
      steps.flatMap((step) => step ?? []).reduce((all, step) => `${all || "#"}/${encodeURIComponent(step)}`, "");
    if (field === "components" && first && second)
      return `openapi://components/${first}/${encodeURIComponent(nameOf(first, second))}${within(rest)}`;
    if (field === "paths" && first)
      return OPERATION_METHODS.includes(second ?? "")
        ? `${pathUri(first)}/${second}${within(rest)}`
        : pathUri(first) + within([second, ...rest]);
    return `openapi://${encodeURIComponent(field)}${within([first, second, ...rest])}`;
  };
  const visit = (item: Json, isPointer: boolean): Json => {
    if (typeof item === "string") return isPointer && item.startsWith("#/") ? uriOf(item) : item;
    if (Array.isArray(item)) return item.map((one) => visit(one, false));
    if (!isJsonObject(item)) return item;
    return Object.fromEntries(
      Object.entries(item).map(([key, one]) => [key, visit(one, isPointer || key === "$ref" || key === "mapping")]),
    );
  };
  return visit(value, false);
}
