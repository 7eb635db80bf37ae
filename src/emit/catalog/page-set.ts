import { posix } from "node:path";
import { foldCase, folderName } from "../../model/names.js";
import type { Files } from "../../model/output.js";
import { shorten } from "../../model/text.js";
import { inlineText, page } from "./markdown.js";
import { fits, lineCost, LIST_BUDGET, pack, type Measure } from "./paging.js";

export interface Link {
  label: string;
  /** The path is relative to the root of the generated tree. */
  path: string;
  /** Markdown that follows the link. */
  note: string;
}

export function linkLine({ label, path, note }: Link, fromPage: string): string {
  const target = posix.relative(`/${posix.dirname(fromPage)}`, `/${path}`);
  return `- [${inlineText(label)}](${target})${note ? `: ${note}` : ""}`;
}

/** Collects the pages of one folder and gives each a unique file name. */
export class PageSet {
  readonly files: Files = new Map();
  readonly #uses = new Map<string, number>();
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Adds a page and returns its path. `text` is given that path, so that it can write relative links. */
  add(name: string, text: (path: string) => string): string {
    const stem = folderName(name.toLowerCase().replaceAll(".", "-"));
    const use = (this.#uses.get(foldCase(stem)) ?? 0) + 1;
    this.#uses.set(foldCase(stem), use);
    const path = `${this.#folder}/${stem}${use === 1 ? "" : `.${use}`}.md`;
    this.files.set(path, text(path));
    return path;
  }

  /** Returns the text of an index page. While it is too long, its links are moved into a further level of indexes. */
  index(path: string, links: Link[], wrap: (list: string) => string, measure: Measure): string {
    const list = (some: Link[], from: string): string => some.map((link) => linkLine(link, from)).join("\n");
    const text = wrap(list(links, path));
    if (links.length <= 1 || fits(text, measure)) return text;
    const cost = (link: Link): number => lineCost(linkLine(link, `${this.#folder}/index.md`), measure);
    const fewer = pack(links, cost, LIST_BUDGET).map((run): Link => {
      const label = `${edgeWord(run[0], 0)} … ${edgeWord(run.at(-1), -1)}`;
      const names = [...new Set(run.map((link) => link.label))].join(", ");
      const pagePath = this.add("index", (from) => page(inlineText(label), list(run, from)));
      return { label, path: pagePath, note: names.length <= 600 && links.length <= 200 ? inlineText(names) : "" };
    });
    return this.index(path, fewer, wrap, measure);
  }
}

function edgeWord(link: Link | undefined, edge: 0 | -1): string {
  return shorten(link?.label.split(/, | … /).at(edge) ?? "", 30);
}
