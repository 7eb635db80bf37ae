import type { UrlTarget } from "../../model/connection.js";
import { secretValues } from "../../secrets/values.js";
import type { HttpEndpoint } from "../../model/endpoint.js";
import { httpAddress } from "./http-address.js";
import { labelOf } from "../../secrets/mask.js";
import {
  refuseForeignPlaceholder,
  variablesIn,
  withVariables,
  type Expand,
  type Scope,
} from "../../platform/variables.js";

export function urlEndpoint(target: UrlTarget, scope: Scope, subject = `the server ${labelOf(target)}`): HttpEndpoint {
  const expanded = withVariables(scope, subject, (expand) => ({
    url: expand(target.url, "URL").trim(),
    headers: expandMap(target.headers, "header", expand, subject),
  }));
  const { url, headers } = httpAddress(expanded, subject);
  const secrets = secretValues(target, { via: "url", ...expanded }, scope.env);
  if (headers.Authorization && !secrets.includes(headers.Authorization)) secrets.push(headers.Authorization);
  const variables = [...new Set(Object.values(target.headers ?? {}).flatMap(variablesIn))];
  return { type: "http", url, headers, label: labelOf(target), secrets, ...(variables.length > 0 && { variables }) };
}

export function expandMap(
  map: Record<string, string> | undefined,
  kind: string,
  expand: Expand,
  subject: string,
): Record<string, string> {
  const entries = Object.entries(map ?? {}).map(([name, value]) => {
    const field = /^[\w-]+$/.test(name) ? `${kind} ${name}` : kind;
    refuseForeignPlaceholder(value, field, subject);
    return [expand(name, field), expand(value, field)];
  });
  return Object.fromEntries(entries);
}
