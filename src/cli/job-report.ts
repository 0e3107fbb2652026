import { mapping } from "../data/value.ts";
import type { Value } from "../data/value.ts";
import type { JobResult } from "../link/link.ts";
import type { Progress, Silence } from "../master/jobs.ts";
import type { Printer } from "./printer.ts";

export interface ReportFlags {
  verbose?: boolean;
  showJid?: boolean;
  static?: boolean;
  summary?: boolean;
  hideTimeout?: boolean;
}

const RULE = "-".repeat(43);

const SILENCES: Record<Silence, (jid: string) => string> = {
  "no key": () => "The master has accepted no key for this id; see brine-key -L.",
  away: () => "Its proxy is not connected to the master. The job was not sent to it, and will not be.",
  unknown: (jid) =>
    `The job was sent, but the minion stopped answering, so it may or may not have run. If it returns later, see:\n\nbrine-run jobs.lookup_jid ${jid}`,
};

/** Prints one job's progress as it comes, and keeps the count that decides the exit code. */
export class JobReport {
  jid = "";
  private targeted: string[] = [];
  private readonly returned = new Set<string>();
  private readonly failed: string[] = [];
  private readonly held: [string, Value][] = [];
  private outputter?: string;

  constructor(
    private readonly printer: Printer,
    private readonly flags: ReportFlags,
  ) {}

  take(progress: Progress): void {
    if ("minions" in progress) return this.begin(progress.jid, progress.minions);
    if ("result" in progress) return this.takeResult(progress.id, progress.result);
    const text = `Minion did not return. [No response]\n${SILENCES[progress.silence](this.jid)}`;
    if (!this.flags.hideTimeout) this.show(progress.id, text, undefined, true);
  }

  /** The minions that have not been heard from. */
  get silent(): string[] {
    return this.targeted.filter((id) => !this.returned.has(id));
  }

  /** Prints what was held back. Returns whether every minion returned, and none failed. */
  finish(): boolean {
    const allWell = this.failed.length + this.silent.length === 0;
    if (this.flags.static)
      this.printer.show(mapping(this.held.sort(([a], [b]) => (a < b ? -1 : 1))), this.outputter, !allWell);
    if (this.flags.summary) this.printer.say(this.summary().join("\n"));
    return allWell;
  }

  private begin(jid: string, minions: string[]): void {
    [this.jid, this.targeted] = [jid, minions];
    if (this.flags.verbose) this.printer.say(`Executing job with jid ${jid}\n${RULE}\n`);
    else if (this.flags.showJid) this.printer.say(`jid: ${jid}`);
  }

  private takeResult(id: string, result: JobResult): void {
    this.returned.add(id);
    if (result.retcode !== 0) this.failed.push(id);
    this.outputter ??= result.out;
    this.show(id, result.return, result.out, result.retcode !== 0);
    if (result.notice) this.printer.notice(`${id}: ${result.notice}`);
  }

  private show(id: string, value: Value, outputter: string | undefined, failed: boolean): void {
    if (this.flags.static) this.held.push([id, value]);
    else this.printer.show(mapping([[id, value]]), outputter, failed);
  }

  private summary(): string[] {
    const { silent, failed } = this;
    const named = (label: string, ids: string[]): string[] =>
      this.flags.verbose && ids.length > 0 ? [`${label}: ${ids.join(" ")}`] : [];
    return [
      `\n\n${RULE}\nSummary\n${RULE}`,
      `# of minions targeted: ${this.targeted.length}`,
      `# of minions returned: ${this.returned.size}`,
      `# of minions that did not return: ${silent.length}`,
      `# of minions with errors: ${failed.length}`,
      ...named("Minions which did not return", silent),
      ...named("Minions with failures", failed),
      RULE,
    ];
  }
}
