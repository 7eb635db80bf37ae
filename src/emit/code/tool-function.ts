import type { OutputOptions } from "../../model/output.js";
import { routeOf, type Tool } from "../../model/server.js";
import { admitsEmptyObject } from "../../schema/types/arguments.js";
import type { ToolShapes } from "../../schema/types/normalise.js";
import { docComment } from "./comment.js";
import { PRINT_WIDTH } from "./format.js";
import { stringLiteral } from "./literal.js";
import { importPath } from "./module.js";
import type { NameOf } from "./type-plan.js";

export function clientImportLine(server: string, options: OutputOptions): string {
  return options.clientImport === undefined
    ? `import { call, type CallOptions } from ${stringLiteral(importPath("../client", options))};`
    : `import { callMCPTool } from ${stringLiteral(options.clientImport.split("{server}").join(server))};`;
}

export function toolFunction(
  server: string,
  { tool, input, output }: ToolShapes,
  nameOf: NameOf,
  options: OutputOptions,
): string {
  const known = output && (output.shape.kind === "void" ? "void" : nameOf(output));
  // A type argument that a script passed while the output was unknown keeps working once it is learned.
  const [generic, result] = !known
    ? ["<T = unknown>", "T"]
    : tool.outputFrom || tool.outputVaries
      ? [`<T = ${known}>`, "NoInfer<T>"]
      : ["", known];
  const isOptional = admitsEmptyObject(input.shape);
  const name = stringLiteral(tool.name);
  const [parameters, callee, args] =
    options.clientImport === undefined
      ? [
          [`input${isOptional ? "?" : ""}: ${nameOf(input)}`, "options?: CallOptions"],
          "call",
          [stringLiteral(server), name, "input", "options"],
        ]
      : [[`input: ${nameOf(input)}${isOptional ? " = {}" : ""}`], `callMCPTool<${result}>`, [name, "input"]];
  const head = list("", `export function ${tool.function}${generic}`, parameters, `: Promise<${result}> {`);
  return `${toolComment(tool)}${head}\n${list("  ", `return ${callee}`, args, ";")}\n}`;
}

/** Lays out a list in brackets as prettier does. All functions are alike, and too many to send through it. */
function list(indent: string, before: string, items: string[], after: string): string {
  const line = `${indent}${before}(${items.join(", ")})${after}`;
  if (line.length <= PRINT_WIDTH) return line;
  return `${indent}${before}(\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent})${after}`;
}

const SURE = 0.8;
const OUTPUT_NOTES = {
  observed: "The output type was observed in results, not declared by the server.",
  written: "The output type was written by hand, not declared by the server.",
};

function toolComment(tool: Tool): string {
  const { description, title, hints, deprecated, outputFrom } = tool;
  const { confidence = 1, provenance = "the source" } = tool;
  const guess =
    confidence < SURE
      ? [`Guessed from ${provenance}, with confidence ${confidence}. Check the code before you rely on it.`]
      : [];
  const route = routeOf(tool);
  const tags = route ? [`\`${route.method} ${route.path}\``] : [];
  // MCP gives `destructiveHint` a meaning only on a tool that is not read-only.
  if (hints?.readOnly) tags.push("@readOnly");
  else if (hints?.destructive) tags.push("@destructive");
  if (deprecated) tags.push("@deprecated");
  return docComment({
    paragraphs: [description?.trim() || title || "", ...(outputFrom ? [OUTPUT_NOTES[outputFrom]] : []), ...guess],
    tags,
  });
}
