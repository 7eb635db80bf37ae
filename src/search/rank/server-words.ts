import { kindsOf, type ServerKind } from "../../model/purpose.js";
import type { Server } from "../../model/server.js";
import { DOMAINS } from "./domains.js";
import { termsOf } from "./words.js";

/** The everyday words that apply to one server because of what it is for. All words are stored as terms. */
export interface ServerWords {
  /** The positions of the server's first tool and of the tool after its last. */
  range: [number, number];
  topics: string[];
  /** Each pair has phrases that people use and the phrases that tools use for them. */
  meanings: [string[], string[]][];
}

/** A server of several purposes also gets the meanings of a kind if its tools' names have this many of its topics. */
const FEWEST_TOPICS = 2;

export function serverWordsOf(servers: readonly Server[]): ServerWords[] {
  const kinds = Object.keys(DOMAINS) as ServerKind[];
  const topicsOf = (kind: ServerKind): string[] => termsOf(DOMAINS[kind].split("\n", 1).join(""));
  let end = 0;
  return servers.map((server): ServerWords => {
    const main = kindsOf(server);
    const named = new Set(server.tools.flatMap((tool) => termsOf(tool.label ?? tool.name)));
    const isTouched = (kind: ServerKind): boolean =>
      topicsOf(kind).filter((topic) => named.has(topic)).length >= FEWEST_TOPICS;
    const applying = main.length > 0 ? main : kinds.filter(isTouched);
    return {
      range: [end, (end += server.tools.length)],
      topics: main.flatMap(topicsOf),
      meanings: applying.flatMap(meaningsOf),
    };
  });
}

function meaningsOf(kind: ServerKind): ServerWords["meanings"] {
  const phrasesIn = (list = ""): string[] => list.split(",").map((phrase) => termsOf(phrase).join(" "));
  const [, ...lines] = DOMAINS[kind].split("\n");
  return lines.map((line) => line.split(">")).map(([said, meant]) => [phrasesIn(said), phrasesIn(meant)]);
}
