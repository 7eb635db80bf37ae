import manifest from "../../../package.json" with { type: "json" };
import { ProjectError } from "../../model/errors.js";
import { oneOf } from "../../model/output.js";
import { isCallable } from "../../model/server.js";
import type { LoadContext } from "../../project/load/load-sources.js";
import type { ReadServers } from "../../project/load/read-servers.js";
import { openClient, type OpenClient } from "../../project/open-client.js";
import { isEmptySelection } from "../../search/filter.js";
import type { ServedTool, Service } from "../../serve/service.js";
import { realPath } from "../../platform/paths.js";
import { requireLock } from "../../project/tree/read-lock.js";
import { has, positiveNumber, refuseWithout, valueOf, valuesOf, type Arguments } from "../arguments.js";
import { commandRoots, contextOf, reportFailures, selectionOf, serversOf } from "../common-arguments.js";
import { limitsOf, modeOf, policyOf } from "../serve-arguments.js";
import { sourcesOf } from "../source-arguments.js";
import { note } from "../terminal.js";

type Offer = Omit<Service, "name" | "version">;
type Mode = (args: Arguments, read: ReadServers, open: OpenClient, context: LoadContext) => Promise<Offer>;

const TOKEN_VARIABLE = "MCP_PROJECT_TOKEN";

const MODES = {
  async tools(args, { servers }, { client }) {
    const { servedTools, instructionsOf } = await import("../../serve/tools/served-tools.js");
    return { tools: servedTools(servers, client, has(args, "compact")), instructions: instructionsOf(servers) };
  },
  async code(args, read, open, context) {
    const { codeService } = await import("../../serve/code/code-service.js");
    const options = {
      limits: limitsOf(args),
      scriptsAtOnce: positiveNumber(args, "max-scripts"),
      replyCharacters: positiveNumber(args, "max-reply"),
    };
    return { tools: codeService(read, open, options, context) };
  },
  async explore(args, { servers }, _, context) {
    const { exploreService } = await import("../../serve/explore/explore-service.js");
    const format = oneOf("--output-format", valueOf(args, "output-format") ?? "json", [
      "json",
      "yaml",
      "json-minified",
    ]);
    const named = sourcesOf(args, context.treeDir).map((source) => ({ source, selection: undefined }));
    const sources = named.length > 0 ? named : requireLock(context.treeDir).sources;
    const narrowed = !isEmptySelection(selectionOf(args)) || sources.some(({ selection }) => selection);
    return {
      resources: exploreService(
        servers,
        sources.map(({ source }) => source),
        narrowed,
        format,
        context,
      ),
    };
  },
} satisfies Record<string, Mode>;

export async function run(args: Arguments): Promise<number> {
  const mode = modeOf(args);
  const port = valueOf(args, "http");
  if (port === undefined) refuseWithout(args, "--http PORT", ["host", "allow-host", "max-request-bytes"]);
  else if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535)
    throw new ProjectError(
      "usage",
      `--http cannot be ${JSON.stringify(port)}.`,
      "Give a port, or 0 for any free one. --host gives the address.",
    );

  const context = contextOf(args);
  if (mode === "build") {
    const { buildService } = await import("../../export/build-mode.js");
    const started = { sources: sourcesOf(args, context.treeDir), selection: selectionOf(args) };
    return listen({ tools: buildService(realPath("."), started, context) }, args);
  }
  const read = await serversOf(args, context);
  const code = reportFailures(read.failures);
  if (read.servers.length === 0 && code !== 0) return code;
  const callable =
    mode === "explore" ? read : { ...read, servers: read.servers.filter(isCallable), all: read.all.filter(isCallable) };
  const open = await openClient(callable, policyOf(args), context);
  const offer: Offer =
    callable.servers.length > 0 || read.servers.length === 0
      ? await (MODES[mode] as Mode)(args, callable, open, context)
      : {};
  const more = read.servers.every(isCallable) ? [] : await commandTools(args, read, context);
  return listen(more.length > 0 ? { ...offer, tools: [...(offer.tools ?? []), ...more] } : offer, args).finally(() =>
    open.client.close(),
  );
}

async function commandTools(
  args: Arguments,
  { servers }: ReadServers,
  { treeDir, warn }: LoadContext,
): Promise<ServedTool[]> {
  const { commandService } = await import("../../serve/command-service.js");
  const roots = commandRoots(args, treeDir);
  const isServed = (root: string, name: string): boolean =>
    isEmptySelection(selectionOf(args)) ||
    servers.some((server) => roots.get(server.name) === root && server.tools.some((tool) => tool.name === name));
  return commandService([...roots.values()], isServed, warn);
}

async function listen(offer: Offer, args: Arguments): Promise<number> {
  const service: Service = { name: "mcp-project", version: manifest.version, ...offer };
  const port = valueOf(args, "http");
  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());
  if (port === undefined) await (await import("../../serve/listen-stdio.js")).listenOnStdio(service, stop.signal);
  else {
    const { listenOnHttp } = await import("../../serve/listen-http.js");
    const options = {
      port: Number(port),
      host: valueOf(args, "host"),
      allowedHosts: valuesOf(args, "allow-host"),
      token: { variable: TOKEN_VARIABLE, value: process.env[TOKEN_VARIABLE] },
      maxRequestBytes: positiveNumber(args, "max-request-bytes"),
      onListening: (url: string) => note(`Serving ${modeOf(args)} mode at ${url}`),
    };
    await listenOnHttp(service, options, stop.signal);
  }
  return 0;
}
