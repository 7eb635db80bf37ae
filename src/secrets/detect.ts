import { splitWords } from "../model/names.js";
import { DOLLAR, PLACEHOLDER } from "../platform/variables.js";

/** The position of a secret in a text, and a word from which to name the variable that replaces it. */
export interface SecretSpan {
  start: number;
  end: number;
  name: string;
}

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const SECRET_WORD = /(token|secret|password|passwd|passphrase|apikey|accesskey|privatekey|credentials?)$/;
/** These mean a secret only at the end of a name. */
const SECRET_ENDINGS = words("key pass pwd pw pat auth authorization bearer cookie jwt sig signature dsn");
const PLAIN_ENDINGS = words(`file path dir directory folder url uri endpoint host port name type mode method env var
  header limit count budget length size ttl timeout expiry stdin store scope scopes provider format prefix`);
const PLAIN_QUALIFIERS = words("no max min sort primary foreign partition cache project space public use skip require");
/** Names such as project_id hold random-looking values that are not secrets. */
const IDENTIFIER_NAME = /(id|ref|rev|commit|sha|hash|project|tenant|workspace|org|account|database|subscription)$/i;
const SWITCH_VALUE = /^(true|false|yes|no|on|off|none|null|auto|basic|bearer|oauth2?|[01])$/i;
const PATH = /^(~|\.{1,2}|[A-Za-z]:)[\\/]|^\/[^+=]*$|^[\w./-]+\.(json|pem|key|txt|ya?ml|env)$/;

/** Whether a flag, query key, header or variable of this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  const parts = splitWords(name.replace(/[\d_]{1,4}$/, "")).map((word) => word.toLowerCase());
  const last = parts.at(-1) ?? "";
  if (PLAIN_ENDINGS.has(last) || PLAIN_QUALIFIERS.has(parts.at(-2) ?? "")) return false;
  // `pwd` usually means a password, but PWD is the shell's current folder.
  return name !== "PWD" && (SECRET_ENDINGS.has(last) || parts.some((word) => SECRET_WORD.test(word)));
}

/** Whether a value is a secret because of its name. Paths and settings such as `true` never are. */
export function isNamedSecret(name: string, value: string): boolean {
  return value !== "" && isSecretName(name) && !SWITCH_VALUE.test(value) && !looksLikePath(value);
}

/** Base64 text can also start with a slash, so a random-looking value does not count as a path. */
export function looksLikePath(value: string): boolean {
  return PATH.test(value) && !(/^[A-Za-z\d/]+$/.test(value) && looksRandom(value));
}

const KNOWN_TOKEN = new RegExp(
  `(?<![A-Za-z0-9_-])(?:${[
    /(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|sbp|lin_api|dop_v1|sntry[su])_\w{16,}/,
    /(?:npm|hf|ntn|secret|figd|gsk|shpat)_(?=[\w-]{0,64}[A-Z\d])[A-Za-z\d][\w-]{23,}/,
    /(?:sk|glpat|xox[abeprs]|xapp|tvly|pplx|fc)-(?=[\w-]{0,64}[A-Z\d])[\w-]{16,}/,
    /(?:AKIA|ASIA)[A-Z\d]{16}/,
    /AIza[\w-]{30,}/,
    /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  ]
    .map((pattern) => pattern.source)
    .join("|")})`,
  "g",
);
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** Whether a text looks random: it has a UUID, long hex, or a long run that keeps switching case and digits. */
export function looksRandom(text: string): boolean {
  if (text.length < 16 || !/^[\w+/=%.~-]+$/.test(text)) return false;
  if (UUID.test(text)) return true;
  return text.split(/[^A-Za-z\d]/).some((run) => {
    const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
    return run.length >= 16 && (pieces >= run.length / 3 || (run.length >= 24 && /^[\da-f]+$/i.test(run)));
  });
}

interface Rule {
  /** The last group that matched is the secret. If there is a `key` group, it must be a secret's name. */
  pattern: RegExp;
  name?: string;
}

