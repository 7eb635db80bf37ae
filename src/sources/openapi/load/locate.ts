import { posix } from "node:path";
import { unescape } from "node:querystring";
import { ProjectError, type Warn } from "../../../model/errors.js";
import { objectOr, type Json } from "../../../model/json.js";
import { oneLine, shorten, withoutCredentials } from "../../../model/text.js";
import type { DocumentFiles, ParsedFile } from "./files.js";
import { keysOf, valueAt } from "./pointer.js";

export interface Target {
  file: ParsedFile;
  keys: string[];
  value: Json;
}

/** Resolves one document's references, and refuses those that point where they are not allowed to. */
export class Locator {
  /** Maps each `$id` and `#anchor` of a component schema to that schema's keys. */
  readonly #identified = new Map<string, string[]>();
  readonly #warned = new Set<string>();
  readonly #main: ParsedFile;
  readonly #files: DocumentFiles;
  readonly #warn: Warn;

  constructor(main: ParsedFile, files: DocumentFiles, warn: Warn) {
    this.#main = main;
    this.#files = files;
    this.#warn = warn;
    for (const [name, schema] of Object.entries(objectOr(valueAt(main.value, ["components", "schemas"])))) {
      const { $id, $anchor } = objectOr(schema);
      if (typeof $id === "string") this.#identified.set($id, ["components", "schemas", name]);
      if (typeof $anchor === "string") this.#identified.set(`#${$anchor}`, ["components", "schemas", name]);
    }
  }

  /** Returns undefined for a reference that dangles or may not be followed. A missing file is an error. */
  async find(ref: string, from: ParsedFile): Promise<Target | undefined> {
    const [address = "", fragment = ""] = ref.split(/#(.*)/s);
    const identified = this.#identified.get(address || (from === this.#main ? ref : "#"));
    const file = identified ? this.#main : address === "" ? from : await this.#open(address, from);
    const keys = identified ? [...identified, ...(keysOf(fragment) ?? [])] : keysOf(fragment);
    const value = file && valueAt(file.value, keys);
    return file && keys && value !== undefined ? { file, keys, value } : undefined;
  }

  async #open(address: string, from: ParsedFile): Promise<ParsedFile | undefined> {
    const base = from.url;
    if (!URL.canParse(address, base.href)) return this.#refuse(address, from, "it is not a valid address");
    const url = new URL(address, base);
    if (base.protocol === "file:") {
      if (
        /^\s*([a-z][\w+.-]*:|[\\/])|%2f|%5c|%00|%(?![\da-f]{2})/i.test(address) ||
        url.protocol !== "file:" ||
        url.host !== base.host
      ) {
        return this.#refuse(address, from, "a local document reaches files by relative paths only");
      }
      url.search = "";
    } else if (url.protocol !== base.protocol || url.host !== base.host) {
      return this.#refuse(address, from, "a fetched document reaches only its own origin");
    }
    url.username = url.password = "";
    const main = this.#main.url;
    if (url.pathname === main.pathname && (url.search === "" || url.search === main.search)) return this.#main;

    const found = await this.#files.read(url);
    if (found === "elsewhere") return this.#refuse(address, from, "it redirects to another origin");
    if (found !== "missing") return found;
    const reason = `The file ${this.#files.nameOf(url)} is missing: ${from.name} refers to it as ${quoted(address)}.`;
    throw new ProjectError("bad-input", reason, "Restore it, or fix the $ref, which is relative to its own file.");
  }

  #refuse(address: string, from: ParsedFile, why: string): undefined {
    if (this.#warned.has(address)) return undefined;
    this.#warned.add(address);
    const fix = "To have its types, save it beside a local copy of the document and refer to that.";
    this.#warn(`${from.name} refers to ${quoted(address)}, which is not read: ${why}. ${fix}`);
    return undefined;
  }
}

/** Names a target after the last key of its pointer, or else after its file. */
export function ownName({ file, keys }: Pick<Target, "file" | "keys">): string {
  return keys.at(-1) ?? posix.parse(unescape(file.url.pathname)).name;
}

function quoted(address: string): string {
  return JSON.stringify(shorten(oneLine(withoutCredentials(address)), 200));
}
