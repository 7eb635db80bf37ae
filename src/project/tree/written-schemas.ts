import type { Warn } from "../../model/errors.js";
import { didYouMean } from "../../model/nearest.js";
import type { Server, Tool } from "../../model/server.js";
import { SHAPES_FILE, type Shapes } from "../../model/shapes.js";
import { declaresOutput } from "../../schema/learn/apply.js";
import { unreadKeys } from "../../schema/learn/shapes-text.js";

/**
 * Says why a schema in the shapes file is not applied, or only in part. It only warns, since a tool may come back.
 * The `narrowed` servers have a selection, so a tool that they lack was probably left out on purpose.
 */
export async function checkWrittenSchemas(
  servers: readonly Server[],
  shapes: Shapes,
  text: string,
  warn: Warn,
  narrowed: readonly string[] = [],
): Promise<void> {
  for (const problem of unreadKeys(text)) warn(`${SHAPES_FILE} ${problem}.`);
  for (const [server, tools] of shapes) {
    for (const [name, { schema }] of tools) {
      if (schema === undefined || (narrowed.includes(server) && !toolNamed(servers, server, name))) continue;
      const subject = `${SHAPES_FILE} has a schema for ${server}/${name}`;
      const refusal = whyNotApplied(servers, shapes, server, name);
      if (refusal) warn(`${subject}, which is not applied: ${refusal}`);
      else {
        const problems = (await import("../../schema/learn/schema-problems.js")).schemaProblems(schema);
        if (problems.length > 0) warn(`${subject}, of which a part is not applied: ${problems.join("; ")}.`);
      }
    }
  }
}

function toolNamed(servers: readonly Server[], server: string, name: string): Tool | undefined {
  const tools = servers.find((one) => one.name === server)?.tools;
  return tools?.find((one) => one.name === name) ?? tools?.find((one) => one.function === name);
}

function whyNotApplied(servers: readonly Server[], shapes: Shapes, server: string, name: string): string | undefined {
  const orRemove = "Remove the entry if it is not needed.";
  const tools = servers.find((one) => one.name === server)?.tools;
  if (!tools)
    return `the tree has no such server. ${didYouMean(
      server,
      servers.map((one) => one.name),
      orRemove,
    )}`;
  const tool = toolNamed(servers, server, name);
  if (!tool)
    return `the tree has no such tool. ${didYouMean(name, new Set(tools.flatMap((one) => [one.name, one.function])), orRemove)}`;
  if (declaresOutput(tool)) return "the tool declares its own output. Remove the entry, and correct the source.";
  if (tool.name !== name && shapes.get(server)?.get(tool.name)?.schema !== undefined)
    return `the same tool has another under ${tool.name}. Keep one of them.`;
  return undefined;
}
