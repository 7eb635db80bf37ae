import { assertSecureTokenEndpoint, buildDiscoveryUrls, selectClientAuthMethod } from "@modelcontextprotocol/client";
import type { Environment } from "../../model/endpoint.js";
import { LoginStore, type Login } from "./login-store.js";
import { oauthFetch } from "./oauth-fetch.js";

/** Removes the login whatever the server says, and tells whether its tokens were revoked (RFC 7009). */
export function logOut(address: string, env: Environment): Promise<"none" | "revoked" | "removed"> {
  const store = new LoginStore(address, env);
  return store.locked(async () => {
    const login = store.read();
    if (!login) return "none";
    store.remove();
    const { access_token, refresh_token } = login.tokens;
    const answers = Object.entries({ refresh_token, access_token }).flatMap(([hint, token]) =>
      token ? revoke(login, token, hint).catch(() => false) : [],
    );
    // Only the longest-lived token counts, because some servers cannot revoke an access token.
    return (await Promise.all(answers))[0] ? "revoked" : "removed";
  });
}

async function revoke({ discovery, client }: Login, token: string, hint: string): Promise<boolean> {
  const metadata = await fullMetadata(discovery);
  if (typeof metadata?.revocation_endpoint !== "string") return false;
  const { client_id: id, client_secret: secret = "" } = client;
  const supported = metadata.token_endpoint_auth_methods_supported as string[] | undefined;
  const method = selectClientAuthMethod(client, supported ?? []);
  const isBasic = method === "client_secret_basic";
  const response = await oauthFetch(assertSecureTokenEndpoint(metadata.revocation_endpoint), {
    method: "POST",
    headers: isBasic
      ? { authorization: `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}` }
      : {},
    body: new URLSearchParams({
      token,
      token_type_hint: hint,
      ...(!isBasic && { client_id: id }),
      ...(method === "client_secret_post" && { client_secret: secret }),
    }),
  });
  return response.ok;
}

/** The SDK keeps only some fields of an OpenID provider's metadata, and the revocation endpoint is not among them. */
async function fullMetadata(discovery: Login["discovery"]): Promise<Record<string, unknown> | undefined> {
  const kept = discovery.authorizationServerMetadata;
  const openId = buildDiscoveryUrls(discovery.authorizationServerUrl).filter(({ type }) => type === "oidc");
  for (const { url } of kept && "revocation_endpoint" in kept ? [] : openId) {
    const response = await oauthFetch(url);
    const whole = response.ok ? ((await response.json()) as Record<string, unknown>) : undefined;
    if (whole && whole.issuer === kept?.issuer) return whole;
  }
  return kept;
}