const SCHEME = String.raw`(?:(?:Bearer|Basic|Token) +)?`;
/** Matches the `=` or `:` between a key and its value, but not the colon of a URL or of an image's tag. */
const SEPARATOR = String.raw`(?:=|:(?!//|latest$|v?\d+\.[\d.]+$) *)`;
const RULES: Rule[] = [
  { name: "password", pattern: /:\/\/[^\s:/@]*:(?!\d+[/?#])([^\s/?#]+|[^\s@]{1,512})@/dg },
  { name: "password", pattern: /^(?!npm:|jsr:|pypi:)[\w.-]+:(?!\/\/)([^\s@/]+)@(?!sha256:)[\w.-]+(?=$|[:/(])/dg },
  { name: "token", pattern: /https?:\/\/([^\s:/@]+):?@/dgi },
  { pattern: /[?&#](?<key>[\w.%[\]-]+)=([^&#\s"']+)/dg },
  { pattern: /"(?<key>[\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)+)"/dg },
  // This matches the properties of an ODBC or JDBC connection string, and assignments in a shell script.
  { pattern: /[;\s](?<key>[\w.-]+)=(?:"([^"]+)"|'([^']+)'|([^;\s]+))/dg },
  { pattern: /(?:^|\s)(?<key>--[\w-]+) +(?!-)(?:"([^"]+)"|'([^']+)'|(\S+))/dg },
  // These two match a whole argument, or a flag's whole value: KEY=X, --env=KEY=X, --header=Key: X.
  { pattern: new RegExp(String.raw`^(?<key>[\w.-]+)${SEPARATOR}${SCHEME}(.+)$`, "dgs") },
  { pattern: new RegExp(String.raw`^-[\w-]+=(?<key>[\w.-]+)${SEPARATOR}${SCHEME}(.+)$`, "dgs") },
  { name: "token", pattern: /\bBearer +([\w.~+/=-]{6,})/dg },
];

/** The literal secrets in a URL or an argument, in order. `givenAs` is the flag or variable whose value it is. */
export function findSecrets(original: string, givenAs = ""): SecretSpan[] {
  // Placeholders are blanked, keeping their length, so that their punctuation is not read as part of a URL.
  const text = original.replace(PLACEHOLDER, (placeholder) =>
    (placeholder === DOLLAR ? "$" : "\0").repeat(placeholder.length),
  );
  const spans = literalSpans(text, givenAs);
  if (spans.length === 0) return spans;
  // Masking a secret can change how the rest is parsed, so search again until no more are found.
  const rest = replaceSpans(text, spans, (secret) => "\0".repeat(secret.length));
  return merge([...spans, ...findSecrets(rest, givenAs)]);
}

/** `spans` must be in order and must not overlap. */
export function replaceSpans(
  text: string,
  spans: SecretSpan[],
  replace: (secret: string, name: string) => string,
): string {
  let replaced = "";
  let at = 0;
  for (const { start, end, name } of spans) {
    replaced += text.slice(at, start) + replace(text.slice(start, end), name);
    at = end;
  }
  return replaced + text.slice(at);
}

function literalSpans(text: string, givenAs: string): SecretSpan[] {
  const spans = [...byRule(text), ...byAppearance(text, givenAs)];
  if (isNamedSecret(givenAs, text)) spans.unshift({ start: 0, end: text.length, name: givenAs });
  return merge(spans.filter(({ start, end }) => !text.slice(start, end).includes("\0")));
}

function merge(spans: SecretSpan[]): SecretSpan[] {
  const merged: SecretSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const previous = merged.at(-1);
    if (previous && span.start < previous.end) previous.end = Math.max(previous.end, span.end);
    else merged.push(span);
  }
  return merged;
}

function* byRule(text: string): Generator<SecretSpan> {
  for (const { pattern, name } of RULES) {
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices?.findLast(Boolean) ?? [0, 0];
      const key = match.groups?.key ?? "";
      if (name || isNamedSecret(key, text.slice(start, end))) yield { start, end, name: name ?? key };
    }
  }
}

function* byAppearance(text: string, givenAs: string): Generator<SecretSpan> {
  const token = (start: number, { length }: string): SecretSpan => ({ start, end: start + length, name: "token" });
  for (const match of text.matchAll(KNOWN_TOKEN)) yield token(match.index, match[0]);
  // Hosted servers put keys in path segments or under any query name. git+https URLs are skipped: they hold hashes.
  for (const url of text.matchAll(/(?=[/?])(?<=(?<!\+)(?:http|ws)s?:\/\/[^\s/?#]*|^\0+)[^\s"']+/gi)) {
    const queryAt = url[0].search(/[?#]|$/);
    for (const segment of url[0].slice(0, queryAt).matchAll(/[^/]+/g)) {
      if (looksRandom(segment[0])) yield token(url.index + segment.index, segment[0]);
    }
    for (const pair of url[0].slice(queryAt).matchAll(/([?&#](?:[^&#=]*=)?)([^&#]+)/g)) {
      const [, key = "", value = ""] = pair;
      if (looksRandom(value)) yield token(url.index + queryAt + pair.index + key.length, value);
    }
  }
  const [, key = givenAs, value = ""] = /^(?:([\w-]+)=)?(\w[\w-]*)$/.exec(text) ?? [];
  if (looksRandom(value) && !IDENTIFIER_NAME.test(key)) yield token(text.length - value.length, value);
}
