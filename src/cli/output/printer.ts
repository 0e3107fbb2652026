import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { codeOf, CommandError, errorOf } from "../../base/errors.ts";
import { append } from "../../base/maps.ts";
import { str } from "../../base/values/repr.ts";
import { entries, isMapping, mapping } from "../../base/values/value.ts";
import type { Scalar, Value } from "../../base/values/value.ts";
import type { ResultPart } from "../../master/workflows/runners/runner.ts";
import { STATE_OUTPUTS } from "../../settings/common.ts";
import type { CommonConfig } from "../../settings/common.ts";
import type { TableChoices } from "../../tables/selection.ts";
import { UsageError, wholeNumber } from "../flags/values.ts";
import { format, formatPart, OUTPUTTERS, TABLE_FORMATS, WHOLE_OUTPUTTERS } from "./index.ts";
import type { FieldReader, TableOutput, TableSubject } from "./table.ts";
import { sanitize } from "./terminal.ts";
import type { OutputOptions } from "./terminal.ts";

export interface OutputFlags extends TableChoices {
  out?: string;
  outIndent?: number;
  outFile?: string;
  outFileAppend?: boolean;
  color: boolean;
  forceColor?: boolean;
  stateOutput?: string;
  stateVerbose?: boolean;
  outputDiff?: boolean;
}

export function withOutputFlags(program: Command): Command {
  return program
    .addOption(
      new Option("--output, --out <name>", "how to print results").choices([...OUTPUTTERS, ...TABLE_FORMATS]),
    )
    .option("--columns <names>", "a table's columns, as in 'interface,rx_*,grains:os,inventory:site'", names)
    .option(
      "--where <condition>",
      "keep the rows that meet it, as in 'speed>=1000'; may be repeated",
      repeated,
    )
    .option("--sort <names>", "the columns to sort a table by; -NAME is descending", names)
    .option(
      "--output-indent, --out-indent <n>",
      "indent for json and yaml; -1 puts json on one line",
      wholeNumber,
    )
    .option("--output-file, --out-file <file>", "write results to a file")
    .option("--output-file-append, --out-file-append", "add to that file, and keep what it has")
    .addOption(new Option("--state-output <mode>", "how much of each state to print").choices(STATE_OUTPUTS))
    .option("--state-verbose <boolean>", "False leaves out the states that are fine as they are", trueOrFalse)
    .option("--output-diff", "print only the states that changed, would change or failed")
    .option("--no-colour, --no-color", "never use colour")
    .option("--force-colour, --force-color", "use colour even when not on a terminal");
}

function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(",").map((name) => name.trim());
  if (given.includes("")) throw new InvalidArgumentError("It must be names with commas between them.");
  return [...earlier, ...given];
}

/** The flags of a table ask for one. */
function outputterOf({ out, outFile, outFileAppend, columns, where, sort }: OutputFlags): string | undefined {
  if (out === "xlsx" && (outFile ? outFileAppend : process.stdout.isTTY))
    throw new UsageError("a workbook needs a file of its own, as in --out-file=report.xlsx");
  if (!(columns ?? where ?? sort)) return out;
  if (out === undefined || TABLE_FORMATS.includes(out)) return out ?? "table";
  throw new UsageError("--columns, --where and --sort need --out=table, csv or xlsx");
}

function trueOrFalse(text: string): boolean {
  if (!/^(true|false)$/i.test(text)) throw new InvalidArgumentError("It must be True or False.");
  return /^true$/i.test(text);
}

function stateOptions(flags: OutputFlags, config?: CommonConfig): OutputOptions["states"] {
  const results = (setting: Value | undefined): string[] =>
    [setting ?? []].flat().flatMap((item) => str(item).split(/\s*,\s*/));
  return {
    mode: flags.stateOutput ?? config?.state_output ?? "full",
    verbose:
      !flags.outputDiff &&
      (flags.stateVerbose ?? (!config || (config.state_verbose && !config.state_output_diff))),
    terse: results(config?.state_output_terse),
    exclude: results(config?.state_output_exclude),
  };
}

/** Prints results as the output flags ask. */
export class Printer {
  private readonly options: OutputOptions;
  /** By path: the entries that came ahead of their result, and could not be printed yet. */
  private readonly ahead = new Map<string, [Scalar, Value][]>();
  /** The outputter of a document that has begun. It ends with the same. */
  private begun?: string;
  private table?: TableOutput;
  /** The outputter that the flags ask for. */
  readonly out?: string;

