import type { Warn } from "../../../model/errors.js";
import { challengeOf, type AuthScheme, type HttpBinding } from "../../../model/http.js";
import { compareText, listOr, objectOr, type JsonObject } from "../../../model/json.js";
import { variableName } from "../../../model/names.js";
import type { Variable } from "../../../model/server.js";
import { absolute, follow, isAbsoluteUrl, textOf, type Operation } from "./operations.js";

const CREDENTIAL_HEADER =
  /^(authorization|(x-)?([a-z]+-)?(auth|access|api|private|session|bearer)-?(token|key|secret)|.*subscription-key)$/;
const CREDENTIAL_ELSEWHERE = /^(api[-_]?(key|token))$/;
/** Such a header is a credential only next to a token. Alone, it names the user that the call is about. */
const IDENTITY_HEADER = /^x-(auth-)?(user-?id|user|email)$/;

/** Collects the auth schemes that a server's operations use. */
export class AuthCollector {
  readonly #server: string;
  readonly #named: Map<string, { typed: string; isUsed: boolean }>;
  readonly #schemes = new Map<string, AuthScheme>();
  readonly #unsupported = new Set<string>();

  constructor(server: string, named: readonly string[]) {
    this.#server = server;
    this.#named = new Map(named.map((typed) => [typed.toLowerCase(), { typed, isUsed: false }]));
  }

  security({ fields, document }: Operation, baseUrl: string | undefined): HttpBinding["security"] {
    const declared = objectOr(objectOr(document.root.components).securitySchemes);
    const alternatives = listOr(fields.security ?? document.root.security).flatMap((alternative) => {
      const needs = Object.entries(objectOr(alternative)).sort(([a], [b]) => compareText(a, b));
      const entries = needs.flatMap(([name, scopes]) => {
        const scheme = schemeOf(follow(declared[name], document), variableName(this.#server, name), baseUrl);
        if (!scheme || challengeOf(scheme) === "unsupported") this.#unsupported.add(name);
        return scheme
          ? [[this.#register(name, scheme), listOr(scopes).flatMap((scope) => textOf(scope) ?? [])] as const]
          : [];
      });
      return entries.length === needs.length ? [Object.fromEntries(entries)] : [];
    });
    return alternatives.length > 0 ? alternatives : undefined;
  }

  /** Finds the parameters that are really credentials, and maps each to the auth scheme that replaces it. */
  credentialsAmong(parameters: readonly JsonObject[], operation: Operation): Map<JsonObject, string> {
    const declared = Object.values(objectOr(objectOr(operation.document.root.components).securitySchemes)).map(
      objectOr,
    );
    const nameOf = (parameter: JsonObject): string => String(parameter.name).toLowerCase();
    const isSecret = (parameter: JsonObject): boolean =>
      (parameter.in === "header" ? CREDENTIAL_HEADER : CREDENTIAL_ELSEWHERE).test(nameOf(parameter)) ||
      declared.some(
        (scheme) =>
          scheme.type === "apiKey" &&
          scheme.in === parameter.in &&
          parameter.in === "header" &&
          nameOf(scheme) === nameOf(parameter),
      );
    const hasSecret = parameters.some(isSecret);
    const found = new Map<JsonObject, string>();
    for (const parameter of parameters) {
      const place = placeOf(parameter);
      const named = this.#named.get(nameOf(parameter));
      const isIdentity = hasSecret && place === "header" && IDENTITY_HEADER.test(nameOf(parameter));
      if (!place || !(named || isIdentity || isSecret(parameter))) continue;
      if (named) named.isUsed = true;
      const name = place === "header" ? nameOf(parameter) : String(parameter.name);
      found.set(
        parameter,
        this.#register(name, { type: "key", variable: variableName(this.#server, name), in: place, name }),
      );
    }
    return found;
  }

  /** Stores a scheme under a unique name, because two documents may give one name to different schemes. */
  #register(preferred: string, scheme: AuthScheme): string {
    let name = preferred;
    for (let n = 2; JSON.stringify(this.#schemes.get(name) ?? scheme) !== JSON.stringify(scheme); n++)
      name = `${preferred} ${n}`;
    this.#schemes.set(name, scheme);
    return name;
  }

  finish(warn: Warn): { auth: Record<string, AuthScheme> | undefined; variables: Variable[] } {
    for (const { typed, isUsed } of this.#named.values())
      if (!isUsed) warn(`--credential ${JSON.stringify(typed)} matches no header, query or cookie parameter.`);
    if (this.#unsupported.size > 0)
      warn(
        `no credential is sent for ${[...this.#unsupported].sort(compareText).join(", ")}: the scheme is undefined or of a kind that is not supported. Use --header.`,
      );
    const schemes = [...this.#schemes].sort(([a], [b]) => compareText(a, b));
    const variables = new Map(
      schemes.flatMap(([, scheme]) => variablesOf(scheme)).map((variable) => [variable.name, variable]),
    );
    return { auth: schemes.length > 0 ? Object.fromEntries(schemes) : undefined, variables: [...variables.values()] };
  }
}

function placeOf(fields: JsonObject): "header" | "query" | "cookie" | undefined {
  return (["header", "query", "cookie"] as const).find((place) => place === fields.in);
}

function schemeOf(
  fields: JsonObject | undefined,
  variable: string,
  baseUrl: string | undefined,
): AuthScheme | undefined {
  const [type, name, place] = [textOf(fields?.type)?.toLowerCase(), textOf(fields?.name), fields && placeOf(fields)];
  if (type === "apikey") return name && place ? { type: "key", variable, in: place, name } : undefined;
  if (type === "http") {
    const prefix = textOf(fields?.scheme) ?? "bearer";
    if (/^basic$/i.test(prefix)) return { type: "basic", variable };
    return { type: "token", variable, ...(!/^bearer$/i.test(prefix) && { prefix }) };
  }
  if (type !== "oauth2" && type !== "openidconnect") return undefined;
  const tokenUrl = textOf(objectOr(objectOr(fields?.flows).clientCredentials).tokenUrl)?.replaceAll("$", "%24");
  if (tokenUrl === undefined) return { type: "token", variable };
  return {
    type: "client-credentials",
    variable,
    tokenUrl: isAbsoluteUrl(baseUrl) && !baseUrl.includes("$") ? absolute(tokenUrl, `${baseUrl}/`) : tokenUrl,
  };
}

function variablesOf(scheme: AuthScheme): Variable[] {
  const name = scheme.variable;
  switch (scheme.type) {
    case "token":
      if (challengeOf(scheme) === "unsupported") return [];
      return [{ name, purpose: challengeOf(scheme) === "digest" ? "user:password" : "a token" }];
    case "basic":
      return [{ name, purpose: "user:password" }];
    case "key":
      return [{ name, purpose: `the ${scheme.name} ${scheme.in === "query" ? "parameter" : scheme.in}` }];
    case "client-credentials":
      return [
        { name: `${name}_CLIENT_ID`, purpose: "an OAuth client's id" },
        { name: `${name}_CLIENT_SECRET`, purpose: "its secret" },
        { name, purpose: "an access token, in their place" },
      ];
  }
}
