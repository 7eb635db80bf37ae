import { formatCode } from "../../emit/code/format.js";
import type { Files } from "../../model/output.js";
import type { Server, Tool } from "../../model/server.js";
import { asServed, type ExportPlan } from "../manifest.js";
import type { SmokeCase, SmokeSetting } from "../shipped/smoke.js";
import { workflowPath } from "./workflow-files.js";

export function definitionPath(server: string, tool: Tool): string {
  return `src/tools/${server}/${tool.function}.ts`;
}

/** As code. The line break opens the outer object, and a bare `__proto__` key would set the prototype. */
function literal(value: unknown): string {
  return JSON.stringify(value)
    .replace(/^\{/, "{\n")
    .replace(/(?<=[{,]\s?)"__proto__":/g, '["__proto__"]:');
}

const js = (path: string): string => JSON.stringify(path.replace(/\.ts$/, ".js"));

/** The server's own code: a file for each tool, one for each upstream, and the program. */
export async function sourceFiles({ name, servers, hidden, compact }: ExportPlan): Promise<Files> {
  const files: Files = new Map();
  for (const server of servers.map(asServed)) {
    for (const tool of server.tools)
      files.set(
        definitionPath(server.name, tool),
        `import type { Tool } from "../../../lib/model/server.js";\n\nexport const tool: Tool = ${literal(tool)};`,
      );
    files.set(`src/tools/${server.name}/index.ts`, serverFile(server));
  }
  const kinds = [...new Set(servers.map(({ connection }) => connection.kind))].sort();
  const workflows = servers.flatMap((server) =>
    server.tools.flatMap(({ name: own, binding }) =>
      binding.kind === "workflow"
        ? { key: `${server.name}/${own}`, path: workflowPath(server.name, binding.file), binding }
        : [],
    ),
  );
  const imports = [
    'import { fileURLToPath } from "node:url";',
    'import { serveStandalone } from "../lib/export/shipped/standalone.js";',
    ...kinds.map((kind) =>
      kind === "workflow"
        ? 'import { workflowTransport } from "../lib/export/shipped/own-workflows.js";'
        : `import { open as ${kind} } from "../lib/runtime/transports/${kind}/transport.js";`,
    ),
    ...servers.map((server, i) => `import { server as server${i + 1} } from ${js(`./tools/${server.name}/index.ts`)};`),
    ...workflows.map(
      ({ path, binding }, i) =>
        `import { ${binding.export} as workflow${i + 1} } from ${js(path.replace("src/", "./"))};`,
    ),
  ];
  const functions = workflows.map(({ key }, i) => `${JSON.stringify(key)}: workflow${i + 1}`);
  files.set(
    "src/main.ts",
    `${imports.join("\n")}

await serveStandalone({
  name: ${JSON.stringify(name)},
  version: "1.0.0",
  root: fileURLToPath(new URL("../..", import.meta.url)),
  servers: [${servers.map((_, i) => `server${i + 1}`).join()}],
  hidden: ${JSON.stringify(hidden)},
  compact: ${compact},
  transports: { ${kinds.map((kind) => (kind === "workflow" ? `workflow: workflowTransport({ ${functions.join()} })` : kind)).join()} },
});`,
  );
  return formatted(files);
}

function serverFile({ tools, variables: _variables, ...rest }: Server): string {
  const aliasOf = (tool: Tool): string => (tool.function === "server" ? "serverTool_" : tool.function);
  const imports = tools.map((tool) => `import { tool as ${aliasOf(tool)} } from ${js(`./${tool.function}.ts`)};`);
  const { definitions = {}, ...head } = rest;
  const shared = Object.keys(definitions).length > 0 ? `definitions: ${literal(definitions)}` : "";
  return `import type * as model from "../../../lib/model/server.js";
${imports.join("\n")}

export const server: model.Server = ${literal(head).slice(0, -1)}, tools: [${tools.map(aliasOf).join()}], ${shared} };`;
}

export function testFiles(cases: readonly SmokeCase[], setting: SmokeSetting): Promise<Files> {
  const support = `import { fileURLToPath } from "node:url";
import { startServer, type SmokeCase } from "../lib/export/shipped/smoke.js";

/** Calls one tool of the built server through a real client, against a mock upstream on loopback. */
export async function smoke(smokeCase: SmokeCase): Promise<void> {
  const server = await startServer(fileURLToPath(new URL("../src/main.js", import.meta.url)), ${literal(setting)});
  await server.check(smokeCase).finally(() => server.close());
}`;
  const tests = cases.map((one): [string, string] => [
    `test/${one.tool}.test.ts`,
    `import { test } from "node:test";\nimport { smoke } from "./support.js";\n\ntest(${JSON.stringify(one.tool)}, () => smoke(${literal(one)}));`,
  ]);
  return formatted(new Map([["test/support.ts", support], ...tests]));
}

async function formatted(files: Files): Promise<Files> {
  for (const [path, code] of files) files.set(path, await formatCode(code));
  return files;
}
