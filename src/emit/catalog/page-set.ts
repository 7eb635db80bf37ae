import { posix } from "node:path";
import { foldCase, folderName } from "../../model/names.js";
import type { Files } from "../../model/output.js";
import { inlineCode, inlineText, page } from "./markdown.js";
import { fits, lineCost, LIST_BUDGET, pack, type Measure } from "./paging.js";

export interface Link {
  /** The servers or topics that are behind the link. */
  names: string[];
  /** The path is relative to the root of the generated tree. */
  path: string;
  /** Markdown that follows the link. */
  note: string;
  /** The first function behind the link, which tells apart links that have the same names. */
  start?: string;
  /** These are listed under the link, so that a reader can skip its page. */
  shortcuts?: Link[];
}

interface Brevity {
  mostNames: number;
  hasNotes: boolean;
}

const IN_FULL: Brevity = { mostNames: Infinity, hasNotes: true };
/** A list that is too long is shortened in these steps. */
const BREVITIES: Brevity[] = [
  IN_FULL,
  ...[60, 30].map((mostNames) => ({ mostNames, hasNotes: true })),
  ...[Infinity, 60, 30, 15, 8, 4].map((mostNames) => ({ mostNames, hasNotes: false })),
];
const BRIEFEST: Brevity = { mostNames: 1, hasNotes: false };
/** Links are shortened to get down to this many indexes, because the first page has to link to each index. */
const WANTED_INDEXES = 16;

/** Puts a list of links into the text of a page. */
export type Wrap = (list: string) => string;

export function linkList(links: readonly Link[], fromPage: string, brevity: Brevity = IN_FULL): string {
  const line = ({ names, path, note }: Link): string => {
    const target = posix.relative(`/${posix.dirname(fromPage)}`, `/${path}`);
    return `- [${inlineText(someOf(names, brevity.mostNames))}](${target})${note && brevity.hasNotes ? `: ${note}` : ""}`;
  };
  return links.flatMap((link) => [line(link), ...(link.shortcuts ?? []).map((one) => `  ${line(one)}`)]).join("\n");
}

/** Returns the page with as much of each link's text as fits, or undefined if the links are too many. */
export function shortenedToFit(links: readonly Link[], path: string, wrap: Wrap, measure: Measure): string | undefined {
  for (const brevity of BREVITIES) {
    const text = wrap(linkList(links, path, brevity));
    if (fits(text, measure)) return text;
  }
  return undefined;
}

/** The names are in order, so a sample from the first to the last shows where an unnamed one would be. */
function someOf(names: readonly string[], most: number): string {
  if (names.length <= most) return names.join(", ");
  const step = (names.length - 1) / Math.max(1, most - 1);
  const sample = Array.from({ length: most }, (_, i) => names[Math.round(i * step)]);
  return `${sample.join(", ")} and ${names.length - most} more`;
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

  /** Spreads links over index pages, and returns a link to each that names what is on it. */
  addIndexes(links: readonly Link[], measure: Measure, opening?: string): Link[] {
    let runs: Link[][] = [];
    for (const brevity of BREVITIES) {
      // The cap puts at least three links on a page, so that each level of indexes is shorter than the one below.
      const cost = (link: Link): number =>
        Math.min(LIST_BUDGET / 3, lineCost(linkList([link], `${this.#folder}/index.md`, brevity), measure));
      runs = pack(links, cost, LIST_BUDGET);
      if (runs.length <= WANTED_INDEXES) break;
    }
    const wrap: Wrap = (list) => page("Index", opening, list);
    return runs.map((run, i) => {
      const names = [...new Set(run.flatMap((link) => link.names))];
      const start = run[0]?.start;
      const continues = runs[i - 1]?.at(-1)?.names.at(-1) === names[0];
      const text = (path: string): string =>
        shortenedToFit(run, path, wrap, measure) ?? wrap(linkList(run, path, BRIEFEST));
      return {
        names,
        path: this.add("index", text),
        note: continues && start ? `from ${inlineCode(start)}` : "",
        start,
      };
    });
  }

  /** Returns the text of a page of links. While it is too long, they are moved into a further level of indexes. */
  index(path: string, links: readonly Link[], wrap: Wrap, measure: Measure): string {
    const text = shortenedToFit(links, path, wrap, measure);
    if (text !== undefined || links.length <= 1) return text ?? wrap(linkList(links, path, BRIEFEST));
    return this.index(path, this.addIndexes(links, measure), wrap, measure);
  }
}
