import { Queue } from "../base/async/queue.ts";
import { CommandError, messageOf } from "../base/errors.ts";
import { isNamedPath, notePrivatePaths } from "../settings/private-paths.ts";
import { after, backoff } from "../base/time.ts";
import { changedKeys } from "../base/values/merge.ts";
import { equal, mapping } from "../base/values/value.ts";
import type { Mapping } from "../base/values/value.ts";
import type { PushRules } from "../protocol/direct-push.ts";
import { LinkDownError } from "../protocol/rpc/peer.ts";
import type { Generation } from "../runtime/generation.ts";
import { buildContext, cacheFolder, knownGrains, knowsGrains, knowsPillar } from "./context.ts";
import type { Sources } from "./context.ts";
import type { EventOutbox } from "./event-outbox.ts";
import { digestOf, sameGrains, saveGrains } from "./grains.ts";
import type { LearnedGrains } from "./grains.ts";
import type { Lifetimes, MinionView, Prepared } from "./lifetimes.ts";
import { fetchPillar, withPillar } from "./pillar.ts";
import { saveSetGrains } from "./set-grains.ts";
import type { PartOwner } from "./owner.ts";

export interface UpdateOwner extends PartOwner {
  readonly view: MinionView;
  readonly lifetimes: Lifetimes;
  readonly events: EventOutbox;
  readonly pushes: { learn(rules: PushRules): Promise<void> };
  /** Called in the same step as the swap. What it returns is waited for before the update counts as done. */
  swapped(before: MinionView): Promise<void>;
}

interface SwapRequest {
  code?: Generation;
  learned?: Partial<LearnedGrains>;
  /** They are stored once all checks have passed. */
  setGrains?: Mapping;
  /** Whether to fetch pillar: `if-stale` when it was compiled from other grains, or has never compiled. */
  pillar?: "yes" | "if-stale";
  /** Nobody is waiting to be told of a pillar that does not compile, so the rest is swapped without it. */
  unattended?: boolean;
  /** Others may have had refreshes that this minion missed, so its last pillar is not one to fall back on. */
  anew?: boolean;
  isLogin?: boolean;
  acceptsLoss?: boolean;
}

/** Puts one update at a time into effect: fetches pillar if needed, has it checked, swaps, and tells the master. */
export class Swapper {
  /** Nothing that holds it waits for the device, so a refresh never does. */
  private readonly swaps = new Queue();
  /** The grains that the pillar in effect was compiled from. */
  private pillarGrains?: Mapping;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private stopped = false;

  constructor(private readonly owner: UpdateOwner) {}

  async swap(change: SwapRequest): Promise<void> {
    const { owner } = this;
    let reconciled: Promise<void> | undefined;
    await this.swaps.run(async () => {
      const { lifetimes, view: before } = owner;
      const former = before.sources;
      const config = change.unattended ? former.config : owner.services.readConfig();
      let sources: Sources = { ...former, config, learned: { ...former.learned, ...change.learned } };
      if (change.setGrains) sources.setGrains = change.setGrains;
      if (change.anew) sources.revision = undefined;
      if (change.isLogin) sources.login = (former.login ?? 0) + 1;
      const { grains } = buildContext(owner.id, sources);
      const code = change.code ?? before.functions.code;
      const isStale =
        !this.pillarGrains ||
        !sameGrains(grains, this.pillarGrains) ||
        sources.revision === undefined ||
        (knowsGrains(sources) && !knowsPillar(sources));
      const { acceptsLoss } = change;
      let prepared;
      if (change.pillar === "yes" || (change.pillar && isStale)) {
        try {
          const compiled = await fetchPillar(owner.master, sources, grains, { acceptsLoss });
          prepared = await lifetimes.prepare(withPillar(sources, compiled), code);
          [this.pillarGrains, this.failures] = [grains, 0];
        } catch (error) {
          const mayBeGrains = !change.isLogin && !(error instanceof LinkDownError);
          const grainless = mayBeGrains && (await this.withoutGrains(sources, code).catch(() => undefined));
          if (grainless && digestOf(grainless.endpoint.address ?? null) !== sources.learned.from)
            prepared = grainless;
          else if (!change.unattended) throw error;
          else {
            // At a start, that much serves the login, whose grains may suit the pillar better than the cached ones.
            if (grainless && sources.revision === undefined)
              sources = { ...grainless.sources, learned: sources.learned };
            sources = this.withoutPillar(sources, grains, error);
          }
        }
      }
      const fetched = prepared !== undefined;
      prepared ??= await lifetimes.prepare(sources, code);
      if (this.stopped) throw new CommandError("the proxy is stopping");
      if (change.setGrains) await saveSetGrains(owner.config, owner.id, change.setGrains);
      lifetimes.commit(prepared);
      reconciled = owner.swapped(before);
      reconciled.catch(() => {});
      const changed = changedKeys(former.pillar, prepared.sources.pillar);
      if (fetched && (!change.unattended || changed.length > 0)) owner.events.announce("pillar", { changed });
      const { learned } = prepared.sources;
      const isSame = equal({ lacking: false, ...learned }, { lacking: false, ...former.learned });
      const folder = cacheFolder(owner.config, owner.id);
      await Promise.all([this.report(), isSame || saveGrains(folder, learned, owner.log)]);
    });
    await reconciled;
  }

