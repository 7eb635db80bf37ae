import { basename, sep } from "node:path";
import { ProjectError } from "../model/errors.js";
import { variableName } from "../model/names.js";
import type { Environment } from "../model/endpoint.js";
import { homeFolder } from "./user-folders.js";

export { homeFolder };

/** Matches `${…}`. Its default value may hold placeholders of its own, one level deep. */
export const PLACEHOLDER = /\$\{((?:\$\{[^{}]*\}|[^{}])*)\}/g;
/** Stands for a dollar sign, so that a text can hold `${` itself. */
export const DOLLAR = "${$}";
const PLACEHOLDER_OR_OPENING = new RegExp(`${PLACEHOLDER.source}|\\$\\{`, "g");
const VARIABLE = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;
const INPUT = /^input:(.+)$/;

export interface Scope {
  env: Environment;
  /** Absolute. */
  workspaceFolder: string;
  /** The defaults that a config gives its `${input:id}` prompts. */
  inputDefaults?: ReadonlyMap<string, string>;
  /** Gives the text for `${file:path}`, which only a config may use. */
  readFile?: (path: string) => string;
}

const BUILT_IN = new Map<string, (scope: Scope) => string>([
  ["workspaceFolder", (scope) => scope.workspaceFolder],
  ["workspaceRoot", (scope) => scope.workspaceFolder],
  ["workspaceFolderBasename", (scope) => basename(scope.workspaceFolder)],
  ["userHome", (scope) => homeFolder(scope.env)],
  ["pathSeparator", () => sep],
  ["/", () => sep],
  ["$", () => "$"],
]);

interface Reference {
  name: string;
  fallback?: string | undefined;
  input?: string;
}

function referenceIn(body: string): Reference | undefined {
  if (BUILT_IN.has(body)) return undefined;
  const input = INPUT.exec(body)?.[1];
  // The prefix keeps a prompt called "path" or "user" from reading PATH or USER.
  if (input !== undefined) return { name: variableName("mcp", "input", input), input };
  const [, name, fallback] = VARIABLE.exec(body) ?? [];
  return name === undefined ? undefined : { name, fallback };
}

/** The environment variables that a text reads, each once, in order. */
export function variablesIn(text: string): string[] {
  const names = [...text.matchAll(PLACEHOLDER)].flatMap(([, body = ""]) => {
    const reference = referenceIn(body);
    return reference ? [reference.name, ...variablesIn(reference.fallback ?? "")] : [];
  });
  return [...new Set(names)];
}

/** Expands one string. `field` names it in messages, which never quote the string: it may hold a secret. */
export type Expand = (text: string, field: string) => string;

/**
 * Runs `build` with a function that expands placeholders, then fails if any variable was unset, naming them all.
 * A variable's value is never expanded again.
 */
export function withVariables<T>(scope: Scope, subject: string, build: (expand: Expand) => T): T {
  const unset = new Map<string, Reference>();
  const expand: Expand = (text, field) =>
    text.replace(PLACEHOLDER_OR_OPENING, (_, body: string = "") => {
      const builtIn = BUILT_IN.get(body);
      if (builtIn) return builtIn(scope);
      if (scope.readFile && body.startsWith("file:")) return scope.readFile(body.slice("file:".length));
      const reference = referenceIn(body);
      if (!reference) throw unknownPlaceholder(body, field, subject);
      const { name, fallback, input } = reference;
      const found = scope.env[name];
      const value = typeof found === "string" ? found : undefined;
      if (fallback !== undefined) return value || expand(fallback, field);
      const result = value ?? (input === undefined ? undefined : scope.inputDefaults?.get(input));
      if (result === undefined) unset.set(name, reference);
      return result ?? "";
    });
  const result = build(expand);
  if (unset.size > 0) throw unsetVariables([...unset.values()], subject);
  return result;
}

function unknownPlaceholder(body: string, field: string, subject: string): ProjectError {
  const kind = /^[a-z]{1,16}:/.exec(body)?.[0];
  return new ProjectError(
    "bad-input",
    `The ${field} of ${subject} holds a placeholder that cannot be filled in: \${${kind ?? ""}…}.`,
    "Write ${NAME}, ${env:NAME}, ${NAME:-default}, ${workspaceFolder} or ${userHome}. For a literal ${, write ${$}{.",
  );
}

function unsetVariables(references: Reference[], subject: string): ProjectError {
  const names = references.map(({ name, input }) => (input === undefined ? name : `${name} (for \${input:${input}})`));
  const [noun, verb, pronoun] = names.length === 1 ? ["variable", "is", "it"] : ["variables", "are", "them"];
  return new ProjectError(
    "unset-variable",
    `The ${noun} ${names.join(", ")} ${verb} not set, and ${subject} needs ${pronoun}.`,
    `Set ${pronoun} in the environment and try again.`,
  );
}

const FOREIGN_PLACEHOLDER =
  /^(?:\w+ )?(?:\$[A-Z][A-Z_]+\d*|\$env:\w+|%[A-Z][A-Z_]+\d*%|\{env:\w+\}|\{\{ ?[\w.]+ ?\}\})$/;

/** Refuses a value that is a variable in another program's syntax, which a server would answer with a puzzling 401. */
export function refuseForeignPlaceholder(text: string, field: string, subject: string): void {
  if (!FOREIGN_PLACEHOLDER.test(text)) return;
  throw new ProjectError(
    "bad-input",
    `The ${field} of ${subject} names a variable in a form that is not expanded, such as $NAME, %NAME% or {env:NAME}.`,
    "Write ${NAME}. If the value is meant as it stands, put it in a variable and name that.",
  );
}
