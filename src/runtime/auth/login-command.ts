import type { HttpEndpoint } from "../../model/endpoint.js";
import { redact } from "../../secrets/redact.js";

/** The command that logs in to this server, safe to paste into a shell. */
export function loginCommand({ url, secrets }: HttpEndpoint): string {
  const { origin, pathname } = new URL(url);
  const address = redact(origin + pathname, secrets);
  return `npx mcp-project login ${/^[\w:/.%~-]+$/.test(address) ? address : `'${address.replaceAll("'", "%27")}'`}`;
}
