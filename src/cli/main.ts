#!/usr/bin/env node
import manifest from "../../package.json" with { type: "json" };
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";
import { assertOperandCount, has, parseArguments } from "./arguments.js";
import { helpText } from "./help.js";
import { clearProgress, note, print, printError, terminalWidth } from "./terminal.js";

async function main(argv: string[]): Promise<number> {
  const args = parseArguments(argv);
  if (has(args, "help") || has(args, "version")) {
    print(has(args, "help") ? helpText(args.commandName, args.command, terminalWidth()) : manifest.version);
    return 0;
  }
  assertOperandCount(args);
  return (await args.command.load()).run(args);
}

function report(error: unknown, isVerbose: boolean): number {
  printError(messageOf(error));
  const isExpected = error instanceof ProjectError || (error instanceof Error && error.name === "ToolError");
  // Only the frames: the message of a library's error, or its cause, may hold a secret.
  if (isVerbose && error instanceof Error) note(error.stack?.match(/^ +at .*/gm)?.join("\n") ?? "");
  else if (!isExpected) note("This is a fault of mcp-project. Run again with --verbose to see where.");
  return error instanceof ProjectError ? error.exitCode : 1;
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => {
  if (systemCodeOf(error) !== "EPIPE") throw error;
});

const argv = process.argv.slice(2);
// Setting the code, and not calling exit, lets piped output drain.
process.exitCode = await main(argv).catch((error: unknown) => report(error, argv.includes("--verbose")));
clearProgress();
