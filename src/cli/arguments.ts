import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { assetPath } from "../assets.ts";
import type { RawSettings } from "../config/resolve.ts";
import { type SettingEntry, settingEntries } from "../config/settings.ts";

export const COMMANDS = ["audit", "fix", "ask", "merge", "skills", "init"] as const;
const FORMATS = ["text", "json", "markdown", "sarif"] as const;
export type Format = (typeof FORMATS)[number];

export interface Flags extends RawSettings {
  base?: string;
  head?: string;
  staged?: boolean;
  sinceLastReview?: boolean;
  repo?: string;
  pr?: number;
  post?: boolean;
  cwd?: string;
  plan?: boolean;
  format?: Format;
  recursive?: boolean;
  maxPasses?: number;
  audit?: boolean;
}

export interface Invocation {
  command: (typeof COMMANDS)[number] | "review";
  operands: string[];
  flags: Flags;
}

const EPILOGUE = `
The key comes from REVIEW_API_KEY or the provider's usual variable, such as ANTHROPIC_API_KEY.
Exit codes: 0 reviewed, 1 --fail-on is met, 2 bad usage or a fault.
A review that the cost cap ends is incomplete: 2 with --fail-on, else 0.`;

function wholeNumber(value: string): number {
  if (!/^#?[1-9]\d{0,9}$/.test(value.trim())) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(value.replace("#", ""));
}

function notEmpty(value: string): string {
  if (!value.trim()) throw new InvalidArgumentError("It is empty.");
  return value.trim();
}

function formatName(value: string): string {
  const format = FORMATS.find((name) => name === value.toLowerCase());
  if (!format) throw new InvalidArgumentError(`It must be one of ${FORMATS.join(", ")}.`);
  return format;
}

function settingOption({ name, value, description, fallback, schema }: SettingEntry): Option {
  const preset = schema.safeParse(undefined).data;
  const shown = fallback ?? (value && String(preset ?? ""));
  const option = new Option(
    `--${name}${value ? ` <${value}>` : ""}`,
    description + (shown ? ` Default: ${shown}.` : ""),
  );
  // A list that is given twice adds up.
  return Array.isArray(preset) ? option.argParser((item, list?: string) => (list ? `${list}\n${item}` : item)) : option;
}

function allOptions(): Option[] {
  const group = (heading: string, options: Option[]): Option[] => options.map((option) => option.helpGroup(heading));
  return [
    ...group("What to review:", [
      new Option("--base <REF>", "Compare with the point where the change left REF.").argParser(notEmpty),
      new Option("--head <REF>", "Review REF instead of the work tree.").argParser(notEmpty),
      new Option("--staged", "Review what is staged.").conflicts("head"),
      new Option("--since-last-review", "Review what changed since the last complete review.").conflicts("base"),
      new Option("--pr <N>", "Review a pull request on GitHub.")
        .argParser(wholeNumber)
        .conflicts(["base", "head", "staged", "sinceLastReview"]),
      new Option("--repo <OWNER/NAME>", "The pull request's repository. Default: from the remote.").argParser(notEmpty),
      new Option("--cwd <DIR>", "Run as if started in DIR.").argParser(notEmpty),
    ]),
    ...group("Output:", [
      new Option("--format <FORMAT>", `${FORMATS.join(", ")}. Default: text.`).argParser(formatName),
      new Option("--plan", "Show the files, partitions and estimated cost, and call no model.").conflicts("post"),
      new Option("--post", "Post the review on the pull request."),
    ]),
    ...group("Settings:", settingEntries("flag").map(settingOption)),
  ];
}

const NOT_LOCAL = ["pr", "repo", "post", "dry-run", "since-last-review", "staged"];
const FOR_ASK = [
  "provider",
  "model",
  "base-url",
  "language",
  "instructions",
  "max-cost",
  "price",
  "timeout",
  "max-turns",
];

function defineProgram(): Command {
  const program = new Command("cline-review")
    .description("Reviews this branch and its uncommitted work against the default branch.")
    .argument("[paths...]", "Keep to these files and folders.")
    .version(JSON.parse(readFileSync(assetPath("package.json"), "utf8")).version)
    .helpCommand(true)
    .addHelpText("after", EPILOGUE)
    .configureOutput({ writeErr: () => {} })
    .exitOverride();
  const options = allOptions();
  for (const option of options) program.addOption(option);

  function subcommand(usage: string, description: string, takes: (name: string) => boolean): Command {
    const command = program.command(usage).description(description);
    for (const option of options) if (takes(option.name())) command.addOption(option);
    return command;
  }
  const only = (names: string[]) => (name: string) => name === "cwd" || names.includes(name);
  const allBut = (names: string[]) => (name: string) => ![...NOT_LOCAL, ...names].includes(name);

  subcommand("audit [paths...]", "Review whole files, also in a folder that is no repository.", allBut(["base"]));
  subcommand("fix [paths...]", "Fix the last review's findings.", allBut(["head", "plan", "shard", "hygiene-only"]))
    .option("--recursive", "Review the result and go on until no blocker or warning is left.")
    .option("--max-passes <N>", "The most passes of --recursive. Default: 5.", wholeNumber)
    .addOption(new Option("--audit", "Fix what an audit finds, whatever the last review was.").conflicts("base"));
  subcommand("ask <question...>", "Ask about the last review, or about a finding as #N.", only([...FOR_ASK, "format"]));
  subcommand(
    "merge <reports...>",
    "Join the reports of shards.",
    only(["format", "output-dir", "max-comments", "min-severity", "fail-on"]),
  );
  subcommand("skills", "List the skills, and which are on.", only(["skills", "format"]));
  subcommand("init", "Write a workflow, a config and an incidents skill.", only([]));
  return program;
}

/** The program reads its flags wherever they stand, so it does not notice one that a command lacks. */
function checkFlags(program: Command, command: Command, flags: Flags): void {
  const stray = program.options.find((option) => option.attributeName() in flags && !command.options.includes(option));
  if (stray) program.error(`${stray.long} does not go with "${command.name()}"`);
  if (flags.pr === undefined && (flags.repo || flags.post))
    program.error(`--${flags.post ? "post" : "repo"} needs --pr`);
  if (flags.maxPasses && !flags.recursive) program.error("--max-passes needs --recursive");
}

/** Undefined when help or the version was asked for, and has been printed. */
export function parseArguments(argv: string[]): Invocation | undefined {
  if (argv.some((word) => /^--(api-key|github-token)(=|$)/.test(word))) {
    throw new Error("A key is never a flag, since others can see those. Set REVIEW_API_KEY or GITHUB_TOKEN.");
  }
  const program = defineProgram();
  let invocation: Invocation | undefined;
  for (const command of [program, ...program.commands]) {
    command.action(() => {
      const flags = command.optsWithGlobals<Flags>();
      checkFlags(program, command, flags);
      invocation = {
        command: COMMANDS.find((name) => name === command.name()) ?? "review",
        operands: command.args,
        flags,
      };
    });
  }
  try {
    program.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const reason = error.code === "commander.help" ? "no such command" : error.message.replace(/^error: /, "");
    throw new Error(`${reason.replace("\n", " ").replace(/\.$/, "")}. See "cline-review --help".`);
  }
  return invocation;
}

/** The format that was asked for, even in arguments that are otherwise wrong. */
export function formatIn(argv: string[]): Format {
  const { values } = parseArgs({ args: argv, options: { format: { type: "string" } }, strict: false });
  return FORMATS.find((name) => name === String(values.format).toLowerCase()) ?? "text";
}
