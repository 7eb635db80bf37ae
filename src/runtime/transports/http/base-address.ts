import { dirname } from "node:path";
import type { Surroundings } from "../../../model/endpoint.js";
import { urlEndpoint } from "../../endpoints/url-endpoint.js";
import { ProjectError } from "../../../model/errors.js";
import type { HttpConnection } from "../../../model/http.js";
import { variableName } from "../../../model/names.js";
import { valueOf } from "./credentials.js";
import type { Base } from "./request.js";

export interface BaseAddress extends Base {
  secrets: string[];
}

/** An absolute URL, or a variable that stands for one. */
const ABSOLUTE = /^([a-z][a-z\d+.-]*:\/\/|\$\{)/i;

/** `own` is the base URL of the operation, where it has one. */
export function baseAddress(
  server: string,
  { baseUrl, headers }: HttpConnection,
  own: string | undefined,
  surroundings: Surroundings,
): BaseAddress {
  const variable = variableName(server, "base url");
  if (valueOf(surroundings.env, variable)) return expand(`\${${variable}}`, headers, surroundings);
  const url = baseUrl ?? (own && ABSOLUTE.test(own) ? own : undefined);
  if (url === undefined) {
    const mend = `Set ${variable}, or generate the tree again with --base-url.`;
    throw new ProjectError("unset-variable", "The API's description gives no absolute base URL.", mend);
  }
  const home = expand(url, headers, surroundings);
  return own === undefined || own === url ? home : addressFrom(home, own, surroundings);
}

/** An address that may be relative to `home`. It gets the user's headers only within the same origin. */
export function addressFrom(home: BaseAddress, reference: string, surroundings: Surroundings): BaseAddress {
  const from = new URL(home.url);
  from.pathname = from.pathname.replace(/\/?$/, "/");
  const isRelative = !ABSOLUTE.test(reference) && URL.canParse(reference, from.href);
  const other = isRelative
    ? { url: new URL(reference, from).href, headers: {}, secrets: [] }
    : expand(reference, {}, surroundings);
  const secrets = [...home.secrets, ...other.secrets];
  const url = new URL(other.url);
  if (url.origin !== from.origin) return { ...other, secrets };
  url.search ||= from.search;
  return { url: url.href, headers: { ...home.headers, ...other.headers }, secrets };
}

function expand(url: string, headers: HttpConnection["headers"], surroundings: Surroundings): BaseAddress {
  return urlEndpoint(
    { via: "url", url, headers },
    { env: surroundings.env, workspaceFolder: dirname(surroundings.treeDir) },
  );
}
