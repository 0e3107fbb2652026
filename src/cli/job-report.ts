import { listSome } from "../base/list-some.ts";
import { str } from "../base/values/repr.ts";
import { estimateBytes } from "../base/values/size.ts";
import { mapping } from "../base/values/value.ts";
import type { Value } from "../base/values/value.ts";
import type { Call, JobResult } from "../protocol/job.ts";
import { describeNoReturn, describeSkipped, NO_RETURN } from "../protocol/progress.ts";
import type { RunProgress, Skipped } from "../protocol/progress.ts";
import { LinkDownError } from "../protocol/rpc/peer.ts";
import type { Peer } from "../protocol/rpc/peer.ts";
import { pauseIfStdoutIsFull } from "./master-socket.ts";
import { WHOLE_OUTPUTTERS } from "./output/index.ts";
import type { Printer } from "./output/printer.ts";
import { StatusLine } from "./output/status-line.ts";

export interface ReportFlags {
  async?: boolean;
  verbose?: boolean;
  showJid?: boolean;
  static?: boolean;
  summary?: boolean;
  hideTimeout?: boolean;
}

const MANY = 100;
const RULE = "-".repeat(43);
/** Past this, one document is printed as it comes, and so is not sorted. */
const WHOLE_BYTES = 32 * 2 ** 20;

/** Prints the progress of a job or a rollout as it comes, and keeps the count that decides the exit code. */
export class JobReport {
  readonly status = new StatusLine(() => this.describe());
  /** The latest job. A rollout has one for each start. */
  jid = "";
  private readonly jids = new Map<string, string>();
  private planned?: string[];
  private readonly started = new Set<string>();
  private readonly running = new Set<string>();
  private readonly absent = new Set<string>();
  private readonly returned = new Set<string>();
  private readonly failed: string[] = [];
  private readonly buffered: [string, Value][] = [];
  private bufferedBytes = 0;
  private isStatic: boolean;
  private outputter?: string;

  constructor(
    private readonly printer: Printer,
    private readonly flags: ReportFlags,
    private readonly calls: readonly Call[],
  ) {
    this.isStatic = flags.static === true || WHOLE_OUTPUTTERS.includes(printer.out ?? "");
  }

  /** Makes the request, and prints its progress. If the link to the master ends first, the result is that error. */
  follow<T>(master: Peer, operation: string, request: object): Promise<T | LinkDownError> {
    const take = (item: unknown): void => (this.take(item as RunProgress), pauseIfStdoutIsFull(master));
    return master.call<T>(operation, request, take).catch((error: unknown) => {
      this.status.end();
      if (error instanceof LinkDownError) return error;
      throw error;
    });
  }

  /** The minions that were started on, and have not been heard from. */
  get silent(): string[] {
    return [...this.started].filter((id) => !this.returned.has(id));
  }

  /** What became of a job whose command ends before it does. */
  describeUnfinished(): string {
    if (!this.jid) return "The job was not sent, and will not be.";
    const sent = this.silent.filter((id) => !this.absent.has(id));
    const lines = [
      sent.length > 0 &&
        `The job goes on, except where it has yet to arrive. Sent, with no return yet: ${listSome(sent)}.`,
      this.absent.size > 0 && `Not sent to: ${listSome([...this.absent])}.`,
      `See: brine-run jobs.lookup_jid ${this.jid}`,
    ];
    return lines.filter(Boolean).join("\n");
  }

  get unstarted(): string[] {
    return (this.planned ?? []).filter((id) => !this.started.has(id));
  }

  /** Prints what was held back. Returns whether every minion returned, and none failed. */
  async finish(skipped: Skipped = []): Promise<boolean> {
    this.status.end();
    const failures = new Set([...this.failed, ...this.silent, ...this.unstarted]);
    let isWhole = true;
    if (this.isStatic) {
      for (const id of this.running) {
        const text = this.absent.has(id) ? NO_RETURN.away.sentence : "In flight, with the outcome unknown.";
        this.buffered.push([id, text]);
      }
      for (const [id, reason] of skipped) this.buffered.push([id, `Not attempted, because ${reason}.`]);
      const all = this.buffered.sort(([a], [b]) => (a < b ? -1 : 1));
      if (this.printer.isTable(this.outputter))
        isWhole = await this.printer.showTable({
          calls: this.calls,
          returns: new Map(all),
          failed: failures,
        });
      else this.printer.show(mapping(all), this.outputter, failures.size > 0, failures);
    }
    if (this.flags.summary) this.printer.say(this.summary().join("\n"));
    if (this.planned) for (const line of this.describeRollout(skipped)) this.printer.notice(line);
    return isWhole && failures.size === 0;
  }

