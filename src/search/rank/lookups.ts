import { routeOf, type Tool } from "../../model/server.js";
import { summaryOf } from "../../model/tool-entry.js";
import type { Field } from "../../schema/fields.js";
import type { ToolCard } from "./tool-card.js";
import { FINDING_VERBS, isAction, READING_VERBS } from "./vocabulary.js";
import { termsOf, wordsOf } from "./words.js";

/** An argument whose value must first be looked up with another tool, such as `channelId`. */
export interface Need {
  argument: string;
  /** The terms for the kind of thing that the id identifies, such as "channel". */
  nouns: string[];
  required: boolean;
  /** The positions of the tools that the argument's description mentions by name. */
  named: number[];
}

/** How a tool can supply the id that another tool needs. */
export interface Supply {
  tool: number;
  /** Whether the tool searches by name, lists what exists, or creates a new thing. */
  by: "name" | "list" | "making";
  /** How clearly the tool is about that kind of thing, from 0 to 1. */
  fit: number;
}

export interface Lookups {
  /** The needs of each tool, by its position in the index. */
  needs: Need[][];
  /** The tools that supply each kind of id, keyed by the server's name, a space and the noun. */
  supplies: Record<string, Supply[]>;
}

const ID_WORD = /^(ids?|uuids?|guids?|uris?|gid|sid|arn|sha|slug|number|code)$/;
/** These are also ordinary words, so they mean an id only after a noun, as in `issue_number`. */
const NEEDS_NOUN = /^(number|code|sha)$/;
const FREE_TEXT = /^(q|query|search|keywords?|terms?|text|pattern|filter|names?|title|username|email)$/;
const DESCRIBED_ID =
  /^[^.]{0,60}?(?:\b(?:ids?|identifier|uri)\W+(?:of|for) (?:the |an? )?(\w+)|(\w+) (?:ids?|identifier|uri)\b)/i;
const NOT_A_NOUN = new Set(
  termsOf("api rest all many available information data result item results value key name json filter"),
);
const READS = new Set(termsOf(READING_VERBS));
const FINDS = new Set(termsOf(`${FINDING_VERBS} filter`));
const MAKES = new Set(termsOf("create new send"));
const OWN = new Set(termsOf("me my self current whoami"));
const MOST_SUPPLIES = 24;

/** Works out which tools need an id and which can find it, from names, paths and schemas, which any source has. */
export function lookupsOf(cards: readonly ToolCard[]): Lookups {
  const positions = new Map(cards.map(({ server, tool }, i) => [`${server.name} ${tool.name}`, i]));
  const needs = cards.map((card) => needsOf(card, positions));
  const wanted = new Set(
    cards.flatMap(
      ({ server }, i) => needs[i]?.flatMap(({ nouns }) => nouns.map((noun) => `${server.name} ${noun}`)) ?? [],
    ),
  );
  const supplies = new Map<string, Supply[]>();
  cards.forEach((card, tool) => {
    const own = needs[tool]?.filter(({ required }) => required) ?? [];
    for (const [noun, supply] of suppliesOf(card)) {
      const key = `${card.server.name} ${noun}`;
      if (!wanted.has(key) || own.some(({ nouns }) => nouns.includes(noun))) continue;
      const list = supplies.get(key) ?? [];
      // A lookup ranks lower for each id that it needs itself.
      list.push({ tool, by: supply.by, fit: supply.fit * 0.5 ** own.length });
      supplies.set(key, list);
    }
  });
  const best = (list: Supply[]): Supply[] => list.sort((a, b) => b.fit - a.fit).slice(0, MOST_SUPPLIES);
  return { needs, supplies: Object.fromEntries([...supplies].map(([key, list]) => [key, best(list)])) };
}

function nounsIn(text: string): string[] {
  return termsOf(text).filter((term) => !isAction(term) && !NOT_A_NOUN.has(term) && !/^v?\d+$/.test(term));
}

/** Returns the nouns of a tool's path or name, ignoring a trailing "by id" or "for a user" in the name. */
function subjectOf({ tool }: ToolCard): string[] {
  const path = routeOf(tool)?.path.replace(/\{[^}]*\}/g, " ");
  const name = (tool.label ?? tool.name).replace(
    /([_ -](by|for|from|of|in|to)[_ -]|(?<=[a-z])(By|For|From|Of|In|To)[A-Z]).*/,
    "",
  );
  return nounsIn(path ?? name).filter((noun) => !ID_WORD.test(noun));
}

function needsOf(card: ToolCard, positions: ReadonlyMap<string, number>): Need[] {
  const { server, tool, inputs } = card;
  const segments = routeOf(tool)?.path.split("/") ?? [];
  const needs = inputs.flatMap((field): Need[] => {
    const named = (field.description.match(/\w+(?:[-_.]\w+)+|\b[a-z]+[A-Z]\w+/g) ?? []).flatMap((name) =>
      name === tool.name ? [] : (positions.get(`${server.name} ${name}`) ?? []),
    );
    const nouns = field.choices.length > 0 ? [] : nounsOfId(field, segments, card);
    const { key: argument, required } = field;
    return nouns.length + named.length > 0 ? [{ argument, nouns, required, named: [...new Set(named)] }] : [];
  });
  const required = needs.filter((need) => need.required);
  return required.length > 0 ? required : needs.slice(0, 2);
}

