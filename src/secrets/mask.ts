import type { StdioTarget, UrlTarget } from "../model/connection.js";
import { mapSorted } from "../model/json.js";
import { variableName } from "../model/names.js";
import { REDACTED } from "./redact.js";
import { findSecrets, isSecretName, replaceSpans } from "./detect.js";
import { DOLLAR, PLACEHOLDER, variablesIn } from "../platform/variables.js";

/** Returns the text that replaces a secret. `name` is the header, flag or key that held the secret. */
export type Mask = (secret: string, name: string) => string;

export interface VariableMask {
  mask: Mask;
  /** Each use of the mask adds a variable here. Setting these variables gives the original text back. */
  secrets: Record<string, string>;
}

/** Replaces each secret with a variable named after `folder`, avoiding the variables that `texts` already read. */
export function variableMask(folder: string, texts: readonly string[] = []): VariableMask {
  const inUse = new Set(texts.flatMap(variablesIn));
  const secrets: Record<string, string> = {};
  const mask: Mask = (secret, name) => {
    const value = secret.replaceAll(DOLLAR, () => "$");
    const stem = variableName(folder, name);
    let variable = stem;
    for (let n = 2; inUse.has(variable) || (secrets[variable] ?? value) !== value; n++) variable = `${stem}_${n}`;
    secrets[variable] = value;
    return `\${${variable}}`;
  };
  return { mask, secrets };
}

/** Masks the password, secret-looking query values and token-like path segments. Every other byte stays. */
export function maskUrl(url: string, mask: Mask): string {
  return replaceSpans(url, findSecrets(url), mask);
}

const PLACEHOLDER_OR_WORD = new RegExp(`${PLACEHOLDER.source}|(?:(?!\\$\\{)[^\\s;,:="/])+=?`, "g");

/** Next to a placeholder, only a scheme (`Bearer`), a key (`session=`) or up to three characters stay unmasked. */
function isHarmless(part: string, value: string): boolean {
  const isShortName = /^[a-z_-]{1,20}=$/i.test(part) || (/^[a-z-]{1,16}$/i.test(part) && value.startsWith(`${part} `));
  return part.startsWith("${") || part.length <= 3 || isShortName;
}

/** Masks every literal value as a whole: a header's name does not tell whether it is secret. */
export function maskHeaders(headers: Record<string, string>, mask: Mask): Record<string, string> {
  return mapSorted(headers, (value, name) => {
    if (value === "") return value;
    const isLiteral = value.replaceAll(DOLLAR, "").search(PLACEHOLDER) < 0;
    return isLiteral
      ? mask(value, name)
      : value.replace(PLACEHOLDER_OR_WORD, (part) => (isHarmless(part, value) ? part : mask(part, name)));
  });
}

const USER_FLAG = /^(-u|--user|--proxy-user)$/;
const HEADER_FLAG = /^(-H|--headers?)$/;

export function maskArguments(args: readonly string[], mask: Mask): string[] {
  return args.map((arg, index) => {
    const before = args[index - 1] ?? "";
    const [, user, password] = (USER_FLAG.test(before) && /^([^:]+:)(?!\d+$|.*\$\{)(.+)$/s.exec(arg)) || [];
    if (password) return user + mask(password, "password");
    const isValue = /^--?[\w-]+$/.test(before) && !/^-(-|\w$)/.test(arg);
    // Proxies take a header as two words: --headers Authorization "Bearer X".
    const isHeaderValue = HEADER_FLAG.test(args[index - 2] ?? "") && /^[\w-]+$/.test(before);
    return replaceSpans(arg, findSecrets(arg, isValue || isHeaderValue ? before : ""), mask);
  });
}

function maskEnvironment(env: Record<string, string>, mask: Mask): Record<string, string> {
  return mapSorted(env, (value, name) => replaceSpans(value, findSecrets(value, name), mask));
}

export type DirectTarget = StdioTarget | UrlTarget;

/** Masks a target's secrets. Keys are sorted and empty maps dropped, so that equal targets give equal bytes. */
export function maskTarget(target: DirectTarget, mask: Mask): DirectTarget {
  if (target.via === "url") {
    const headers = maskHeaders(target.headers ?? {}, mask);
    return { via: "url", url: maskUrl(target.url, mask), ...(Object.keys(headers).length > 0 && { headers }) };
  }
  const env = maskEnvironment(target.env ?? {}, mask);
  const [command = "", ...args] = maskArguments([target.command, ...target.args], mask);
  return { via: "stdio", command, args, cwd: target.cwd, ...(Object.keys(env).length > 0 && { env }) };
}

export function textsOf(target: DirectTarget): string[] {
  return target.via === "url"
    ? [target.url, ...Object.values(target.headers ?? {})]
    : [target.command, ...target.args, ...Object.values(target.env ?? {})];
}

/** The command line or URL for messages: variables are not expanded and literal secrets are hidden. */
export function labelOf(target: DirectTarget): string {
  const masked = maskTarget(target, () => REDACTED);
  const quote = (word: string): string => (/^$|\s/.test(word) ? `"${word}"` : word);
  const label = masked.via === "url" ? masked.url : [masked.command, ...masked.args].map(quote).join(" ");
  // The default in `${NAME:-default}` may be a secret too, so it is removed.
  return label.replace(PLACEHOLDER, (placeholder) => placeholder.replace(/:-.*/s, "}"));
}

/** Replaces every secret, literal or in a variable, with the same mark, so that targets can be compared. */
export function withoutSecrets(target: DirectTarget): DirectTarget {
  const { mask } = variableMask("any");
  const masked = maskTarget(target, mask);
  const reduce = (text: string): string =>
    text.replace(PLACEHOLDER, (placeholder) => (variablesIn(placeholder).some(holdsSecret) ? REDACTED : placeholder));
  if (masked.via === "url") return { via: "url", url: reduce(masked.url) };
  const { command, args, cwd, env = {} } = masked;
  return { via: "stdio", command: reduce(command), args: args.map(reduce), cwd, env: mapSorted(env, reduce) };
}

/** A variable's name starts with a folder's name, which must not affect the answer, so each suffix is tried. */
function holdsSecret(variable: string): boolean {
  return variable.split("_").some((_, index, parts) => isSecretName(parts.slice(index).join("_").toLowerCase()));
}
