import { routeOf, type Server, type Tool } from "../../model/server.js";
import { summaryOf } from "../../model/tool-entry.js";
import { FINDING_VERBS, isChanging, isReading, READING_VERBS } from "./vocabulary.js";
import { stemOf, termsOf } from "./words.js";

/** What a tool does to its server's data. A tool that takes a query language, such as SQL, can do either. */
export type Effect = "read" | "write" | "either";

const QUERY_LANGUAGES = new Set(termsOf("sql graphql cypher query"));
const RUNS = new Set(termsOf("run execute exec"));
const RESOLVED = new Set(termsOf("id name url uri path domain address"));
const PLAINLY_READING = new Set(termsOf(`${READING_VERBS} ${FINDING_VERBS}`));
/** Matches a sentence that opens with a verb, as "Lend a book" does. */
const OPENING_VERB = /^(\w+) (?:an?|the|one|all|this|your)\b/i;

/** Judges each tool by its hints, or else by its verb. It guides the choice of tools, and guards nothing. */
export function effectsOf({ tools }: Server): Effect[] {
  // Some SDKs mark every tool as destructive unless told otherwise, so such hints say nothing about any one tool.
  const areDefaults = tools.length > 1 && tools.every((tool) => tool.hints?.destructive && !routeOf(tool));
  const marksReaders = tools.some((tool) => tool.hints?.readOnly);
  return tools.map((tool) => {
    const { readOnly, destructive } = areDefaults ? {} : (tool.hints ?? {});
    if (readOnly) return "read";
    const terms = termsOf(tool.label ?? tool.name);
    const runsQueries =
      terms.some((term) => QUERY_LANGUAGES.has(term)) && terms.every((term) => RUNS.has(term) || !isChanging(term));
    if (runsQueries && terms.some((term) => RUNS.has(term))) return "either";
    return readOnly === false || destructive ? "write" : effectOfVerb(tool, terms, marksReaders);
  });
}

function effectOfVerb(tool: Tool, name: readonly string[], marksReaders: boolean): Effect {
  const route = routeOf(tool);
  // A POST changes something unless it is named as a read, and the "post" that starts its name is only the method.
  const terms = route ? [...name.slice(name[0] === "post" ? 1 : 0), ...termsOf(route.path).slice(-1)] : name;
  const isVerb = (term: string): boolean => isReading(term) || isChanging(term);
  const verb = terms.find(isVerb);
  if (route) return route.method === "POST" && isReading(verb ?? "") ? "read" : "write";
  const summary = summaryOf(tool);
  const [opening = ""] = termsOf(summary);
  if (/(?:^|[^a-z])(?:or|and)[^a-z]|[a-z](?:Or|And)[A-Z]/.test(tool.name) && terms.some(isChanging)) return "write";
  // To resolve a name is to read, but to resolve a thread or an incident is to change it.
  if (verb === stemOf("resolve")) return terms.some((term) => RESOLVED.has(term)) ? "read" : "write";
  // Where other tools are marked read-only, one without the mark needs a verb that leaves no doubt.
  if (marksReaders) return PLAINLY_READING.has(verb ?? "") ? "read" : "write";
  if (verb !== undefined) return isReading(verb) ? "read" : "write";
  return isChanging(opening) || (OPENING_VERB.test(summary) && !isReading(opening)) ? "write" : "read";
}
