import { randomUUID } from "node:crypto";
import type { ReactorRule } from "../../../settings/reactor.ts";
import { CommandError, messageOf, SourceError } from "../../../base/errors.ts";
import { str } from "../../../base/values/repr.ts";
import { encode } from "../../../base/values/wire.ts";
import { log } from "../../../base/log.ts";
import { within } from "../../../base/time.ts";
import { RateLimit } from "../../services/rate-limit.ts";
import type { BusEvent } from "../../services/events/bus.ts";
import { forReaction } from "../../services/secrets/owners.ts";
import { compileTagGlob, SYSLOG_TAG } from "../../services/events/tags.ts";
import { ReactionJournal } from "./journal.ts";
import { ReactionQueue } from "./queue.ts";
import { LoopGuard } from "./loop-guard.ts";
import type { Reaction } from "./reactions.ts";
import { expandFiles, renderReactions } from "./render.ts";
import type { RuntimeServices } from "../../services/master-runtime.ts";
import type { Runners } from "../runners/index.ts";
import type { Store } from "../../store/store.ts";
import type { Cause } from "../../store/job-store.ts";
import { listSome } from "../../../base/list-some.ts";
import { getOrCreate } from "../../../base/maps.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import { UNATTENDED } from "../../../protocol/job.ts";

const USER = UNATTENDED.reactor;
const RENDER_SECONDS = 60;
const RUNNER_SECONDS = 300;
const DRAIN_SECONDS = 5;

type ReactorServices = Pick<JobServices, "config" | "bus" | "jobs" | "peers"> &
  RuntimeServices & { runners: Runners; store: Store };

/** Runs the files of the `reactor` setting for the events that match. */
export class Reactor {
  private readonly queues = new Map<string, ReactionQueue>();
  private readonly globs = new WeakMap<ReactorRule, (tag: string) => boolean>();
  private readonly loops = new LoopGuard();
  private readonly rate = new RateLimit(60);
  private readonly logged = new RateLimit(60);
  private readonly unsubscribe: () => void;
  private readonly journal: ReactionJournal;
  private isStopped = false;

  constructor(private readonly services: ReactorServices) {
    this.journal = new ReactionJournal(services);
    // In a cluster, only the master where an event arose reacts to it.
    this.unsubscribe = services.bus.subscribe((event) => event.isForeign || this.onEvent(event));
  }

  /** Gives the reactions that are under way a little time, while minions can still be reached. */
  async drain(): Promise<void> {
    await within(DRAIN_SECONDS, "", this.journal.emptied()).catch(() => {});
    this.isStopped = true;
  }

  stop(): Promise<void> {
    this.isStopped = true;
    this.unsubscribe();
    for (const queue of this.queues.values()) queue.clear();
    return this.journal.close();
  }

  private onEvent(event: BusEvent): void {
    // As in Salt, the reactor ignores the jobs and runners that it starts, but not minions' returns.
    if (event.data.user === USER && /^salt\/(job|run)\//.test(event.tag)) return;
    const fits = (rule: ReactorRule): boolean =>
      getOrCreate(this.globs, rule, () => compileTagGlob(rule.tag))(event.tag);
    const rules = this.services.config().reactor.filter(fits);
    if (rules.length === 0) return;
    const cause = event.cause ?? { root: randomUUID(), steps: [], repeats: 0 };
    const bytes = encode(event.data).length;
    for (const entry of new Set(rules.flatMap(({ files }) => files))) {
      try {
        for (const file of expandFiles(entry)) {
          const end = this.journal.begin({ file, tag: event.tag, id: sourceOf(event) });
          const run = async (): Promise<void> => {
            await this.react(file, event, cause).catch((error: unknown) => this.logOnce(file, event, error));
            if (!this.isStopped) end();
          };
          const queue = getOrCreate(this.queues, file, () => new ReactionQueue());
          if (queue.add(sourceOf(event), { run, bytes })) continue;
          end();
          this.capped("queue", file, event, "too many events are waiting for it; make it faster");
        }
      } catch (error) {
        this.logOnce(entry, event, error);
      }
    }
  }

  private async react(file: string, event: BusEvent, cause: Cause): Promise<void> {
    const reactions = await within(RENDER_SECONDS, "rendering", renderReactions(file, event, this.services));
    if (reactions.length === 0) return;
    const { reactor_rate_limit: rate, reactor_loop_limit: repeats } = this.services.config();
    const source = sourceOf(event);
    const tooOften = `it ran ${rate} times in a minute for one minion (reactor_rate_limit)`;
    if (source && !this.rate.spend(`${file}\0${source}`, rate))
      return this.capped("rate", file, event, tooOften);
    const runners: Promise<void>[] = [];
    for (const reaction of reactions) {
      if (this.isStopped) break;
      const { name } = reaction;
      const next = this.loops.follow(cause, `${file}\0${name}`, repeats);
      if (!next) {
        this.capped("loop", file, event, `'${name}' set itself off ${repeats} times (reactor_loop_limit)`);
        continue;
      }
      const done = forReaction(source, () => this.perform(reaction, event, next)).catch((error: unknown) =>
        this.logOnce(file, event, error, `under '${name}': `),
      );
      if (reaction.target) await done;
      else runners.push(done);
    }
    await Promise.all(runners);
  }

  private async perform({ call, target }: Reaction, event: BusEvent, cause: Cause): Promise<void> {
    const { config, jobs, runners } = this.services;
    if (target) {
      // `tgt: {{ data['id'] }}` means that minion, even if its id reads as a glob.
      const isSender =
        target.tgt_type === "glob" && target.tgt === event.data.id && /[*?[]/.test(String(target.tgt));
      const tgt_type = isSender ? "list" : target.tgt_type;
      const record = await jobs.publish({ ...target, tgt_type, calls: [call], user: USER, cause });
      if (!record) throw new CommandError("no minion matches its target");
      if (record.away.length > 0)
        throw new CommandError(
          `its job was not sent to these, which are away or undecided: ${listSome(record.away, 10)}`,
        );
      return;
    }
    const ended = new AbortController();
    const caller = { user: USER, timeout: config().timeout, cause, emit() {}, gone: ended.signal };
    const running = within(RUNNER_SECONDS, call.fun, runners.run(call, caller));
    const result = await running.finally(() => ended.abort());
    if (!result.success) throw new CommandError(str(result.return));
    if (result.retcode !== 0) throw new CommandError(`${call.fun} ended with the code ${result.retcode}`);
  }

  /** Each is logged once a minute, however many events meet it. */
  private logOnce(file: string, { tag }: BusEvent, error: unknown, place = ""): void {
    const isLocated = error instanceof SourceError && place === "";
    const message = `${isLocated ? "" : `${file}: `}${place}${messageOf(error)}`;
    if (!this.isStopped && this.logged.spend(message, 1))
      log.error(`A reaction to ${tag} failed: ${message}`);
  }

  private capped(limit: "loop" | "rate" | "queue", file: string, event: BusEvent, why: string): void {
    if (!this.logged.spend(`${limit}\0${file}`, 1)) return;
    log.error(`Reactions of ${file} are being dropped, first for ${event.tag}: ${why}.`);
    this.services.bus.publish("salt/reactor/capped", {
      limit,
      file,
      tag: event.tag,
      id: sourceOf(event) || null,
    });
  }
}

/** The minion that an event is from or about; empty for the master's own. */
function sourceOf({ tag, data }: BusEvent): string {
  const source = data.id ?? (tag.startsWith(SYSLOG_TAG) && (data.minion_id ?? data.host));
  return typeof source === "string" ? source : "";
}
