import { createScanner, findNodeAtLocation, parseTree, type Node } from "jsonc-parser";
import { stringify } from "smol-toml";
import type { Json, JsonObject } from "../model/json.js";
import { escapeRegExp } from "../model/text.js";

// jsonc-parser's own `modify` reformats the neighbouring lines, and these edits must leave them as they are.

/** Sets the value at a path, creating missing objects. A new property goes first, so no other line needs a comma. */
export function setInJson(text: string, path: readonly string[], value: Json): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return setInJson(`${text}${/\S/.test(text) ? eol : ""}{}${eol}`, path, value);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
  const written = (item: Json, indent: string): string =>
    JSON.stringify(item, undefined, unit).replaceAll("\n", eol + indent);

  let depth = path.length;
  while (!findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const { offset, length, children = [] } = findNodeAtLocation(root, path.slice(0, depth)) as Node;
  if (depth === path.length)
    return text.slice(0, offset) + written(value, indentAt(offset)) + text.slice(offset + length);
  const nested = path.slice(depth + 1).reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
  const indent = indentAt(offset) + unit;
  const after = children.length > 0 ? "," : length === 2 ? eol + indentAt(offset) : "";
  return `${text.slice(0, offset + 1)}${eol}${indent}${JSON.stringify(path[depth])}: ${written(nested, indent)}${after}${text.slice(offset + 1)}`;
}

/** Takes out a property, its comma and the space before it. */
export function removeFromJson(text: string, path: readonly string[]): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const property = root && findNodeAtLocation(root, [...path])?.parent;
  const siblings = property?.parent?.children;
  if (!property?.parent || !siblings) return text;
  const commaAfter = ({ offset, length }: Node): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const end = property.offset + property.length;
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(property) ?? (previous && commaAfter(previous));
  const before = text.slice(0, property.offset).trimEnd();
  // If the previous line ends in a comment, a line break must remain after it, or it would swallow what follows.
  const endsInComment = before.slice(before.lastIndexOf("\n") + 1).includes("//") && !before.endsWith("{");
  const start = !endsInComment || /^,?[ \t]*\r?\n/.test(text.slice(end, end + 200)) ? before.length : property.offset;
  const { offset, length } = property.parent;
  if (before.length === offset + 1 && text.slice(end, offset + length).trim() === "}")
    return `${before}${text.slice(offset + length - 1)}`;
  const marked = comma === undefined ? text : `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
  return (marked.slice(0, start) + marked.slice(end)).replace("\0", "");
}

/** Sets keys of the table `[parent.name]`, which is appended if missing. The caller must verify the result. */
export function setInToml(text: string, parent: string, name: string, values: JsonObject): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = Object.entries(values).map(([key, value]) => [key, stringify({ [key]: value }).trim()] as const);
  const table = tablePattern(parent, name, "");
  if (!table.test(text))
    return `${text}${text === "" ? "" : eol}${[`[${parent}.${name}]`, ...lines.map(([, line]) => line)].join(eol)}${eol}`;
  return text.replace(table, (block) =>
    lines.reduce((own, [key, line]) => {
      const old = new RegExp(
        `^[ \\t]*${key}[ \\t]*=[ \\t]*(?:\\[(?:"(?:[^"\\\\]|\\\\.)*"|'[^']*'|[^\\]"'])*\\]|"(?:[^"\\\\]|\\\\.)*"|'[^']*')`,
        "m",
      );
      return old.test(own) ? own.replace(old, () => line) : own.replace(/\r?\n|$/, (end) => eol + line + end);
    }, block),
  );
}

/** Removes the table and its sub-tables. Comments after a table's last key belong to what follows, and stay. */
export function removeFromToml(text: string, parent: string, name: string): string {
  const tables = new RegExp(`(?:\\r?\\n(?=\\[))?${tablePattern(parent, name, "(?:\\.[^\\]\\n]+)?").source}`, "gm");
  return text.replace(tables, (block) => {
    const lines = block.split(/(?<=\n)/);
    return lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1).join("");
  });
}

function tablePattern(parent: string, name: string, more: string): RegExp {
  return new RegExp(
    `^[ \\t]*\\[ *${parent} *\\. *["']?${escapeRegExp(name)}["']?${more} *\\][^\\n]*\\n?(?:(?![ \\t]*\\[)[^\\n]*(?:\\n|$))*`,
    "m",
  );
}
