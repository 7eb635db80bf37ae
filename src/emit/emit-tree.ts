import type { Warn } from "../model/errors.js";
import { compareText } from "../model/json.js";
import { formatLock, LOCK_FILE, type Lock } from "../model/lock.js";
import type { Files } from "../model/output.js";
import { isCallable } from "../model/server.js";
import type { Shapes } from "../model/shapes.js";
import { withShapes } from "../schema/learn/apply.js";
import { catalogJson } from "./catalog/catalog-json.js";
import { rootPages } from "./catalog/root-page.js";
import { serverPages } from "./catalog/server-pages.js";
import { clientFile } from "./client-file.js";
import { emitServerCode } from "./code/server-code.js";

/** Every file of the tree, the lock file included. The same model and options give the same bytes. */
export async function emitTree(model: Omit<Lock, "files">, warn: Warn, shapes: Shapes = new Map()): Promise<Files> {
  const { options } = model;
  // The lock file holds only what the sources say.
  const servers = withShapes(model.servers, shapes);
  const parts: Files[] = [];
  for (const server of servers.filter(isCallable)) parts.push(await emitServerCode(server, options, warn));
  if (options.catalog.includes("markdown")) {
    parts.push(await rootPages(servers, options));
    for (const server of servers) parts.push(await serverPages(server, options.detail));
  }
  const files: Files = new Map(parts.flatMap((part) => [...part]));
  if (options.catalog.includes("json")) files.set("catalog.json", catalogJson(servers, options.detail));
  if (!options.clientImport) files.set("client.ts", await clientFile(servers.filter(isCallable), options));
  files.set(LOCK_FILE, formatLock({ ...model, files: [...files.keys()].sort(compareText) }));
  return new Map([...files].sort(([a], [b]) => compareText(a, b)));
}
