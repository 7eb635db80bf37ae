import { parseArgs } from "node:util";
import { ProjectError } from "../model/errors.js";
import { didYouMean } from "../model/nearest.js";
import { usageOf, type Command } from "./table/command.js";
import { COMMANDS } from "./table/commands.js";
import { GENERAL_FLAGS, type Flag, type FlagGroup } from "./table/flags.js";
import { GENERATE } from "./table/generating.js";

export interface GivenFlag {
  name: string;
  /** Empty for a switch. */
  value: string;
}

export interface Arguments {
  /** Empty for generation. */
  commandName: string;
  command: Command;
  /** In the order typed, which ties `--folder` and `--header` to their source. */
  flags: GivenFlag[];
  positionals: string[];
  /** What follows `--`. */
  rest: string[];
}

export function has(args: Arguments, name: string): boolean {
  return args.flags.some((flag) => flag.name === name);
}

export function valuesOf(args: Arguments, name: string): string[] {
  return args.flags.filter((flag) => flag.name === name).map(({ value }) => value);
}

export function valueOf(args: Arguments, name: string): string | undefined {
  return valuesOf(args, name)[0];
}

export function positiveNumber(args: Arguments, name: string): number | undefined {
  const value = valueOf(args, name);
  if (value === undefined) return undefined;
  if (Number.isFinite(Number(value)) && Number(value) > 0) return Number(value);
  throw new ProjectError("usage", `--${name} cannot be ${JSON.stringify(value)}.`, "Give a number above 0.");
}

export function milliseconds(args: Arguments, name: string): number | undefined {
  const seconds = positiveNumber(args, name);
  return seconds && Math.ceil(seconds * 1000);
}

function flagsOf({ groups }: Command): Map<string, Flag> {
  return new Map([...groups, GENERAL_FLAGS].flatMap(({ flags }) => Object.entries(flags)));
}

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

function tokenise(words: string[], flags: Map<string, Flag>): Token[] {
  const options = [...flags].map(
    ([name, { value, short }]) => [name, { type: value ? "string" : "boolean", ...(short && { short }) }] as const,
  );
  return parseArgs({ args: words, options: Object.fromEntries(options), strict: false, tokens: true }).tokens;
}

export function parseArguments(argv: readonly string[]): Arguments {
  const cut = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const words = argv.slice(0, cut);
  const everyFlag = new Map([...Object.values(COMMANDS), GENERATE].flatMap((command) => [...flagsOf(command)]));
  const tokens = tokenise(words, everyFlag);
  const positionals = tokens.flatMap((token) => (token.kind === "positional" ? [token.value] : []));
  const asksHelp = positionals[0] === "help";
  const [commandName = "", ...operands] = positionals.slice(asksHelp ? 1 : 0);
  const command =
    commandName === "" || commandName === "generate" ? GENERATE : new Map(Object.entries(COMMANDS)).get(commandName);

  const known = command ? flagsOf(command) : everyFlag;
  const flags: GivenFlag[] = asksHelp ? [{ name: "help", value: "" }] : [];
  const helpHint = `See mcp-project ${command && commandName ? `${commandName} ` : ""}--help.`;
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const flag = known.get(token.name);
    if (!flag) {
      const mend =
        commandName === "run" ? "Put the script's own flags after --." : (quotingAdvice(flags.slice(-1)) ?? helpHint);
      throw new ProjectError(
        "usage",
        `Unknown flag ${token.rawName}.`,
        didYouMean(
          token.name,
          [...known.keys()].map((name) => `--${name}`),
          mend,
        ),
      );
    }
    // `--stdio -- node server.js` takes its whole command from what follows.
    const isOpenStdio = token.name === "stdio" && token.index === cut - 1 && cut < argv.length - 1;
    const lacksValue = !token.value || (!token.inlineValue && /^--?[a-z]/i.test(token.value));
    if (flag.value && lacksValue && !isOpenStdio)
      throw new ProjectError("usage", `${token.rawName} needs a value: ${flag.value}.`, helpHint);
    if (!flag.value && token.value !== undefined)
      throw new ProjectError("usage", `${token.rawName} takes no value.`, helpHint);
    if (flag.value && !flag.repeatable && flags.some(({ name }) => name === token.name)) {
      throw new ProjectError("usage", `${token.rawName} was given twice.`, "Give it once.");
    }
    flags.push({ name: token.name, value: token.value ?? "" });
  }
  if (!command) throw unknownCommand(commandName, flags);
  return {
    commandName: command === GENERATE ? "" : commandName,
    command,
    flags,
    positionals: operands,
    rest: argv.slice(cut + 1),
  };
}

const QUOTED_EXAMPLES = new Map([
  ["stdio", '--stdio "node server.js"'],
  ["header", "--header 'Authorization: Bearer ${TOKEN}'"],
]);

/** For the last of these flags whose value looks as if the shell had cut it at a space. */
function quotingAdvice(flags: readonly GivenFlag[]): string | undefined {
  const cut = flags.findLast(({ name, value }) => QUOTED_EXAMPLES.has(name) && !value.includes(" "));
  return cut && `Quote a value that holds spaces: ${QUOTED_EXAMPLES.get(cut.name)}.`;
}

function unknownCommand(word: string, flags: readonly GivenFlag[]): ProjectError {
  // After a flag, a stray word is most likely the rest of an unquoted value, which may be a secret.
  const quoting = quotingAdvice(flags) ?? (flags.some(({ name }) => QUOTED_EXAMPLES.has(name)) && "Check the quotes.");
  if (quoting) return new ProjectError("usage", "There is a word that belongs to no flag.", quoting);
  if (word === "version") return new ProjectError("usage", 'Unknown command "version".', "Did you mean --version?");
  if (/^https?:/i.test(word)) return new ProjectError("usage", "An address is not a command.", "Put --url before it.");
  const otherwise = /\.[cm]?[jt]s$/.test(word) ? `To run a script: mcp-project run ${word}` : "See mcp-project --help.";
  return new ProjectError(
    "usage",
    `Unknown command ${JSON.stringify(word)}.`,
    didYouMean(word, Object.keys(COMMANDS), otherwise),
  );
}

export function assertOperandCount({ commandName, command, positionals }: Arguments): void {
  const [least, most] = command.takes;
  if (positionals.length >= least && positionals.length <= most) return;
  const reason =
    positionals.length < least
      ? "An argument is missing."
      : "There are too many arguments. Quote one that holds spaces.";
  throw new ProjectError("usage", reason, `Usage: ${usageOf(commandName, command)}`);
}

/** A flag that would do nothing is refused, since some of these are guards. */
export function refuseWithout(args: Arguments, needed: string, flags: readonly (string | FlagGroup)[]): void {
  const idle = flags
    .flatMap((one) => (typeof one === "string" ? one : Object.keys(one.flags)))
    .find((name) => has(args, name));
  if (idle) throw new ProjectError("usage", `--${idle} needs ${needed}.`, "Add that, or leave the flag out.");
}
