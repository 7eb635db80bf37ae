import { GENERATED_MARK, type OutputOptions } from "../../model/output.js";
import { LINE_BREAK } from "./comment.js";

const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;

/** Turns the header option into the comment that opens a file. An empty header gives an empty string. */
export function fileHeader({ header = GENERATED_MARK }: Pick<OutputOptions, "header">): string {
  const lines = header.trim().split(LINE_BREAK);
  const isComment = lines.join("\n").replace(COMMENT, "").trim() === "";
  return lines.map((line) => (isComment ? line : `// ${line}`).trimEnd()).join("\n");
}

/** Adds the configured extension to a path that one generated file imports. */
export function importPath(path: string, { importExtension }: Pick<OutputOptions, "importExtension">): string {
  return importExtension === "none" ? path : `${path}.${importExtension}`;
}

/** Joins a file's parts. The opening lines follow the header directly, and blank lines separate the blocks. */
export function moduleText(header: string, opening: string[], blocks: string[]): string {
  const top = [header, ...opening].filter(Boolean).join("\n");
  return `${[top, ...blocks].filter(Boolean).join("\n\n")}\n`;
}
