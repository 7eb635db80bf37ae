import { fstatSync, writeFileSync } from "node:fs";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";

/**
 * Makes a failed write to stdout print one error and fail the process when it ends. The work goes on, so that a series
 * of calls is not left half done. A reader such as `head` may close the pipe early, which is not an error.
 */
export function reportStdoutErrors(): void {
  let failure: ProjectError | undefined;
  const report = (error: Error | null): void => {
    if (!error || failure || systemCodeOf(error) === "EPIPE") return;
    failure = new ProjectError("output", `Cannot write to the standard output: ${messageOf(error)}`);
    console.error(`error: ${failure.message}`);
  };
  process.stdout.on("error", report);
  process.on("exit", (code) => {
    // A script may call `process.exit` before the stream has emitted its error.
    report(process.stdout.errored);
    if (failure && !code) process.exitCode = failure.exitCode;
  });
  if (fstatSync(1).isFile()) process.stdout._write = writeWhole;
}

/** Node's stream for a file ignores a short write, which would cut the output in silence when the disk fills. */
function writeWhole(chunk: Uint8Array, _encoding: string, done: (error?: Error) => void): void {
  try {
    writeFileSync(1, chunk);
  } catch (error) {
    return done(error as Error);
  }
  done();
}
