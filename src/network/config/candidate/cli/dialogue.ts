import { CommandError } from "../../../../base/errors.ts";
import { maskSecrets } from "../../../../base/secrets/masker.ts";
import type { Send, SendReply } from "../../../cli/session.ts";
import type { SendOptions } from "../../../../transport/cli/input.ts";
import { noteReading } from "../../readings.ts";
import { hasChanges } from "./device-diff.ts";
import type { CandidateRules } from "./rules.ts";

/** Puts values in a command's `{places}`. A value is never read as a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{([\w:]+)\}/g, (place, key: string) => values[key] ?? place);
}

/** A line of the text that is being loaded. */
export interface CandidateLine {
  number: number;
  text: string;
}

/** Its message lacks the line, which may have a secret. */
export class LineError extends CommandError {
  constructor(
    readonly line: CandidateLine,
    problem: string,
  ) {
    super(problem);
  }
}

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** Of what a device printed, in which any character may stand. */
export function printedLinesOf(text: string): CandidateLine[] {
  return text.split(/\r\n?|\n/).map((line, at) => ({ number: at + 1, text: line }));
}

export function linesOf(text: string): CandidateLine[] {
  return text.split(/\r\n?|\n/).map((raw, at) => {
    // A tab would ask the device to complete a word.
    const line = { number: at + 1, text: raw.replaceAll("\t", " ") };
    if (/[\x00-\x1f\x7f-\x9f]/.test(line.text)) throw new LineError(line, "has a control character");
    return line;
  });
}

/** A conversation with the device, which knows where it stands. */
export class Dialogue {
  prompt = "";
  #mode = "";
  #last: { line: string; reply: SendReply } | undefined;

  constructor(
    /** Of the turn that it is in. */
    public typeLine: Send,
    readonly rules: CandidateRules,
  ) {}

  /** False too in a configuration mode whose lines take effect at once. */
  get isInCandidate(): boolean {
    return this.isInside({ mode: this.#mode, prompt: this.prompt });
  }

  isInside({ mode, prompt }: Pick<SendReply, "mode" | "prompt">): boolean {
    return mode === "config" && this.rules.inside.test(prompt);
  }

  get place(): string {
    return this.placeIn(this.prompt);
  }

  /** The prompt's part that names the submode. What is before it may be a clock. */
  placeIn(prompt: string): string {
    return prompt.slice(Math.max(0, prompt.search(this.rules.inside)));
  }

  async send(line: string, options?: SendOptions): Promise<SendReply> {
    this.#last = undefined;
    const reply = await this.typeLine(line, options);
    this.#last = { line, reply };
    [this.prompt, this.#mode] = [reply.prompt, reply.mode];
    return reply;
  }

  /** A refusal throws. */
  async ask(command: string, options?: SendOptions): Promise<string> {
    const { output, refusal } = await this.send(command, options);
    if (refusal === undefined) return output;
    throw new CommandError(`the device answered ${JSON.stringify(command)} with: ${maskSecrets(refusal)}`);
  }

  /** As `ask`, but it does not repeat a command that has just been answered. */
  async askOnce(command: string): Promise<string> {
    const { line, reply } = this.#last ?? {};
    return line === command && reply && reply.refusal === undefined ? reply.output : this.ask(command);
  }

  /** Runs a show command, in the candidate or out of it. */
  show(command: string): Promise<string> {
    const { prefix, unprefixed } = this.rules.read;
    return this.ask(this.isInCandidate && !unprefixed?.test(command) ? prefix + command : command);
  }

  /** A whole config, as the device prints it. */
  async read(command: string): Promise<string> {
    const config = this.#whole(await this.show(command));
    if (config === undefined)
      throw new CommandError(`the reply to ${JSON.stringify(command)} is not a whole config`);
    return config;
  }

  async snapshot(): Promise<string> {
    const printed = await this.read(this.rules.read.running);
    return noteReading(printed, this.#trimStart(printed.split("\n")).join("\n"));
  }

  /** The candidate in the form of a snapshot, if the device prints it. */
  async candidate(replacing: boolean): Promise<string | undefined> {
    const { read, commit } = this.rules;
    const isApart = replacing && commit.forReplace !== undefined;
    const command = isApart ? read.candidateForReplace : read.candidate;
    if (command === undefined) return undefined;
    const { output, refusal } = await this.send(command);
    const config = refusal === undefined ? this.#whole(output) : undefined;
    return config && this.#trimStart(config.split("\n")).join("\n");
  }

  /** The device's own diff, without what it prints around it. */
  async diff(replacing = false): Promise<string[]> {
    const { diff, read } = this.rules;
    const command = (replacing && diff.forReplace) || diff.command;
    const { output, refusal } = await this.send(command);
    // A reply that looks like an error may only say that nothing differs.
    if (refusal !== undefined && !read.header.test(refusal))
      throw new CommandError(`the device answered ${JSON.stringify(command)} with: ${maskSecrets(refusal)}`);
    return this.#trimEnd(this.#trimStart(output.split("\n")));
  }

  async isEdited(): Promise<boolean> {
    return hasChanges(this.rules.diff.style, await this.diff());
  }

  /** What a reply says beyond the routine, and beyond the echo of `typed`. */
  wordsIn(output: string, typed: string[] = []): string[] {
    const { read, commit, load } = this.rules;
    const routine = [read.header, read.trailer, commit.done, commit.routine];
    if ("formats" in load) routine.push(load.invitation, load.done);
    else routine.push(...load.freeText.map(({ invitation }) => invitation));
    const echoes = new Set(["", "^D", ...typed.map((line) => line.trim())]);
    return output
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => !echoes.has(line))
      .filter((line) => commit.warning?.test(line) || !routine.some((pattern) => pattern?.test(line)));
  }

  /** Drops the candidate and its lock. From inside a block, that takes more than one round. */
  async discard(): Promise<void> {
    for (let round = 0; this.isInCandidate; round++) {
      if (round === 5) throw new CommandError("the device did not drop the candidate config");
      for (const command of this.rules.discard) if (this.isInCandidate) await this.send(command);
    }
  }

  /** What the device knows a commit by, if its timer is running. */
  async pendingCommit(): Promise<string | undefined> {
    const { timer } = this.rules;
    if (!timer) return undefined;
    const status = await this.show(timer.status);
    const found = timer.pending.map((pattern) => pattern.exec(status)).find(Boolean);
    return found ? (found[1] ?? "").trim() : undefined;
  }

  async isPending(name: string): Promise<boolean> {
    return (await this.pendingCommit())?.split(/\s/)[0] === name;
  }

  #whole(output: string): string | undefined {
    const lines = this.#trimEnd(output.split("\n"));
    return this.rules.read.whole.test(lines.at(-1)?.trimEnd() ?? "")
      ? `${lines.join("\n").trim()}\n`
      : undefined;
  }

  #trimStart(lines: string[]): string[] {
    const first = lines.findIndex((line) => line.trim() !== "" && !this.rules.read.header.test(line));
    return first < 0 ? [] : lines.slice(first);
  }

  #trimEnd(lines: string[]): string[] {
    const { trailer } = this.rules.read;
    return lines.slice(0, lines.findLastIndex((line) => line.trim() !== "" && !trailer?.test(line)) + 1);
  }
}