  /** Opens the output file at once, so that a bad path is found before any job is sent. */
  constructor(
    private readonly flags: OutputFlags,
    config?: CommonConfig,
  ) {
    const { outFile, outFileAppend, outIndent } = flags;
    this.out = outputterOf(flags);
    const onTerminal =
      process.stdout.isTTY && !outFile && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    const color = flags.forceColor ?? (flags.color && Boolean(onTerminal));
    this.options = { color, indent: outIndent, states: stateOptions(flags, config) };
    const error =
      outFile && errorOf(() => writeFileSync(outFile, "", { flag: outFileAppend ? "a" : "w", mode: 0o600 }));
    if (error) throw new CommandError(`The output file ${outFile} cannot be written (${codeOf(error)}).`);
  }

  /** `data` lacks the entries that came ahead. `suggested` is the outputter that suits it, which `--out` overrules. */
  show(data: Value, suggested?: string, failed = false, failures?: ReadonlySet<string>): void {
    const { begun, options } = this;
    if (begun)
      return this.write(
        formatPart(begun, isMapping(data) ? data : {}, options, { isFirst: false, isLast: true }),
      );
    try {
      const whole = this.withAhead(data, []);
      this.write(format(this.outputter(suggested), whole, { ...options, failed, failures }));
    } catch (error) {
      if (!(error instanceof RangeError) || !error.message.includes("string length")) throw error;
      throw new CommandError(
        "The result is too large to print in this form; brine-run jobs.lookup_jid JID prints a job's returns one by one.",
      );
    }
  }

  /** If so, the result is for `showTable`, and not for `show`. */
  isTable(suggested?: string): boolean {
    return TABLE_FORMATS.includes(this.outputter(suggested));
  }

  /** Call it before a table's job is sent, with no results. Gives the grains and pillar keys that the table needs. */
  async prepareTable(subject: TableSubject, readFields?: FieldReader): Promise<string[]> {
    this.table = new (await import("./table.ts")).TableOutput(this.flags, readFields);
    this.table.check(subject);
    return this.table.selection.fields;
  }

  /** Returns whether nothing failed. */
  async showTable(subject: TableSubject): Promise<boolean> {
    const { outFile } = this.flags;
    this.table ??= new (await import("./table.ts")).TableOutput(this.flags);
    const whole =
      "runner" in subject ? { ...subject, result: this.withAhead(subject.result ?? null, []) } : subject;
    return this.table.print(whole, {
      format: this.out ?? "table",
      options: this.options,
      isFileStart: outFile ? statSync(outFile).size === 0 : !process.stdout.isTTY,
      write: (data) => this.write(data),
      notice: (text) => this.notice(text),
    });
  }

  takesParts(suggested?: string): boolean {
    return !WHOLE_OUTPUTTERS.includes(this.outputter(suggested));
  }

  /** Some entries of a large result, ahead of the rest. They are printed at once, where the outputter allows. */
  showAhead({ path, entries: some, out }: ResultPart): void {
    if (path.length === 0 && (this.begun || this.takesParts(out))) {
      const isFirst = !this.begun;
      this.begun ??= this.outputter(out);
      this.write(formatPart(this.begun, some, this.options, { isFirst, isLast: false }));
    } else for (const pair of entries(some)) append(this.ahead, JSON.stringify(path), pair);
  }

  /** What is printed from now until the running code yields shares one write. */
  gather(): void {
    if (process.stdout.writableCorked > 0) return;
    process.stdout.cork();
    queueMicrotask(() => process.stdout.uncork());
  }

  /** A notice, such as a minion's. It goes to stderr, so that the results stay parseable. */
  notice(text: string): void {
    // It must not pass the result that it is about.
    process.stdout.uncork();
    process.stderr.write(`${text.replace(/\p{Cc}/gu, " ")}\n`);
  }

  /** A line for a person, outside the results. */
  say(text: string): void {
    const holdsFile = !this.flags.outFile && (this.out === "csv" || this.out === "xlsx");
    (holdsFile ? process.stderr : process.stdout).write(`${sanitize(text)}\n`);
  }

  private outputter(suggested = "nested"): string {
    return this.out ?? (OUTPUTTERS.includes(suggested) || suggested === "table" ? suggested : "nested");
  }

  private withAhead(rest: Value, path: string[]): Value {
    if (this.ahead.size === 0 || !isMapping(rest)) return rest;
    const ahead = this.ahead.get(JSON.stringify(path));
    if (ahead) return mapping([...ahead, ...entries(rest)]);
    return mapping(entries(rest).map(([key, item]) => [key, this.withAhead(item, [...path, String(key)])]));
  }

  private write(text: string | Uint8Array): void {
    if (this.flags.outFile) appendFileSync(this.flags.outFile, text);
    else process.stdout.write(text);
  }
}
