import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { resolveLinks } from "../../platform/disk.js";
import { escapeRegExp } from "../../model/text.js";

/** An absolute folder of this machine, and the text that replaces it. */
export type FolderPlaceholder = readonly [folder: string | undefined, placeholder: string];

const NAME_CHARACTER = String.raw`[\p{L}\p{N}_~-]`;
const SEGMENT_START = String.raw`(?:(?<!${NAME_CHARACTER}|[./\\}])|(?<=:\/\/|:\/\/\/(?=[A-Za-z]:)))`;
const WINDOWS_REST = String.raw`(?:\\+[\p{L}\p{N}_~.@-]+)*`;
const SEGMENT_END = String.raw`(?!\.?${NAME_CHARACTER})`;

/**
 * Replaces each folder, as whole path segments, with its placeholder. The deepest folder wins, then the first.
 * `spellings` gives the ways in which a folder may be written.
 */
export function pathReplacer(
  folders: FolderPlaceholder[],
  spellings = (folder: string) => [folder],
): (text: string) => string {
  const placeholders = new Map<string, string>();
  for (const [folder, placeholder] of folders.toReversed()) {
    // The root folder starts every path and reveals nothing about the machine, so it is not replaced.
    if (!folder || dirname(folder) === folder) continue;
    const forms = [folder.replace(/[\\/]+$/, ""), resolveLinks(folder)].flatMap(spellings);
    for (const form of forms) placeholders.set(form, placeholder);
  }
  if (placeholders.size === 0) return (text) => text;
  const forms = [...placeholders.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`${SEGMENT_START}(${forms.join("|")})${SEGMENT_END}(${WINDOWS_REST})`, "gu");
  const replace = (_: string, form: string, rest: string): string => {
    // The rest of the path gets forward slashes, to be the same on every system. In JSON a backslash is doubled.
    const separator = /\\+/.exec(form)?.[0];
    return (placeholders.get(form) ?? form) + (separator ? rest.replaceAll(separator, "/") : rest);
  };
  return (text) => (/[\\/]/.test(text) ? text.replace(pattern, replace) : text);
}

/** How a program may print a folder: as it is, with forward slashes, inside JSON, or in a file: URL. */
export function printedSpellings(folder: string): string[] {
  return [folder, folder.replaceAll("\\", "/"), folder.replaceAll("\\", "\\\\"), pathToFileURL(folder).pathname];
}
