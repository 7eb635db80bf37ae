import { once } from "node:events";
import spawn from "cross-spawn";

const TIMEOUT_MS = 600_000;
const KEPT_CHARACTERS = 6_000;

export const INSTALL = ["install", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
export const BUILD = ["run", "--silent", "build"];

/** On failure, throws the start of npm's output. That output is kept off our stdout, which may carry MCP messages. */
export async function npm(args: readonly string[], cwd: string): Promise<void> {
  const child = spawn("npm", [...args, "--prefix", cwd], {
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIMEOUT_MS,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream?.on("data", (chunk) => (output = (output + String(chunk)).slice(0, KEPT_CHARACTERS)));
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(output.trim() || `npm ${args[0]} was stopped.`);
}