  private take(progress: RunProgress): void {
    if (this.flags.async && !("jid" in progress)) return;
    this.status.clear();
    this.printer.gather();
    if ("planned" in progress) return void (this.planned = progress.planned);
    if ("starting" in progress) return this.start(progress.starting);
    if ("minions" in progress) return this.begin(progress);
    const { id } = progress;
    this.running.delete(id);
    if ("result" in progress) return this.takeResult(id, progress.result);
    const { sentence, advice } = NO_RETURN[progress.silence];
    if (this.printer.isTable()) return this.show(id, describeNoReturn(progress.silence), undefined, true);
    const text = `Minion did not return. [No response]\n${sentence}${advice.replace("{jid}", this.jids.get(id) ?? this.jid)}`;
    if (!this.flags.hideTimeout) this.show(id, text, undefined, true);
  }

  private start(ids: string[]): void {
    this.markStarted(ids);
    if (this.printer.out === undefined && !this.isStatic)
      this.printer.say(`\nExecuting run on ${str(ids)}\n`);
  }

  private markStarted(ids: string[]): void {
    for (const id of ids) for (const set of [this.started, this.running]) set.add(id);
  }

  private begin({ jid, minions, absent = [] }: Extract<RunProgress, { jid: string }>): void {
    for (const id of absent) this.absent.add(id);
    if (minions.length >= MANY) void import("../base/heap.ts").then((heap) => heap.optimizeLess());
    this.jid = jid;
    this.markStarted(minions);
    for (const id of minions) this.jids.set(id, jid);
    if (this.flags.verbose) this.printer.say(`Executing job with jid ${jid}\n${RULE}\n`);
    else if (this.flags.showJid) this.printer.say(`jid: ${jid}`);
  }

  private takeResult(id: string, result: JobResult): void {
    this.returned.add(id);
    if (result.retcode !== 0) this.failed.push(id);
    this.outputter ??= result.out;
    this.isStatic ||= this.printer.isTable(result.out);
    this.show(id, result.return, result.out, result.retcode !== 0);
    if (result.notice) this.printer.notice(`${id}: ${result.notice}`);
  }

  private show(id: string, value: Value, outputter: string | undefined, failed: boolean): void {
    if (!this.isStatic) return this.printer.show(mapping([[id, value]]), outputter, failed);
    this.buffered.push([id, value]);
    if (this.printer.takesParts(this.outputter) && (this.bufferedBytes += estimateBytes(value)) > WHOLE_BYTES)
      this.printer.showAhead({ path: [], entries: mapping(this.buffered.splice(0)), out: this.outputter });
  }

  private describe(): string {
    const done = this.started.size - this.running.size;
    const failed = done - this.returned.size + this.failed.length;
    const running = this.running.size > 0 ? `; running: ${[...this.running].slice(0, 20).join(", ")}` : "";
    return `${done} of ${this.planned?.length ?? this.started.size} done, ${failed} failed${running}`;
  }

  /** Where a rollout left each device that it did not bring to success. */
  private describeRollout(skipped: Skipped): string[] {
    const withJob = (id: string): string => (this.jids.has(id) ? `${id} (job ${this.jids.get(id)})` : id);
    const lost = this.silent.filter((id) => !this.running.has(id));
    return [
      ...named("Failed", this.failed),
      ...named("Did not return", lost),
      ...named("In flight, with the outcome unknown", [...this.running].map(withJob)),
      ...describeSkipped(skipped),
    ];
  }

  private summary(): string[] {
    const { silent, failed, unstarted } = this;
    const names = [
      ...named("Minions which did not return", silent),
      ...named("Minions with failures", failed),
    ];
    return [
      `\n\n${RULE}\nSummary\n${RULE}`,
      `# of minions targeted: ${this.started.size + unstarted.length}`,
      `# of minions returned: ${this.returned.size}`,
      `# of minions that did not return: ${silent.length}`,
      `# of minions with errors: ${failed.length}`,
      ...(this.planned ? [`# of minions not attempted: ${unstarted.length}`] : []),
      ...(this.flags.verbose ? names.map((line) => line.replaceAll(", ", " ")) : []),
      RULE,
    ];
  }
}

function named(label: string, ids: string[]): string[] {
  return ids.length > 0 ? [`${label}: ${ids.join(", ")}`] : [];
}