/** Guesses what an id argument identifies, from its name, the path segment before it, or its description. */
function nounsOfId({ key, description }: Field, segments: readonly string[], card: ToolCard): string[] {
  const words = wordsOf(key);
  const last = words.at(-1) ?? "";
  const place = segments.indexOf(`{${key}}`);
  const owner = place > 0 ? headsOf(segments[place - 1]?.replace(/\{.*/, "") ?? "") : [];
  const described = DESCRIBED_ID.exec(description);
  const told = nounsIn(described?.[1] ?? described?.[2] ?? "");
  if (!ID_WORD.test(last)) return words.length === 1 && /^\w{1,2}id$/.test(last) ? told : [];
  const own = headsOf(words.slice(0, -1).join(" "));
  if (own.length + owner.length > 0) return [...new Set([...own, ...owner, ...(owner.length > 0 ? [] : told)])];
  return NEEDS_NOUN.test(last) ? [] : [...new Set([...told, ...subjectOf(card).slice(-1)])];
}

/** Returns the head noun of a compound, and its last two words: "flow runs" gives "run" and "flow run". */
function headsOf(text: string): string[] {
  const terms = termsOf(text).filter((term) => !NOT_A_NOUN.has(term) && !/^v?\d+$/.test(term));
  const words = terms.length > 1 ? terms.filter((term, i) => i > 0 || !isAction(term)) : terms;
  return [...new Set([words.slice(-1).join(""), words.slice(-2).join(" ")])].filter(Boolean);
}

function suppliesOf(card: ToolCard): Map<string, Omit<Supply, "tool">> {
  const { tool, inputs, outputs, outputTypes } = card;
  const path = routeOf(tool)?.path.replace(/\{[^}]*\}/g, "");
  const terms = termsOf(`${tool.label ?? tool.name} ${path ?? ""}`);
  const has = (verbs: ReadonlySet<string>): boolean => terms.some((term) => verbs.has(term));
  const subject = subjectOf(card);
  const isMaking = has(MAKES) || /^(post|add) /i.test(summaryOf(tool));
  if (!isReader(tool))
    return new Map(isMaking ? subject.slice(-1).map((noun) => [noun, { by: "making", fit: 1 }]) : []);

  const isNamed = ({ key }: Field): boolean => FREE_TEXT.test(wordsOf(key).at(-1) ?? "");
  const by = has(FINDS) || inputs.some((field) => field.required && isNamed(field)) ? "name" : "list";
  const supplies = new Map<string, Omit<Supply, "tool">>();
  const offer = (nouns: readonly string[], fit: number, way: Supply["by"] = by): void => {
    for (const noun of nouns) if (fit > (supplies.get(noun)?.fit ?? 0)) supplies.set(noun, { by: way, fit });
  };
  const topics = subject.filter((noun) => !OWN.has(noun));
  // A tool that accepts either `userId` or `userName` can be used to find the id from the name.
  const keys = inputs.map(({ key }) => key.toLowerCase().replace(/[_-]/g, ""));
  const either = keys.flatMap((key) =>
    key.endsWith("name") && keys.includes(key.replace(/name$/, "id")) ? key.slice(0, -4) : [],
  );
  if (topics.length === 1) offer([...either.flatMap(nounsIn), ...(either.length > 0 ? topics : [])], 1, "name");
  offer(topics, 0.4);
  offer(topics.slice(-1), topics.length > 2 ? 0.5 : topics.length > 1 ? 0.7 : 1);
  const collection = path?.split("/").findLast((segment) => nounsIn(segment).length > 0);
  offer(headsOf(collection ?? topics.join(" ")).slice(1), 1);
  // A tool such as `whoami` or `get_my_profile` supplies the id of the current user.
  if (has(OWN) && topics.every((noun) => /^(user|profil|account)$/.test(noun))) offer(["user"], 1);
  const choiceNouns = by === "name" ? inputs.flatMap(({ choices }) => choices.flatMap(nounsIn)) : [];
  offer(choiceNouns, topics.length > 0 ? 0.4 : 1);
  const lastNoun = (name: string): string[] => nounsIn(name).slice(-1);
  offer(outputTypes.flatMap(lastNoun), 0.6);
  const outputKeys = outputs.filter(({ depth }) => depth === 0).map(({ key }) => key);
  offer(outputKeys.flatMap(lastNoun), 0.25);
  return supplies;
}

/** Guesses whether a tool is read-only, from its hint or its verb. It is for ranking only, never for safety. */
function isReader(tool: Tool): boolean {
  const route = routeOf(tool);
  const terms = termsOf(`${tool.label ?? tool.name} ${route?.path.split("/").at(-1) ?? ""}`);
  const verb = terms.find((term) => isAction(term) || FINDS.has(term)) ?? "";
  return tool.hints?.readOnly === true || (route?.method !== "DELETE" && (READS.has(verb) || FINDS.has(verb)));
}
