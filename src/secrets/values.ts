import { unescape } from "node:querystring";
import type { Environment } from "../model/endpoint.js";
import { findSecrets, isNamedSecret, isSecretName, looksRandom } from "./detect.js";
import { maskTarget, textsOf, type DirectTarget, type Mask } from "./mask.js";
import { variablesIn } from "../platform/variables.js";

const PLAIN_HEADER = /^(accept|content-|user-agent$|origin$|referer$)|-(version|region|zone|locale|toolsets?|tools)$/i;
const PLAIN_WORDS = /^[A-Za-z]?[a-z]*(, ?[a-z_]+)*$/;

/**
 * Lists the values to redact from what a server says. They are judged after expansion, so a literal and the variable
 * that replaced it give the same list. Folders, ports and regions are left out, as descriptions may mention them.
 */
export function secretValues(written: DirectTarget, expanded: DirectTarget, env: Environment): string[] {
  const found = new Set<string>();
  const collect: Mask = (secret) => {
    found.add(secret).add(unescape(secret));
    return secret;
  };
  maskTarget(expanded.via === "url" ? { via: "url", url: expanded.url } : expanded, collect);

  for (const name of (written.via === "url" ? [written.url] : textsOf(written)).flatMap(variablesIn)) {
    const value = env[name] ?? "";
    if (isNamedSecret(name, value) || (looksRandom(value) && !value.includes("/"))) found.add(value);
  }
  if (written.via === "url" && expanded.via === "url") {
    const templates = Object.values(written.headers ?? {});
    for (const [index, [name, value]] of Object.entries(expanded.headers ?? {}).entries()) {
      if (!isSecretName(name) && (PLAIN_HEADER.test(name) || PLAIN_WORDS.test(value))) continue;
      found.add(value);
      for (const { start, end } of findSecrets(value)) found.add(value.slice(start, end));
      for (const variable of variablesIn(templates[index] ?? "")) found.add(env[variable] ?? "");
    }
  }
  found.delete("");
  return [...found];
}

/** The secrets that a server can see in an environment that it inherits whole. */
export function inheritedSecrets(env: Record<string, string>): string[] {
  // The environment differs between machines, so only values that no description would hold by chance count.
  const isUnmistakable = (value: string): boolean => value.length >= 8 && !/^[a-z]+$/i.test(value);
  return Object.entries(env)
    .flatMap(([name, value]) => findSecrets(value, name).map(({ start, end }) => value.slice(start, end)))
    .filter(isUnmistakable);
}
