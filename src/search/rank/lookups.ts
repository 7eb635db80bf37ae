import { routeOf, type Tool } from "../../model/server.js";
import { summaryOf } from "../../model/tool-entry.js";
import type { Field } from "../../schema/fields.js";
import type { ToolCard } from "./tool-card.js";
import { FINDING_VERBS, isAction, READING_VERBS } from "./vocabulary.js";
import { termsOf, wordsOf } from "./words.js";

/** An argument that a person would not know by heart, such as `channelId`. */
export interface Need {
  argument: string;
  /** The terms that the thing may go by. */
  nouns: string[];
  required: boolean;
  /** The tools that the argument's own description points to. */
  named: number[];
}

/** How a tool can supply the id of a thing. */
export interface Supply {
  tool: number;
  /** It takes words to look for, lists what there is, or makes a new one. */
  by: "name" | "list" | "making";
  /** From 0 to 1: how plainly the thing is what the tool is about. */
  fit: number;
}

export interface Lookups {
  /** By the tool's position. */
  needs: Need[][];
  /** By `server noun`. */
  supplies: Record<string, Supply[]>;
}

const ID_WORD = /^(ids?|uuids?|guids?|uris?|gid|sid|arn|sha|slug|number|code)$/;
/** These are plain words too, so they make an id only after a noun. */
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

/** Which tools need an id, and which can find it. Read from names, paths and schemas, so it holds for any source. */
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
      // A lookup that needs a lookup is the second choice.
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

/** What a tool's name or path is about, without a trailing "by id" or "for a user". */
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

/** What a compound is: "flow runs" gives "run", and "flow run" to tell it from other runs. */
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
  // One that takes either the id or the name turns the one into the other.
  const keys = inputs.map(({ key }) => key.toLowerCase().replace(/[_-]/g, ""));
  const either = keys.flatMap((key) =>
    key.endsWith("name") && keys.includes(key.replace(/name$/, "id")) ? key.slice(0, -4) : [],
  );
  if (topics.length === 1) offer([...either.flatMap(nounsIn), ...(either.length > 0 ? topics : [])], 1, "name");
  offer(topics, 0.4);
  offer(topics.slice(-1), topics.length > 2 ? 0.5 : topics.length > 1 ? 0.7 : 1);
  const collection = path?.split("/").findLast((segment) => nounsIn(segment).length > 0);
  offer(headsOf(collection ?? topics.join(" ")).slice(1), 1);
  // "Who am I" gives the id of the caller.
  if (has(OWN) && topics.every((noun) => /^(user|profil|account)$/.test(noun))) offer(["user"], 1);
  if (by === "name")
    offer(
      inputs.flatMap(({ choices }) => choices.flatMap(nounsIn)),
      topics.length > 0 ? 0.4 : 1,
    );
  offer(
    outputTypes.flatMap((name) => nounsIn(name).slice(-1)),
    0.6,
  );
  offer(
    outputs.flatMap(({ key, depth }) => (depth === 0 ? nounsIn(key).slice(-1) : [])),
    0.25,
  );
  return supplies;
}

/** Whether it looks like a tool that changes nothing. Unlike the hint, this is a guess and only steers ranking. */
export function isReader(tool: Tool): boolean {
  const route = routeOf(tool);
  const terms = termsOf(`${tool.label ?? tool.name} ${route?.path.split("/").at(-1) ?? ""}`);
  const verb = terms.find((term) => isAction(term) || FINDS.has(term)) ?? "";
  return tool.hints?.readOnly === true || (route?.method !== "DELETE" && (READS.has(verb) || FINDS.has(verb)));
}
