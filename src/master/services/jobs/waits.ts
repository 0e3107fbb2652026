import type { DeviceOutcome, RunObserver } from "../../../protocol/progress.ts";
import type { JobRecord, JobStore } from "../../store/job-store.ts";
import type { Room } from "../../../protocol/rpc/peer.ts";
import { CommandError } from "../../../base/errors.ts";
import { StartPermits } from "./start-permits.ts";
import type { MasterConfig } from "../../../settings/master.ts";
import { maskedFormsOfRun } from "../secrets/owners.ts";
import type { Minions } from "../minions/minions.ts";
import type { Peers } from "../cluster/peers.ts";
import type { JobResult, Call, Job } from "../../../protocol/job.ts";
import { raceTimer } from "../../../base/time.ts";
import { isMapping } from "../../../base/values/value.ts";

const PEER_SECONDS = 2;

/** Apart from the results, so that nothing that passes one on sends it twice. */
const maskedResults = new WeakMap<JobResult, JobResult>();

/** A result that a job's observer was given, as it is stored and announced. */
export function asStored(result: JobResult): JobResult {
  return maskedResults.get(result) ?? result;
}

interface AskOptions {
  /** Makes it that user's question, which goes through the minion's executors as their jobs do. */
  asker?: Pick<Job, "user" | "rights">;
  isWorthWaiting?: (silent: string[], jid: string) => Promise<boolean>;
  onAnswer?: (id: string, result: JobResult) => void;
}

/** The minions that one job or question still waits for. */
class PendingReturns {
  readonly done: Promise<undefined>;
  private finish = (_: undefined): void => {};
  private readonly forms = maskedFormsOfRun();

  /** A question has no `record`. */
  constructor(
    readonly expected: Set<string>,
    private readonly onOutcome: (outcome: DeviceOutcome) => void,
    readonly record?: JobRecord,
    readonly room?: Room,
  ) {
    this.done = new Promise((resolve) => (this.finish = resolve));
    if (expected.size === 0) this.finish(undefined);
  }

  takeReturn(id: string, result: JobResult, masked = result): void {
    maskedResults.set(result, masked);
    if (this.expected.has(id)) this.forms?.note(result.return, masked.return);
    this.take({ id, result });
  }

  take(outcome: DeviceOutcome): void {
    const { id } = outcome;
    try {
      if (this.expected.delete(id)) this.onOutcome(outcome);
    } catch (error) {
      // A return that is too large to pass on comes again as a failure.
      if (!(error instanceof CommandError) || "silence" in outcome) throw error;
      this.onOutcome({ id, result: { return: `ERROR: ${error.message}`, retcode: 1, success: false } });
    }
    if (this.expected.size === 0) this.finish(undefined);
  }
}

/** Waits for minions' returns, and finds the minions that have stopped answering. */
export class JobWaits {
  /** By job id. */
  readonly pending = new Map<string, PendingReturns>();
  readonly permits: StartPermits;

  constructor(
    private readonly store: JobStore,
    private readonly services: { config(): MasterConfig; minions: Minions; peers: Peers },
  ) {
    this.permits = new StartPermits(services.peers);
    services.peers.serve<string>("reader-behind", (jid) => this.readerRoom(jid) !== undefined);
    services.peers.serve<[string, string, JobResult, JobResult?]>("returned", ([jid, id, result, masked]) =>
      this.pending.get(jid)?.takeReturn(id, result, masked),
    );
  }

