import manifest from "../../package.json" with { type: "json" };
import { LoginStore } from "../runtime/auth/login-store.js";
import { resolveTarget } from "../runtime/endpoints/resolve-target.js";
import { ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";
import type { Server, SourceTool } from "../model/server.js";
import { counted, shellWord } from "../model/text.js";
import type { LoadedServer } from "../sources/source-reader.js";
import { hasDrift } from "../project/tree/drift.js";
import { readLock } from "../project/tree/read-lock.js";
import { generateTree, type TreeRequest } from "../project/generate/generate-tree.js";
import type { LoadContext } from "../project/load/load-sources.js";
import { variablesOf } from "../runtime/endpoints/server-variables.js";

export interface Finding {
  status: "ok" | "note" | "fault";
  subject: string;
  detail: string;
  mend?: string;
  exitCode?: number;
}

/** Checks all that a call depends on, and changes nothing. */
export async function diagnose(
  request: Pick<TreeRequest, "sources" | "defaultSources">,
  context: LoadContext,
): Promise<Finding[]> {
  const findings = [nodeFinding()];
  const fault = (subject: string, { reason, mend, exitCode }: ProjectError): Finding => ({
    status: "fault",
    subject,
    detail: reason,
    mend,
    exitCode,
  });
  const reached: [LoadedServer, number][] = [];
  try {
    const lock = readLock(context.treeDir);
    const options = lock?.options ?? {};
    const report = await generateTree(
      { ...request, selection: {}, output: options, prune: false, check: true },
      { ...context, onLoaded: (...one) => reached.push(one) },
    );
    if (report.failures.every(({ name }) => name !== undefined))
      findings.push({
        status: "ok",
        subject: "sources",
        detail: `${counted(reached.length + report.failures.length, "server")} named`,
      });
    for (const [{ server, secrets }, ms] of reached.sort(([a], [b]) => (a.server.name < b.server.name ? -1 : 1)))
      findings.push(...serverFindings(server, ms, { ...context, env: { ...context.env, ...secrets } }));
    findings.push(...report.failures.map(({ name, error }) => fault(name ?? "sources", error)));

    const tree = shownPath(context.treeDir);
    const mend = `Run npx mcp-project${tree === "servers" ? "" : ` -o ${shellWord(tree)}`}${request.sources.length > 0 ? ", with the same source flags" : ""}`;
    if (!lock) findings.push({ status: "note", subject: "tree", detail: `${tree} is not generated yet`, mend });
    else if (hasDrift(report.drift) || report.interrupted)
      findings.push({ status: "fault", subject: "tree", detail: `${tree} is out of date`, mend, exitCode: 1 });
    else if (report.failures.length > 0)
      findings.push({ status: "note", subject: "tree", detail: `${tree} could not be checked in full` });
    else findings.push({ status: "ok", subject: "tree", detail: `${tree} is current` });
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    findings.push(fault("tree", error));
  }
  return findings;
}

function nodeFinding(): Finding {
  const floor = manifest.engines.node.replace(">=", "");
  return process.versions.node.localeCompare(floor, "en", { numeric: true }) >= 0
    ? { status: "ok", subject: "Node", detail: process.version }
    : {
        status: "fault",
        subject: "Node",
        detail: `${process.version} is too old`,
        mend: `Install Node ${floor} or later.`,
        exitCode: 2,
      };
}

function serverFindings(server: Server<SourceTool>, ms: number, context: LoadContext): Finding[] {
  const { name, connection, tools } = server;
  const facts = [counted(tools.length, "tool"), `${Math.round(ms)} ms`];
  if (connection.kind === "mcp" && connection.target.via !== "client") {
    const endpoint = resolveTarget(connection.target, context);
    facts.unshift(`reached over ${connection.transport ?? "stdio"}`, `${connection.era} protocol`);
    if (endpoint.type === "http")
      facts.push(new LoginStore(endpoint.url, context.env).read() ? "logged in" : "no login");
  } else facts.unshift("description read");
  const variables = variablesOf(server, context).map(({ name: variable, purpose }): Finding => {
    if (context.env[variable]) return { status: "ok", subject: variable, detail: "is set" };
    return {
      status: "note",
      subject: variable,
      detail: `is not set (${name}: ${purpose})`,
      mend: "Set it if a call needs it.",
    };
  });
  return [{ status: "ok", subject: name, detail: facts.join(", ") }, ...variables];
}