  /** The master is back, and may have lost or missed what is in effect here. */
  async resume(): Promise<void> {
    await this.swap({ pillar: "if-stale", unattended: true }).catch((error: unknown) =>
      this.owner.log.error(messageOf(error)),
    );
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.retry);
  }

  /** The pillar as for a first login. It may name another device, which the last one's grains do not suit. */
  private async withoutGrains(sources: Sources, code: Generation): Promise<Prepared | undefined> {
    if (sources.learned.from === undefined || sources.learned.isAssumed) return undefined;
    const grainless = { ...sources, learned: { device: {}, custom: sources.learned.custom } };
    const { id, master, lifetimes } = this.owner;
    const compiled = await fetchPillar(master, grainless, buildContext(id, grainless).grains, {});
    const prepared = await lifetimes.prepare(withPillar(grainless, compiled), code);
    return prepared.endpoint.problem === undefined ? prepared : undefined;
  }

  private withoutPillar(before: Sources, grains: Mapping, error: unknown): Sources {
    const problem = messageOf(error);
    const used = (all: Mapping = {}): Mapping =>
      before.usedGrains ? mapping(before.usedGrains.map((key) => [key, all[key] ?? null])) : all;
    // The last pillar still holds unless it was made from a grain that has changed.
    const sources = sameGrains(used(grains), used(this.pillarGrains))
      ? before
      : { ...before, compiledFor: undefined };
    const hasPillar = knowsPillar(sources);
    if (hasPillar && this.failures === 0 && !this.stopped)
      this.owner.log.error(
        `Pillar could not be fetched for the new grains, so the last good one stays: ${problem}`,
      );
    clearTimeout(this.retry);
    if (!this.stopped) this.retry = after(backoff(++this.failures, 2, 300), () => void this.resume());
    return hasPillar ? sources : { ...sources, pillarError: problem };
  }

  private async report(): Promise<void> {
    const { sources, context, functions } = this.owner.view;
    try {
      const answer = await this.owner.master.report({
        grains: context.grains,
        knownGrains: knownGrains(sources),
        code: digestOf(functions.code.manifest),
        revision: sources.revision,
        provisional: !knowsPillar(sources),
        isControl: functions.proxytype === "deltaproxy",
        pillarenv: sources.config.pillarenv,
        saltenv: sources.config.saltenv,
        guardsPushes: true,
      });
      if (answer) notePrivatePaths(answer.privatePaths?.filter(isNamedPath) ?? []);
      // `--local` has no master, and goes by what a proxy of the same id has kept.
      if (!this.owner.isLocal) await this.owner.pushes.learn((answer && answer.pushRules) || []);
    } catch (error) {
      // An absent master is told when it is back.
      if (!(error instanceof LinkDownError))
        this.owner.log.warning(`The master was not told of the new grains: ${messageOf(error)}`);
    }
  }
}
