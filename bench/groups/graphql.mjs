import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { buildSchema, parse, validate } from "graphql";
import { createClient } from "../../dist/runtime.js";
import { CLI, inRepository, measure, target } from "../measure.mjs";
import { installPeers } from "../peers.mjs";

/** GitHub's schema: what its tree costs, whether it compiles, and whether each tool's query is valid. */
export default async function graphql(cwd) {
  const modules = installPeers("graphql", { "@octokit/graphql-schema": "16.0.0" });
  const file = join(modules, "@octokit/graphql-schema/schema.graphql");
  const tree = join(cwd, "servers");
  const args = [CLI, "--graphql", file, "--folder", "github"];
  const before = () => rmSync(tree, { recursive: true, force: true });
  const [cold] = measure([{ name: "mcp-project --graphql", args, before }], { rounds: 3, cwd });
  const { servers, files } = JSON.parse(readFileSync(join(tree, "mcp-project.lock.json"), "utf8"));
  console.log(`${servers[0].tools.length} tools in ${files.length + 1} files`);

  target("peak memory", cold.megabytes, { atMost: 600, unit: " MB" });
  target("compiler errors", compilerErrors(cwd), { atMost: 0, unit: "" });
  target("tools with an invalid query", await invalidQueries(file, tree, servers[0]), { atMost: 0, unit: "" });
}

function compilerErrors(cwd) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    types: ["node"],
    typeRoots: [inRepository("node_modules/@types")],
    paths: { "mcp-project/runtime": [inRepository("dist/runtime.d.ts")] },
  };
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const { status, stdout } = spawnSync(process.execPath, [inRepository("node_modules/typescript/bin/tsc")], {
    cwd,
    encoding: "utf8",
  });
  return status === 0 ? 0 : (stdout.match(/error TS/g)?.length ?? 1);
}

/** The runtime calls each tool, with every argument and with the required ones, at a server that only validates. */
async function invalidQueries(file, tree, { connection, tools }) {
  const schema = buildSchema(readFileSync(file, "utf8"), { assumeValid: true });
  const server = createServer(async (request, response) => {
    const errors = validate(schema, parse((await json(request)).query));
    response.setHeader("content-type", "application/json").end(JSON.stringify({ data: {}, errors }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.env.MCP_PROJECT_TREE = tree;
  const { call, configure } = createClient({ github: connection });
  configure({ env: { GITHUB_BASE_URL: `http://127.0.0.1:${server.address().port}` } });
  const invalid = new Set();
  for (const { name, binding, input } of tools) {
    for (const keys of [Object.keys(binding.variables), input.required ?? []])
      await call("github", name, Object.fromEntries(keys.map((key) => [key, null]))).catch(() => invalid.add(name));
  }
  delete process.env.MCP_PROJECT_TREE;
  server.close().closeAllConnections();
  return invalid.size;
}
