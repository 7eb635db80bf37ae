import type { Core, Globals } from "./core.js";

/** The host's functions and the tools. Their types differ for each script, so the type check declares `servers`. */
export const functionGlobals: Globals = { install, types: "" };

function install({ setup, request }: Core): Record<string, unknown> {
  const servers: Record<string, Record<string, unknown>> = Object.create(null);
  const globals: Record<string, unknown> = { servers };
  const { call } = globalThis as unknown as { call: (...args: unknown[]) => Promise<unknown> };
  for (const [server, name, tool] of setup.tools ?? [])
    (servers[server] ??= Object.create(null))[name] = (input: unknown, options: unknown) =>
      call(server, tool, input, options);
  for (const name of setup.functions) {
    const cut = name.indexOf("/");
    const owner: Record<string, unknown> = cut < 0 ? globals : (servers[name.slice(0, cut)] ??= Object.create(null));
    owner[name.slice(cut + 1)] = (...args: unknown[]) =>
      request(name, args.slice(0, args.findLastIndex((one) => one !== undefined) + 1));
  }
  return globals;
}