  /**
   * Puts a question of the master's own to minions. It is neither stored nor announced. Gives the answers that come
   * within `seconds`, or for as long after that as the silent ones are worth waiting for.
   */
  async ask(
    ids: readonly string[],
    call: Call,
    seconds: number,
    { asker, isWorthWaiting, onAnswer }: AskOptions = {},
  ): Promise<Map<string, JobResult>> {
    const jid = this.services.peers.questionId();
    const answers = new Map<string, JobResult>();
    const expected = new Set(ids);
    // A splay in the minion's own chain would make it look absent.
    const sender = asker ?? { user: "master", module_executors: [] };
    const job: Job = { jid, calls: [call], tgt: "", tgt_type: "list", ...sender };
    for (const id of this.services.minions.send(ids, job)) expected.delete(id);
    const pending = new PendingReturns(expected, (each) => {
      if (!("result" in each)) return;
      answers.set(each.id, each.result);
      onAnswer?.(each.id, each.result);
    });
    this.pending.set(jid, pending);
    await raceTimer(pending.done, seconds);
    while (expected.size > 0 && (await Promise.race([isWorthWaiting?.([...expected], jid), pending.done])))
      await raceTimer(pending.done, 1);
    this.pending.delete(jid);
    return answers;
  }

  /** Resolves once each minion that the job was sent to has an outcome, or the observer has gone. */
  async wait(record: JobRecord, { timeout, onProgress, gone, room }: RunObserver): Promise<void> {
    const { jid } = record;
    const { config, peers } = this.services;
    const away = new Set(record.away);
    const expected = new Set(record.minions.filter((id) => !away.has(id)));
    let lastReturn = 0;
    const onOutcome = (outcome: DeviceOutcome): void => {
      if ("result" in outcome) lastReturn = performance.now();
      onProgress(outcome);
    };
    const pending = new PendingReturns(expected, onOutcome, record, room);
    this.pending.set(jid, pending);
    const endPermit = this.permits.whileAwaited(jid, gone);
    /** Since when each minion has not said that it is at work. */
    const silentSince = new Map<string, number>();
    try {
      for (let pause = timeout; expected.size > 0 && !gone?.aborted; pause = Math.max(timeout, 1)) {
        await raceTimer(pending.done, pause);
        if (expected.size === 0) break;
        const [asked, seconds] = [performance.now(), config().gather_job_timeout];
        const asking = this.ask([...expected], { fun: "saltutil.find_job", arg: [jid] }, seconds);
        const answers = await Promise.race([asking, pending.done]);
        // Returns are still coming in, so the question may only be waiting behind them in a busy process.
        if (lastReturn > asked + (1000 * seconds) / 2) continue;
        for (const id of expected) {
          const answer = answers?.get(id)?.return;
          if (isMapping(answer) && answer.jid === jid) silentSince.delete(id);
          else if (!silentSince.has(id)) silentSince.set(id, asked);
        }
        if (peers.isCluster)
          await Promise.race([this.takeStored(jid, pending, [...silentSince.keys()]), pending.done]);
        for (const [id, since] of silentSince) {
          if (performance.now() - since < peers.moveSeconds * 1000 || !expected.has(id)) continue;
          if (this.permits.giveUp(jid, id)) pending.take({ id, silence: "unknown" });
        }
      }
    } finally {
      endPermit();
      this.pending.delete(jid);
    }
  }

  /** Gives a return to whoever waits for it, on whichever master. */
  deliver(jid: string, id: string, result: JobResult, masked: JobResult): void {
    const pending = this.pending.get(jid);
    if (pending) return pending.takeReturn(id, result, masked);
    const isSame = masked.return === result.return && masked.notice === result.notice;
    this.services.peers.tell("returned", [jid, id, result, ...(isSame ? [] : [masked])], jid);
  }

  /** Whether whoever waits for that job has room for another return. */
  readerRoom(jid = ""): ReturnType<Room> {
    return this.pending.get(jid)?.room?.();
  }

  async isReaderBehindElsewhere(jid?: string): Promise<boolean> {
    if (jid === undefined || this.pending.has(jid)) return false;
    const answers = await this.services.peers.ask<boolean>("reader-behind", jid, PEER_SECONDS);
    return answers.some((peer) => "answer" in peer && peer.answer);
  }

  /** Another master may have stored a return, and its message about that may have been lost. */
  private async takeStored(jid: string, pending: PendingReturns, ids: string[]): Promise<void> {
    await Promise.allSettled(
      ids.map(async (id) => {
        const result = pending.expected.has(id) && (await this.store.returnOf(jid, id));
        if (result) pending.take({ id, result });
      }),
    );
  }
}
