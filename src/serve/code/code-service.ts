import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { ToolShape } from "../../model/shapes.js";
import type { SandboxLimits } from "../../sandbox/engine/protocol.js";
import { mergeShapes } from "../../schema/learn/observe.js";
import { codeTools } from "./code-tools.js";
import { ScriptRunner } from "../../sandbox/script-runner.js";
import type { ServedTool } from "../service.js";
import type { SourceContext } from "../../sources/source-reader.js";
import { lockStamp } from "../../project/tree/read-lock.js";
import { readShapes } from "../../project/tree/shapes-file.js";
import { searchWith, type Finder } from "../../search/finder.js";
import { recordShapes } from "../../project/learn/record-shapes.js";
import type { ReadServers } from "../../project/load/read-servers.js";
import { finderFor } from "../../project/tree/tree-finder.js";
import type { OpenClient } from "../../project/open-client.js";

export interface CodeOptions {
  limits?: Partial<SandboxLimits>;
  scriptsAtOnce?: number;
  replyCharacters?: number;
}

export function codeService(
  read: ReadServers,
  { client, takeObservations }: OpenClient,
  options: CodeOptions,
  { treeDir, warn }: SourceContext,
): ServedTool[] {
  const runner = new ScriptRunner(read.servers, read.all, client, options.limits);
  const shapes = new Map([...readShapes(treeDir)].map(([server, tools]) => [server, new Map(tools)]));
  let finder: Promise<Finder> | undefined;
  return codeTools({
    runner,
    scriptsAtOnce: options.scriptsAtOnce ?? LIMITS.scriptsAtOnce,
    replyCharacters: options.replyCharacters ?? LIMITS.replyCharacters,
    async search(query, limit) {
      finder ??= finderFor(read.servers, treeDir);
      return searchWith(await finder, query, limit).map((hit) => `${hit.server}/${hit.name}`);
    },
    async afterScript() {
      const news = takeObservations().filter(({ server, tool, shape }) => {
        const tools = shapes.get(server) ?? new Map<string, ToolShape>();
        const known = tools.get(tool);
        const observed = mergeShapes(known?.observed ?? {}, shape);
        if (isDeepStrictEqual(observed, known?.observed)) return false;
        runner.toolbox.reshape(server, shapes.set(server, tools.set(tool, { ...known, observed })));
        return true;
      });
      // With no tree, what was learned lasts as long as the server.
      if (news.length > 0 && lockStamp(treeDir))
        await recordShapes(treeDir, news, warn).catch((error: unknown) => warn(messageOf(error)));
    },
  });
}
