import { stringify } from "smol-toml";
import type { JsonObject } from "../model/json.js";
import { escapeRegExp } from "../model/text.js";

/** Sets keys of the table `[parent.name]`, which is added at the end if there is none. The caller checks the outcome. */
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

/** Takes out the table and those under it. Comments after a table's last key belong to what follows, and stay. */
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
