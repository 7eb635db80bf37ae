import type { Warn } from "../../model/errors.js";
import { compareText } from "../../model/json.js";
import type { Files, OutputOptions } from "../../model/output.js";
import { toolFile, type Server } from "../../model/server.js";
import type { ToolShapes } from "../../schema/types/normalise.js";
import { targetsOf, type Definition } from "../../schema/types/type-node.js";
import { printDeclarations } from "./declarations.js";
import { stringLiteral } from "./literal.js";
import { fileHeader, importPath, moduleText } from "./module.js";
import { clientImportLine, toolFunction } from "./tool-function.js";
import { planTypes, type TypePlan } from "./type-plan.js";

/** The TypeScript of one server: a file per tool, a file per shared type, and the index. */
export async function emitServerCode(server: Server, options: OutputOptions, warn: Warn): Promise<Files> {
  const plan = planTypes(server, warn);
  const { tools, users, nameOf } = plan;
  const { shared, own } = placeDefinitions(plan);
  const declarations = await printDeclarations([...shared, ...[...own.values()].flat()], nameOf, warn);

  const header = fileHeader(options);
  const from = (path: string): string => `from ${stringLiteral(importPath(path, options))};`;
  const declare = (definition: Definition): string => declarations.get(definition) ?? "";
  const typeImports = (declared: Definition[], folder: string): string[] =>
    [...new Set(declared.flatMap(({ shape }) => targetsOf(shape)))]
      .filter((target) => users.get(target) === "several" && !declared.includes(target))
      .map(nameOf)
      .sort(compareText)
      .map((name) => `import type { ${name} } ${from(`${folder}/${name}`)}`);

  const files: Files = new Map();
  for (const [shapes, declared] of own) {
    const imports = [clientImportLine(server.name, options), ...typeImports(declared, "./types")];
    const blocks = [...declared.map(declare), toolFunction(server.name, shapes, nameOf, options)];
    files.set(toolFile(server.name, shapes.tool), moduleText(header, imports, blocks));
  }
  for (const definition of shared) {
    const text = moduleText(header, typeImports([definition], "."), [declare(definition)]);
    files.set(`${server.name}/types/${nameOf(definition)}.ts`, text);
  }
  if (options.index) {
    const exports = [
      ...tools.map(({ tool }) => `export * ${from(`./${tool.function}`)}`),
      ...shared.map((definition) => `export type * ${from(`./types/${nameOf(definition)}`)}`),
    ];
    files.set(`${server.name}/index.ts`, moduleText(header, exports.length > 0 ? exports : ["export {};"], []));
  }
  return files;
}

/** What each tool's file declares, in order: the input, the output, then their parts by name. */
function placeDefinitions({ tools, users, nameOf }: TypePlan): {
  shared: Definition[];
  own: Map<ToolShapes, Definition[]>;
} {
  const shared: Definition[] = [];
  const own = new Map(
    tools.map((tool) => [
      tool,
      tool.output && tool.output.shape.kind !== "void" ? [tool.input, tool.output] : [tool.input],
    ]),
  );
  for (const [definition, user] of [...users].sort(([a], [b]) => compareText(nameOf(a), nameOf(b)))) {
    if (user === "several") shared.push(definition);
    else if (definition !== user.input && definition !== user.output) own.get(user)?.push(definition);
  }
  return { shared, own };
}
