import { ProjectError } from "../model/errors.js";
import type { Source } from "../model/source.js";
import { locatedReader } from "./located-source.js";
import { clientReader } from "./mcp/client-reader.js";
import { mcpReader } from "./mcp/reader.js";
import type { SourceReader } from "./source-reader.js";

const READERS: Record<Source["kind"], SourceReader<Source>> = {
  mcp: mcpReader,
  client: clientReader,
  openapi: locatedReader(() => import("./openapi/load/load-server.js")),
  graphql: locatedReader(() => import("./graphql/load-server.js")),
  routes: locatedReader(() => import("./routes/load-server.js")),
  commands: locatedReader(() => import("./commands/load-server.js"), "commands"),
  workflows: { ...locatedReader(() => import("./workflows/load-server.js"), "workflows"), usesOthers: true },
};

export function readerOf(source: Source): SourceReader<Source> {
  const reader = Object.hasOwn(READERS, source.kind) && READERS[source.kind];
  if (reader) return reader;
  const reason = `The lock file has a source of the kind ${JSON.stringify(source.kind)}, which this version cannot read.`;
  throw new ProjectError("bad-input", reason, "Upgrade mcp-project.");
}
