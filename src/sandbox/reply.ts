import { isJsonObject } from "../model/json.js";
import type { Observed } from "../model/shapes.js";
import { shorten } from "../model/text.js";
import type { ContentBlock, WholeResult } from "../runtime/call-options.js";
import { declaresOutput } from "../schema/learn/apply.js";
import { observe } from "../schema/learn/observe.js";
import type { CallRecord, ScriptOutcome } from "./script-runner.js";

const MOST_MEDIA = 8;
const MEDIA_DEPTH = 4;
const CALLS_SHOWN = 30;
const SHRUNK_DEPTH = 12;

/** What the model reads of a script: at most `budget` characters, and any images beside them. */
export function replyTo({ result, error, logs = [], calls }: ScriptOutcome, budget: number): WholeResult {
  const media: ContentBlock[] = [];
  const log =
    logs.length > 0
      ? [`Logs:\n${bothEnds(logs.join("\n"), result === undefined && !error ? budget : budget / 4)}`]
      : [];
  const unfinished = calls.some(({ state }) => state !== "completed");
  const report = error !== undefined || unfinished ? callReport(calls) : [];
  const room = Math.max(budget / 4, budget - [...log, ...report].join().length);
  const head = error === undefined ? resultText(withoutMedia(result, media, MEDIA_DEPTH), room) : shorten(error, room);
  const texts = [head, ...report, ...log].map((text): ContentBlock => ({ type: "text", text }));
  return { content: [...texts, ...media], ...(error !== undefined && { isError: true }) };
}

function resultText(value: unknown, budget: number): string {
  if (value === undefined) return "The script returned nothing.";
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  if (whole.length <= budget) return whole;
  const notice = `Truncated from ${whole.length} characters. Filter or sum up in the script, which has all the data.\n`;
  if (typeof value === "string") return notice + bothEnds(value, budget - notice.length);
  let [fitting, low, high] = ['"…"', 0, budget];
  while (low < high) {
    const size = Math.ceil((low + high) / 2);
    const text = JSON.stringify(shrunk(value, size, SHRUNK_DEPTH));
    if (text.length + notice.length <= budget) [fitting, low] = [text, size];
    else high = size - 1;
  }
  return notice + fitting;
}

/** Still JSON, with at most `size` items in each list. */
function shrunk(value: unknown, size: number, depth: number): unknown {
  if (typeof value === "string") return shorten(value, Math.max(80, size * 8));
  if (typeof value !== "object" || value === null) return value;
  if (depth === 0) return "…";
  if (Array.isArray(value))
    return [
      ...value.slice(0, size).map((item) => shrunk(item, size, depth - 1)),
      ...(value.length > size ? [`… ${value.length - size} more`] : []),
    ];
  const entries = Object.entries(value);
  const kept = entries.slice(0, size + 20).map(([key, item]) => [key, shrunk(item, size, depth - 1)]);
  return Object.fromEntries(
    entries.length > kept.length ? [...kept, ["…", `${entries.length - kept.length} more`]] : kept,
  );
}

function bothEnds(text: string, budget: number): string {
  const half = Math.max(1, Math.floor(budget / 2) - 20);
  return text.length <= budget
    ? text
    : `${text.slice(0, half)}\n… ${text.length - 2 * half} characters left out …\n${text.slice(-half)}`.toWellFormed();
}

function withoutMedia(value: unknown, media: ContentBlock[], depth: number): unknown {
  if (depth === 0 || typeof value !== "object" || value === null) return value;
  if (!isJsonObject(value)) return (value as unknown[]).map((item) => withoutMedia(item, media, depth - 1));
  // A block of MCP, or a file that an HTTP API gave.
  const [data, mimeType] = "base64" in value ? [value.base64, value.type] : [value.data, value.mimeType];
  const type = typeof mimeType === "string" && /^(image|audio)\//.exec(mimeType)?.[1];
  if (!type || typeof data !== "string" || /[^A-Za-z\d+/=]/.test(data) || media.length === MOST_MEDIA)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutMedia(item, media, depth - 1)]));
  return `[${type} ${media.push({ type: type as "image" | "audio", data, mimeType })}]`;
}

/** What a second attempt must know: which calls had their effect, and what their results really look like. */
export function callReport(calls: readonly CallRecord[]): string[] {
  if (calls.length === 0) return [];
  const lines = calls.slice(-CALLS_SHOWN).map((call) => {
    const shape =
      "value" in call && !declaresOutput(call.tool) ? ` gave ${shorten(shapeText(observe(call.value)), 300)}` : "";
    const state = call.state === "in flight" ? "cancelled in flight, and may have had its effect" : call.state;
    return `${call.server.name}/${call.tool.function}(${shorten(JSON.stringify(call.input), 100)}) ${state}${shape && `, and${shape}`}`;
  });
  const earlier = calls.slice(0, -CALLS_SHOWN);
  const before =
    earlier.length > 0
      ? [
          `${earlier.length} earlier calls, of which ${earlier.filter(({ state }) => state === "completed").length} completed`,
        ]
      : [];
  return [["Calls made, which running again would repeat:", ...before, ...lines].join("\n")];
}

function shapeText({ types = [], items, values, fields }: Observed): string {
  const members = [
    fields &&
      `{ ${Object.entries(fields)
        .map(([key, field]) => `${key}: ${shapeText(field)}`)
        .join(", ")} }`,
    values && `Record<string, ${shapeText(values)}>`,
    items && `Array<${shapeText(items)}>`,
    ...types,
  ];
  return members.filter(Boolean).join(" | ") || "unknown";
}
