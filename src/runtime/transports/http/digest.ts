import { createHash, randomBytes } from "node:crypto";
import { ProjectError } from "../../../model/errors.js";
import { percentEncode } from "./styles.js";

/** The parameters of one challenge, by their names in lower case. */
export type Challenge = ReadonlyMap<string, string>;

export interface DigestLogin {
  /** It holds `user:password`. */
  value: string;
  /** The variable that the value came from, for messages. */
  variable: string;
}

const HASHES = new Map([
  ["MD5", "md5"],
  ["SHA-256", "sha256"],
  ["SHA-512-256", "sha512-256"],
]);
/** Matches a parameter, or a bare word, which starts the next challenge (RFC 9110, section 11.6.1). */
const CHALLENGE_PART = /([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/** Finds the first digest challenge that we can answer. A server lists them in the order that it prefers. */
export function digestChallenge(header = ""): Challenge | undefined {
  const challenges: Map<string, string>[] = [];
  let current = new Map<string, string>();
  for (const [, name = "", inQuotes, bare] of header.matchAll(CHALLENGE_PART)) {
    const value = inQuotes?.replace(/\\(.)/g, "$1") ?? bare;
    if (value !== undefined) current.set(name.toLowerCase(), value);
    else {
      current = new Map();
      if (name.toLowerCase() === "digest") challenges.push(current);
    }
  }
  const offersAuth = (qop: string | undefined): boolean => !qop || /(^|,)\s*auth\s*(,|$)/i.test(qop);
  return challenges.find((one) => one.has("nonce") && hashNameOf(one) && offersAuth(one.get("qop")));
}

export function isSet(challenge: Challenge, flag: "stale" | "userhash"): boolean {
  return challenge.get(flag)?.toLowerCase() === "true";
}

/** Builds the Authorization header of RFC 7616, section 3.4. Each nonce is used once, so its count is always 1. */
export function digestAuthorization(
  challenge: Challenge,
  login: DigestLogin,
  { method, url }: { method: string; url: string },
  cnonce = randomBytes(16).toString("hex"),
): string {
  const [user, password] = splitLogin(challenge.has("charset") ? login.value.normalize("NFC") : login.value, login);
  // Node gives a header's bytes as Latin-1, so the user's own texts are brought into that form before they are joined.
  const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
  const hash = (...parts: string[]): string =>
    createHash(hashNameOf(challenge) ?? "")
      .update(parts.join(":"), "latin1")
      .digest("hex");
  const { realm = "", nonce = "", algorithm, qop, opaque } = Object.fromEntries(challenge);
  const { pathname, search } = new URL(url);
  const uri = pathname + search;
  const count = "00000001";
  const isSession = /-sess$/i.test(algorithm ?? "");
  const secret = hash(asBytes(user), realm, asBytes(password));
  const key = isSession ? hash(secret, nonce, cnonce) : secret;
  const response = hash(key, nonce, ...(qop ? [count, cnonce, "auth"] : []), hash(method, uri));
  const name = isSet(challenge, "userhash") ? hash(asBytes(user), realm) : user;
  const fields = [
    /^[ -~]*$/.test(name) ? `username=${quoted(name)}` : `username*=UTF-8''${percentEncode(name)}`,
    `realm=${quoted(realm)}`,
    `uri=${quoted(uri)}`,
    algorithm && `algorithm=${algorithm}`,
    `nonce=${quoted(nonce)}`,
    qop && `nc=${count}`,
    (qop || isSession) && `cnonce=${quoted(cnonce)}`,
    qop && "qop=auth",
    `response=${quoted(response)}`,
    opaque !== undefined && `opaque=${quoted(opaque)}`,
    isSet(challenge, "userhash") && "userhash=true",
  ];
  return `Digest ${fields.filter(Boolean).join(", ")}`;
}

function hashNameOf(challenge: Challenge): string | undefined {
  return HASHES.get((challenge.get("algorithm") ?? "MD5").toUpperCase().replace(/-SESS$/, ""));
}

/** The user's name is sent in clear, so a value that may be a password alone is refused. */
function splitLogin(text: string, { variable }: DigestLogin): [user: string, password: string] {
  const colon = text.indexOf(":");
  if (colon < 0) throw new ProjectError("usage", `${variable} has no colon.`, "Set it to user:password.");
  return [text.slice(0, colon), text.slice(colon + 1)];
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
