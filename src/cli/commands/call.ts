import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { isFile } from "../../platform/disk.js";
import { ProjectError } from "../../model/errors.js";
import { isJsonObject, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { parseJson } from "../../model/parse-json.js";
import { decodeText } from "../../model/text.js";
import { openClient } from "../../project/open-client.js";
import type { WholeResult } from "../../runtime/call-options.js";
import { jsonSafe } from "../../runtime/transports/http/json-safe.js";
import { markOf } from "../../schema/marks.js";
import { isEmptySelection } from "../../search/filter.js";
import { findTool } from "../../search/find-tool.js";
import { requireLockBytes } from "../../project/tree/read-lock.js";
import { readShapes } from "../../project/tree/shapes-file.js";
import { has, milliseconds, valueOf, type Arguments } from "../arguments.js";
import { contextOf, reportFailures, selectionOf, serversOf } from "../common-arguments.js";
import { noteLearned } from "../learning.js";
import { printValue, saveResult } from "../result-output.js";
import { printJson, showProgress, warn } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const [reference = "", json = "{}"] = args.positionals;
  if (/^[a-z][\w.-]*$/i.test(json) && !json.endsWith(".json") && !reference.includes("/"))
    throw new ProjectError(
      "usage",
      "The arguments are a bare word, and not JSON.",
      `If ${reference} is the server, write ${reference}/TOOL as one word.`,
    );
  const input = parseInput(json === "-" ? decodeText(await buffer(process.stdin), "The standard input") : json);
  const timeoutMs = milliseconds(args, "timeout");
  const context = contextOf(args);
  const { servers, all, failures, secrets } = await serversOf(args, context, { tool: reference, toCall: true });
  // A bare name may also be on the server that could not be read, so nothing is called.
  if (failures.length > 0) return reportFailures(failures);
  const { server, tool } = findTool(servers, reference, !isEmptySelection(selectionOf(args)));

  refuseTextForFile(tool.input, input);
  // Checked first, so that the call is not made for nothing.
  if (has(args, "learn")) assertCanLearn(context.treeDir);
  const { client, takeObservations } = await openClient({ all, secrets }, { learn: has(args, "learn") }, context);
  const [isRaw, savePath] = [has(args, "raw"), valueOf(args, "save")];
  let whole: WholeResult | undefined;
  try {
    const value = await client.call(server.name, tool.name, input, {
      timeoutMs,
      strict: has(args, "strict"),
      onResult: (result) => (whole = result),
      onProgress: ({ progress, total, message }) =>
        showProgress(`${progress}${total ? `/${total}` : ""} ${message ?? ""}`),
    });
    const unsaved = savePath === undefined ? value : await saveResult(savePath, value, whole);
    if (!isRaw && (savePath === undefined || unsaved !== undefined)) await printValue(unsaved, has(args, "json"));
    if (has(args, "learn")) {
      const { recordShapes } = await import("../../project/learn/record-shapes.js");
      noteLearned(await recordShapes(context.treeDir, takeObservations(), warn));
    }
    return 0;
  } finally {
    if (isRaw && whole) printJson({ ...whole, body: (await jsonSafe(whole.body)) ?? undefined });
    await client.close();
  }
}

function assertCanLearn(treeDir: string): void {
  requireLockBytes(treeDir);
  readShapes(treeDir);
}

function parseInput(text: string): JsonObject {
  const mend = `Pass one JSON object in single quotes, such as '{"name":"value"}', or - to read it from stdin.`;
  let input: Json;
  try {
    input = parseJson(text);
  } catch (error) {
    // The parser's message quotes the text, which may hold a password.
    const position = /position \d+/.exec(String(error))?.[0];
    throw new ProjectError("usage", `The arguments are not valid JSON${position ? ` at ${position}` : ""}.`, mend);
  }
  if (!isDeepStrictEqual(input, JSON.parse(text)))
    warn("An integer too large for a double is sent as a string, with all its digits.");
  if (isJsonObject(input)) return input;
  throw new ProjectError("usage", "The arguments are not a JSON object.", mend);
}

/** A path in a file's place would be sent as the file's content. */
function refuseTextForFile(schema: Json | undefined, value: Json, place: string[] = []): void {
  const own = objectOr(schema);
  if (markOf(own) === "blob" && typeof value === "string" && isFile(value))
    throw new ProjectError(
      "usage",
      `${place.join(".")} takes a file's content, and was given a path.`,
      'Write it as { "base64": "…", "name": "…" }, or call it from a script with fs.openAsBlob.',
    );
  for (const [key, item] of typeof value === "object" && value !== null && schema ? Object.entries(value) : [])
    refuseTextForFile(Array.isArray(value) ? own.items : objectOr(own.properties)[key], item, [...place, key]);
}
