// Refuses changes that are no part of a plan, where the master's `plan_approvals` says so.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Queue } from "../base/async/queue.ts";
import { CommandError, messageOf } from "../base/errors.ts";
import { namesIn, readRecord, writeRecord } from "../base/files.ts";
import { newJid } from "../base/jid.ts";
import { within } from "../base/time.ts";
import { equal, isMapping } from "../base/values/value.ts";
import { guardPushes } from "../network/push-guard.ts";
import { mayPush, pushRefusal } from "../protocol/direct-push.ts";
import type { DirectPush, PushRules } from "../protocol/direct-push.ts";
import { recordsFolder } from "../runtime/records.ts";
import type { JobScope, Runtime } from "../runtime/runtime.ts";
import { runInScope, scopeIfAny } from "../runtime/scope.ts";
import type { JobRunner } from "./jobs.ts";
import type { PartOwner } from "./owner.ts";

const ASK_SECONDS = 10;
const RULES = "push-rules";
const UNSENT = /^direct-push-\d{20}$/;
/** A schedule that is refused each minute must not fill the disk while the master is away. */
const MOST_UNSENT = 1000;

const byRuntime = new WeakMap<Runtime, DirectPushes>();
const verdicts = new WeakMap<JobScope, Promise<void>>();
const cleared = new WeakSet<JobScope>();

/** Code with no job logs in, keeps a session alive or closes it. */
function isCleared(): boolean {
  const scope = scopeIfAny();
  if (!scope?.job || scope.isPlanned || scope.endsChange) return true;
  return cleared.has(scope.job) || !byRuntime.has(scope.runtime);
}

guardPushes({
  isCleared,
  async check(author) {
    if (isCleared()) return;
    const { runtime, job } = scopeIfAny() as { runtime: Runtime; job: JobScope };
    // Beacons and the mine have no user either.
    const { user = "schedule", jid = "" } = job;
    const pusher = user === "schedule" ? (author ?? user) : user;
    if (!verdicts.has(job)) verdicts.set(job, byRuntime.get(runtime)!.decide(pusher, jid));
    // Each caller gets an error of its own, since some add to its message.
    await verdicts.get(job)!.catch((error: unknown) => Promise.reject(new CommandError(messageOf(error))));
    cleared.add(job);
  },
  finishing(work) {
    const scope = scopeIfAny();
    return runInScope(scope && { ...scope, endsChange: true }, work);
  },
});

export class DirectPushes {
  private rules?: PushRules;
  private readonly writes = new Queue();
  private isSending = false;

  constructor(private readonly owner: PartOwner & { readonly jobs: JobRunner }) {
    byRuntime.set(owner, this);
  }

  /** Takes what the master has just said, and tells it what was decided while it was away. */
  async learn(rules: PushRules): Promise<void> {
    const mayHaveUnsent = await this.writes.run(async () => {
      const known = await this.known();
      this.rules = rules;
      if (!equal(known, rules))
        await writeRecord(join(this.folder, RULES), { version: 1, rules }).catch(this.logFailure);
      return known.length > 0;
    });
    if (mayHaveUnsent) void this.sendUnsent().catch(this.logFailure);
  }

  async decide(user: string, jid: string): Promise<void> {
    const { id, jobs, master } = this.owner;
    const push = { user, jid, fun: jobs.current?.fun ?? "" };
    const answer = await within(ASK_SECONDS, "the master", master.askToPush(push)).catch(() => undefined);
    if (answer) await this.learn(answer);
    const rules = answer ?? (await this.writes.run(() => this.known()));
    const isAllowed = mayPush(rules, user);
    if (!answer && rules.length > 0) await this.keepUnsent(push, isAllowed);
    if (!isAllowed) throw new CommandError(pushRefusal(user, id));
  }

  private async known(): Promise<PushRules> {
    if (this.rules) return this.rules;
    const names = await this.names();
    const isValid = (data: unknown): boolean =>
      isMapping(data) && data.version === 1 && Array.isArray(data.rules);
    const record = names.includes(RULES)
      ? await readRecord<{ rules: PushRules }>(join(this.folder, RULES), isValid)
      : undefined;
    // A record that cannot be read may have closed the device.
    return (this.rules = record?.rules ?? (names.some((name) => name.startsWith(RULES)) ? [[]] : []));
  }

  /** An exception that cannot be recorded is not made. */
  private async keepUnsent(push: DirectPush, isAllowed: boolean): Promise<void> {
    const decided = { time: new Date().toISOString(), isAllowed };
    if (!isAllowed && (await this.names()).length >= MOST_UNSENT) return;
    await writeRecord(join(this.folder, `direct-push-${newJid()}`), { ...push, decided }).catch(
      (error: unknown) => {
        if (isAllowed)
          throw new CommandError(`a direct push must be recorded, and that failed: ${messageOf(error)}`);
        this.logFailure(error);
      },
    );
  }

  private async sendUnsent(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    try {
      for (const name of (await this.names()).filter((each) => UNSENT.test(each)).sort()) {
        const push = await readRecord<DirectPush>(join(this.folder, name), isMapping);
        if (push) await this.owner.master.askToPush(push);
        await rm(join(this.folder, name), { force: true });
      }
    } finally {
      this.isSending = false;
    }
  }

  private get folder(): string {
    return recordsFolder(this.owner.config.root_dir, this.owner.id);
  }

  private names(): Promise<string[]> {
    return namesIn(this.folder);
  }

  private readonly logFailure = (error: unknown): void =>
    this.owner.log.error(`The records of direct pushes are not up to date: ${messageOf(error)}`);
}
