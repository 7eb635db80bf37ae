// The engine runs in this thread, which the executor can end whatever a script is doing.
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from "quickjs-emscripten-core";
import { messageOf } from "../../model/errors.js";
import { installGlobals, type Bridge } from "./globals.js";
import { HELPERS } from "./helpers.js";
import { asFunction, stripTypes } from "../program.js";
import { limitMessage, type FromWorker, type SandboxLimits, type ToWorker } from "./protocol.js";

// Node's types do not declare WebAssembly, and the DOM's types would add many globals that do not exist here.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
};

const PAGE_BYTES = 65_536;
/** The memory that the QuickJS build needs at start. */
const INITIAL_PAGES = 256;
/** WebAssembly memory never shrinks, so an engine that has grown past this is not reused. */
const MAX_PAGES_KEPT = 512;
/** Each log line counts this much extra, so that endless empty lines also reach the output limit. */
const LINE_BYTES = 64;
const MAX_TIMERS = 10_000;

const limits = workerData as SandboxLimits;
// QuickJS's own memory limit misses some allocations, so the WebAssembly memory is capped instead.
const maximum = Math.max(INITIAL_PAGES, Math.ceil(limits.memoryBytes / PAGE_BYTES));
const wasmMemory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum });
let isFull = false;
const grow = wasmMemory.grow.bind(wasmMemory);
wasmMemory.grow = (pages) => {
  isFull = true;
  const before = grow(pages);
  isFull = false;
  return before;
};
const wasmBinary = new Uint8Array(readFileSync(new URL("quickjs.wasm", import.meta.url))).buffer;
const engine = await newQuickJSWASMModuleFromVariant(
  newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory, wasmBinary }),
);

const post = (message: FromWorker): void => parentPort?.postMessage(message);
let settle: ((id: number, json: string) => void) | undefined;
parentPort?.on("message", (message: ToWorker) =>
  message.kind === "run" ? run(message) : settle?.(message.id, message.json),
);

function run({ program, names }: Extract<ToWorker, { kind: "run" }>): void {
  const runtime = engine.newRuntime({ maxStackSizeBytes: limits.stackBytes });
  const vm = runtime.newContext();
  const timers = new Map<number, NodeJS.Timeout>();
  const calls = new Set<number>();
  let [outputBytes, callCount] = [0, 0];
  let returned: string | undefined;
  let ending: { json?: string; error?: string; discard?: boolean } | undefined;
  // This posts at once, because a script can catch the engine's interrupt. The executor then ends this thread.
  const exceed = (limit: keyof SandboxLimits): void => {
    if (!ending) post({ kind: "end", ...(ending = { error: limitMessage(limit, limits), discard: true }) });
  };
  const fail = (message: string, stack = ""): void => {
    if (isFull || message.startsWith("InternalError: out of memory")) return exceed("memoryBytes");
    if (/^(?:(?:Internal|Syntax)Error: stack overflow$|RangeError: Maximum call stack)/.test(message))
      return exceed("stackBytes");
    const line = /script\.ts:(\d+)/.exec(stack)?.[1];
    ending ??= { error: message.slice(0, 10_000) + (line ? ` (line ${line})` : "") };
  };
  const fits = (text: string): boolean => (outputBytes += Buffer.byteLength(text) + LINE_BYTES) <= limits.outputBytes;

  const bridge: Bridge = (action, first = "", second = "") => {
    const id = Number.parseInt(first);
    if (ending) return "null";
    if ((action === "log" || action === "end") && !fits(first)) exceed("outputBytes");
    else if (action === "log") post({ kind: "log", text: first });
    else if (action === "end") returned = first;
    else if (action === "fail") fail(first, second);
    else if (action === "call" && ++callCount > limits.calls) exceed("calls");
    else if (action === "call" && calls.add(id))
      post({ kind: "call", id, name: first.slice(first.indexOf(" ") + 1), json: second });
    else if (action === "timer" && timers.size >= MAX_TIMERS) fail(`More than ${MAX_TIMERS} timers are waiting.`);
    else if (action === "timer") startTimer(id, Math.min(Number(second) || 0, 2 ** 31 - 1));
    else if (action === "clear") forget(id);
    else return JSON.stringify(HELPERS.get(action)?.(JSON.parse(first), JSON.parse(second || "null")));
    return "";
  };
  const startTimer = (id: number, ms: number): void => {
    const timer = setTimeout(() => settle?.(id, "{}"), ms);
    timers.set(id, timer);
  };
  const forget = (id: number): void => {
    clearTimeout(timers.get(id));
    timers.delete(id);
    calls.delete(id);
  };

  const evaluate = (code: string, file: string): void =>
    vm.unwrapResult(vm.evalCode(code, file, { type: "global" })).dispose();
  const step = (enter: () => void): void => {
    try {
      enter();
      runtime.executePendingJobs().unwrap();
      // Unawaited calls still finish, as under Node. Once there is a result, a timer is taken for an unused time-out.
      if (returned !== undefined && calls.size === 0 && (timers.size === 0 || returned !== "{}"))
        ending ??= { json: returned };
      else if (calls.size + timers.size === 0) fail("The script waits for a promise that nothing can settle.");
    } catch (error) {
      fail(`${(error as Error).name}: ${messageOf(error)}`, (error as Error).stack);
      // An exception that unwound through the engine may have corrupted its state.
      if (ending && !ending.error?.startsWith("SyntaxError")) ending.discard = true;
    }
    if (!ending) return;
    settle = undefined;
    for (const id of timers.keys()) forget(id);
    const discard = ending.discard === true || wasmMemory.buffer.byteLength > MAX_PAGES_KEPT * PAGE_BYTES;
    post({ kind: "end", ...ending, discard });
    if (!discard) for (const part of [resume, vm, runtime]) part.dispose();
  };

  runtime.setInterruptHandler(() => ending !== undefined);
  vm.newFunction("bridge", (...args) =>
    vm.newString(bridge(...(args.map((one) => vm.getString(one)) as [string]))),
  ).consume((handle) => vm.setProp(vm.global, "inside", handle));
  evaluate(`inside = (${installGlobals})(inside, ${JSON.stringify(names)})`, "globals");
  const resume = vm.unwrapResult(vm.evalCode("inside.settle"));
  settle = (id, json) =>
    step(() => {
      forget(id);
      if (json.length * 2 > limits.memoryBytes) return exceed("memoryBytes");
      const args = [vm.newNumber(id), vm.newString(json)];
      vm.unwrapResult(vm.callFunction(resume, vm.undefined, args)).dispose();
      for (const handle of args) handle.dispose();
    });
  const script = (): string => stripTypes(asFunction(program)).replace(/;\s*$/, "");
  step(() => evaluate(`[inside.run, delete globalThis.inside][0](${script()})`, "script.ts"));
}
