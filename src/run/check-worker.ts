// The entry of the thread that holds the compiler, whose memory is given back before the script starts.
import module from "node:module";
import { parentPort, workerData } from "node:worker_threads";

(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
const { checkScript } = await import("../typescript/check-script.js");
parentPort?.postMessage(checkScript(...(workerData as [string, boolean])));
