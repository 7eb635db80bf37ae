import type { Warn } from "../../../model/errors.js";
import { isJsonObject, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import type { DocumentFiles, ParsedFile } from "./files.js";
import { Budget } from "./limits.js";
import { Locator, ownName, type Target } from "./locate.js";
import { freeName, pointerTo, setOwn, valueAt } from "./pointer.js";
import { partsOf, sectionsOf, type Kind } from "./structure.js";

export interface BundleOptions {
  isSwagger: boolean;
  files: DocumentFiles;
  warn: Warn;
}

/** Copies a document and pulls in all that it refers to in other files, so that every `$ref` is local. */
export function bundle(main: ParsedFile, options: BundleOptions): Promise<JsonObject> {
  return new Bundle(main, options).build();
}

type Task = [node: JsonObject, kind: Kind, file: ParsedFile];

class Bundle {
  readonly #root: JsonObject;
  readonly #main: ParsedFile;
  readonly #budget: Budget;
  readonly #locator: Locator;
  readonly #sections: Map<Kind, string[]>;
  /** Maps each target that was copied in to its pointer in the bundle. */
  readonly #placed = new Map<string, string>();
  /** The file that each copied object came from, against which its own references resolve. */
  readonly #origins = new WeakMap<object, ParsedFile>();
  /** The objects still to visit. The order is breadth first, so components get their names before operations do. */
  readonly #tasks: Task[] = [];

  constructor(main: ParsedFile, { isSwagger, files, warn }: BundleOptions) {
    this.#root = objectOr(structuredClone(main.value));
    this.#main = main;
    this.#budget = files.budget;
    this.#locator = new Locator(main, files, warn);
    this.#sections = sectionsOf(isSwagger);
  }

  async build(): Promise<JsonObject> {
    const root = this.#root;
    if (isJsonObject(root.components)) await this.#inline(root.components, this.#main);
    for (const [kind, keys] of this.#sections) await this.#adoptEntries(kind, keys);
    this.#tasks.push([root, "root", this.#main]);
    const done = new Set<JsonObject>();
    for (const [node, kind, inherited] of this.#tasks) {
      if (done.has(node)) continue;
      done.add(node);
      const file = this.#origins.get(node) ?? inherited;
      if (kind === "schema") await this.#rewriteMappings(node, file);
      if (typeof node.$ref === "string") {
        if (this.#sections.has(kind)) node.$ref = await this.#pointerFor(node.$ref, kind, file);
        else if (kind !== "schema{}" && kind !== "header{}") await this.#inline(node, file);
      }
      for (const [part, inner] of partsOf(node, kind)) this.#tasks.push([part, inner, file]);
    }
    return root;
  }

  /** For a component such as `Pet: { $ref: pet.yaml }`, copies the file's content in under the name `Pet`. */
  async #adoptEntries(kind: Kind, keys: string[]): Promise<void> {
    const section = valueAt(this.#root, keys);
    if (!isJsonObject(section)) return;
    const home = this.#origins.get(section) ?? this.#main;
    const inlined = await this.#inline(section, home);
    for (const [name, entry] of Object.entries(section)) {
      if (!isJsonObject(entry)) continue;
      const pointer = pointerTo([...keys, name]);
      const file = this.#origins.get(entry) ?? home;
      this.#origins.set(entry, file);
      if (inlined?.file === file) this.#placed.set(identity({ file, keys: [...inlined.keys, name] }, kind), pointer);
      if (typeof entry.$ref !== "string" || Object.keys(entry).length > 1) continue;
      const target = await this.#locator.find(entry.$ref, file);
      if (!target || target.file === this.#main || this.#placed.has(identity(target, kind))) continue;
      this.#place(target, kind, keys, name);
    }
  }

  async #pointerFor(ref: string, kind: Kind, from: ParsedFile): Promise<string> {
    if (from === this.#main && ref.startsWith("#/")) return ref;
    const target = await this.#locator.find(ref, from);
    // A dangling pointer from another file gets that file's name as a prefix, so it cannot match something here.
    if (!target) return from !== this.#main && ref.startsWith("#") ? ownName({ file: from, keys: [] }) + ref : ref;
    if (target.file === this.#main) return pointerTo(target.keys);
    const keys = this.#sections.get(kind) ?? [];
    const placed = this.#placed.get(identity(target, kind));
    return placed ?? this.#place(target, kind, keys, freeName(this.#section(keys), ownName(target)));
  }

  #place(target: Target, kind: Kind, keys: string[], name: string): string {
    const pointer = pointerTo([...keys, name]);
    const copy = this.#copy(target);
    this.#placed.set(identity(target, kind), pointer);
    setOwn(this.#section(keys), name, copy);
    if (isJsonObject(copy)) {
      this.#origins.set(copy, target.file);
      this.#tasks.push([copy, kind, target.file]);
    }
    return pointer;
  }

  /** Replaces `$ref` with its target's fields. This is for what cannot be a named component, such as a path item. */
  async #inline(node: JsonObject, from: ParsedFile): Promise<Target | undefined> {
    const seen = new Set<Json>();
    let last: Target | undefined;
    while (typeof node.$ref === "string") {
      const target = await this.#locator.find(node.$ref, last?.file ?? from);
      if (!target || !isJsonObject(target.value) || seen.has(target.value)) break;
      seen.add(target.value);
      last = target;
      delete node.$ref;
      for (const [key, value] of Object.entries(objectOr(this.#copy(target)))) {
        if (Object.hasOwn(node, key)) continue;
        setOwn(node, key, value);
        for (const item of [value].flat()) if (isJsonObject(item)) this.#origins.set(item, target.file);
      }
    }
    return last;
  }

  /** Turns discriminator mappings into pointers, and adds one for each schema that bundling has renamed. */
  async #rewriteMappings(schema: JsonObject, file: ParsedFile): Promise<void> {
    const { discriminator } = schema;
    if (!isJsonObject(discriminator)) return;
    const mapping = objectOr(discriminator.mapping);
    for (const [tag, ref] of Object.entries(mapping)) {
      if (typeof ref === "string") setOwn(mapping, tag, await this.#mapped(ref, file));
    }
    if (typeof discriminator.defaultMapping === "string") {
      discriminator.defaultMapping = await this.#mapped(discriminator.defaultMapping, file);
    }
    const mapped = new Set(Object.values(mapping));
    for (const { $ref } of [schema.oneOf, schema.anyOf].flat().map(objectOr)) {
      const target = typeof $ref === "string" && (await this.#locator.find($ref, file));
      if (!target) continue;
      const name = ownName(target);
      const pointer = await this.#pointerFor($ref, "schema", file);
      if (mapped.has(pointer) || Object.hasOwn(mapping, name) || pointer.endsWith(pointerTo([name]).slice(1))) continue;
      setOwn(mapping, name, pointer);
      discriminator.mapping = mapping;
    }
  }

  /** Returns the pointer for a discriminator mapping's value, which is either a reference or a schema's name. */
  async #mapped(value: string, file: ParsedFile): Promise<string> {
    const keys = [...(this.#sections.get("schema") ?? []), value];
    if (valueAt(file.value, keys) !== undefined) return this.#pointerFor(pointerTo(keys), "schema", file);
    const isName = valueAt(this.#root, keys) !== undefined || !/[#/]|\.(json|ya?ml)$/i.test(value);
    return isName ? pointerTo(keys) : this.#pointerFor(value, "schema", file);
  }

  #section(keys: string[]): JsonObject {
    return keys.reduce((parent, key) => (parent[key] = objectOr(parent[key])), this.#root);
  }

  /** Copies count towards the size limit, since many references can name one large target. */
  #copy({ value, file }: Target): Json {
    const text = JSON.stringify(value);
    this.#budget.spendBytes(text.length, file.name);
    return JSON.parse(text) as Json;
  }
}

function identity({ file, keys }: Pick<Target, "file" | "keys">, kind: Kind): string {
  return JSON.stringify([kind, file.url.href, keys]);
}
