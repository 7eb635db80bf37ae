import { unescape } from "node:querystring";
import { ProjectError } from "../../model/errors.js";
import { OPERATION_METHODS } from "../../model/http.js";
import type { JsonObject } from "../../model/json.js";
import { didYouMean } from "../../model/nearest.js";
import { DEFAULT_OUTPUT, type Files } from "../../model/output.js";
import { routeOf, type Server } from "../../model/server.js";
import type { Source } from "../../model/source.js";
import { mergeDocuments, objectAt } from "./merge-documents.js";
import { openApiResources, type OutputFormat } from "./openapi-resources.js";
import type { Resources } from "../service.js";
import { readDocuments } from "../../sources/openapi/load/load-server.js";
import type { SourceContext } from "../../sources/source-reader.js";

const TREE_URI = "tree:///";

/** The resources of explore mode. When `narrowed` is true, unselected operations are left out of the document. */
export function exploreService(
  servers: Server[],
  sources: readonly Source[],
  narrowed: boolean,
  format: OutputFormat,
  context: SourceContext,
): Resources {
  const apis = sources.flatMap((source) => (source.kind === "openapi" ? source : []));
  const document = lazily(async () => {
    const read = await Promise.all(
      apis.map((source) => readDocuments(source, source.folder ?? "the API description", context)),
    );
    const merged = mergeDocuments(read.flatMap(({ documents }) => documents.map(({ root }) => root)));
    return narrowed ? withSelectedOperations(servers, merged) : merged;
  });
  const files = lazily(async (): Promise<Files> => {
    const { emitTree } = await import("../../emit/emit-tree.js");
    const tree = await emitTree({ servers, sources: [], options: DEFAULT_OUTPUT }, () => {});
    // The client and the lock file say how the servers are reached, which a reader need not know.
    return new Map([...tree].filter(([path]) => path.includes("/") || path.endsWith(".md")));
  });
  return joinResources([
    ...(apis.length > 0 ? [openApiResources(document, format)] : []),
    treeResources(servers, files),
  ]);
}

/** Serves the catalog pages and the tools' files. Each URI is the file's path, so that relative links resolve. */
function treeResources(servers: readonly Server[], load: () => Promise<Files>): Resources {
  const description = "A catalog page or a tool's TypeScript, by its path";
  const catalogs = ["catalog.md", ...servers.map(({ name }) => `${name}/catalog.md`)];
  return {
    templates: [{ uriTemplate: `${TREE_URI}{+file}`, name: "file", description }],
    list: async () => catalogs.map((name) => ({ uri: TREE_URI + encodeURI(name), name, mimeType: "text/markdown" })),
    async read(uri) {
      const files = await load();
      const path = unescape(uri.slice(TREE_URI.length));
      const text = files.get(path) ?? files.get(path.replace(/\.js$/, ".ts"));
      if (text !== undefined)
        return [{ uri, mimeType: path.endsWith(".md") ? "text/markdown" : "text/x-typescript", text }];
      const fix = didYouMean(path, files.keys(), `Start at ${TREE_URI}catalog.md.`);
      throw new ProjectError("usage", `There is no file ${JSON.stringify(path)}.`, fix);
    },
    choices: async () => [...(await load()).keys()],
  };
}

/** Combines sets of resources, and routes each URI to the set whose templates have the same scheme. */
function joinResources(sets: readonly Resources[]): Resources {
  const setFor = (uri: string): Resources | undefined =>
    sets.find(({ templates }) => templates[0]?.uriTemplate.startsWith(`${uri.split("//")[0]}//`));
  const templates = sets.flatMap((set) => set.templates);
  return {
    templates,
    list: async () => (await Promise.all(sets.map((set) => set.list()))).flat(),
    async read(uri) {
      const set = setFor(uri);
      if (set) return set.read(uri);
      const fix = `The forms are: ${templates.map(({ uriTemplate }) => uriTemplate).join(", ")}.`;
      throw new ProjectError("usage", `There is no resource ${uri}.`, fix);
    },
    choices: async (template, variable, others) => (await setFor(template)?.choices(template, variable, others)) ?? [],
  };
}

function withSelectedOperations(servers: readonly Server[], document: JsonObject): JsonObject {
  const routes = new Set(
    servers.flatMap(({ tools }) => tools.map((tool) => Object.values(routeOf(tool) ?? {}).join(" "))),
  );
  const paths = Object.entries(objectAt(document, "paths")).flatMap(([path, item]) => {
    const kept = Object.entries(objectAt(item)).filter(
      ([key]) => !OPERATION_METHODS.includes(key) || routes.has(`${key.toUpperCase()} ${path}`),
    );
    return kept.some(([key]) => OPERATION_METHODS.includes(key)) ? [[path, Object.fromEntries(kept)]] : [];
  });
  return { ...document, paths: Object.fromEntries(paths) };
}

/** Loads on first use and caches the result. A failure is not cached, so that the next request tries again. */
function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => (loading ??= load().catch((error: unknown) => ((loading = undefined), Promise.reject(error))));
}
