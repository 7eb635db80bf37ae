import { OPERATION_METHODS } from "../../model/http.js";
import type { JsonObject } from "../../model/json.js";
import { DEFAULT_OUTPUT, type Files } from "../../model/output.js";
import { routeOf, type Server } from "../../model/server.js";
import type { Source } from "../../model/source.js";
import { joinResources } from "./join-resources.js";
import { mergeDocuments, objectAt } from "./merge-documents.js";
import { openApiResources, type OutputFormat } from "./openapi-resources.js";
import { treeResources } from "./tree-resources.js";
import type { Resources } from "../service.js";
import { readDocuments } from "../../sources/openapi/load/load-server.js";
import type { SourceContext } from "../../sources/source-reader.js";

/** `narrowed` says that a selection was made, so that other operations are left out of the document. */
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
    return narrowed ? withOnly(servers, merged) : merged;
  });
  const files = lazily(async (): Promise<Files> => {
    const { emitTree } = await import("../../emit/emit-tree.js");
    const tree = await emitTree({ servers, sources: [], options: DEFAULT_OUTPUT }, () => {});
    // The client and the lock file say how the servers are reached, which a reader need not know.
    return new Map([...tree].filter(([path]) => path.includes("/") || path.endsWith(".md")));
  });
  return joinResources([
    ...(apis.length > 0 ? [openApiResources(document, format)] : []),
    treeResources(
      servers.map(({ name }) => name),
      files,
    ),
  ]);
}

function withOnly(servers: readonly Server[], document: JsonObject): JsonObject {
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

/** A failure is not kept, so that the next request tries again. */
function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => (loading ??= load().catch((error: unknown) => ((loading = undefined), Promise.reject(error))));
}
