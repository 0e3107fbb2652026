import { joinPillar, splitPillar } from "../../../base/values/shared-parts.ts";
import { addSecret, learnSecrets } from "../../../base/secrets/masker.ts";
import { equal } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import type { Candidate } from "../../../target/index.ts";
import { asKnown } from "../../../target/known.ts";
import type { Store, StoreTable } from "../../store/store.ts";
import type { Job } from "../../../protocol/job.ts";
import type { MinionReport } from "../../../protocol/pillar.ts";
import { getOrCreate, groupBy } from "../../../base/maps.ts";
import { CachedTable } from "../../store/cached-table.ts";
import type { Sealer } from "../../store/sealed.ts";
import { ConnectionHistory } from "./connection-history.ts";
import type { StoredHistory } from "./connection-history.ts";

/** The grains and pillar that are in effect on a minion. */
export interface MinionFacts extends MinionReport {
  pillar: Mapping;
  /** What in it was decrypted or read by reference. */
  secrets?: string[];
  /** While its grains or pillar are not known: those that it had when they last were. */
  lastKnown?: Pick<MinionFacts, "grains" | "pillar">;
}

/** Times in milliseconds. They are stored apart from the facts, which are large and seldom change. */
interface LastSeen {
  /** When it last put freshly compiled pillar into effect, changed or not. */
  refreshed?: number;
  /** When its link ended. Absent while it is connected, and if the master died first. */
  left?: number;
}

export interface JobSender {
  sendJob(ids: string[], job: Job): void;
}

/** The links that other masters hold, and the way to tell them of ours. */
export interface RemoteLinks {
  /** One sender stands for all the links of one master. */
  senderOf(id: string): JobSender | undefined;
  readonly directory: Record<"arrived" | "left", (id: string) => void>;
}

/** A way to reach the minions that have signed in on one link. */
export interface ProxyLink extends JobSender {
  /** The id has signed in on another link. */
  supersede(id: string): void;
}

const REPORTED = [
  "revision",
  "pillarenv",
  "saltenv",
  "provisional",
  "code",
  "isControl",
  "guardsPushes",
  "knownGrains",
  "grains",
] as const;
/** A proxy that has lost its link tries again within this time. */
const VACANT_MS = 3900;

/** What the master knows of each accepted minion: its facts, for targeting, and whether it can be reached. */
export class Minions {
  private readonly facts = new Map<string, MinionFacts>();
  private readonly links = new Map<string, ProxyLink>();
  /** Facts whose write failed, and must be tried again even if they have not changed since. */
  private readonly unstored = new WeakSet<MinionFacts>();
  private readonly vacantSince = new Map<string, number>();
  remote?: RemoteLinks;
  /** Whether an id has left the inventory and stopped. */
  isRetired = (_id: string): boolean => false;
  /** Tells listeners how an id's link now stands. */
  announceLink = (_id: string, _state: "connected" | "silent" | "away"): void => {};

  private constructor(
    private readonly table: StoreTable<MinionFacts>,
    readonly lastSeen: CachedTable<LastSeen>,
    readonly history: ConnectionHistory,
  ) {}

  static async open(store: Store, sealed: Sealer): Promise<Minions> {
    const lastSeen = await CachedTable.open(store.table<LastSeen>("sightings"));
    const history = await CachedTable.open(store.table<StoredHistory>("connection-history"));
    const minions = new Minions(sealed("minions"), lastSeen, new ConnectionHistory(history));
    await minions.table.follow((id, stored) => {
      if (!stored) return void minions.facts.delete(id);
      const facts = eachPillar(stored, joinPillar);
      // A proxy that stayed up over the master's restart, or came from another, does not ask for its pillar again.
      learnSecrets(facts.pillar, "settings", [id]);
      for (const secret of facts.secrets ?? []) addSecret(secret, "settings", [id]);
      minions.facts.set(id, facts);
    });
    return minions;
  }

  factsOf(id: string): MinionFacts | undefined {
    return this.facts.get(id);
  }

  candidate(id: string, asLastKnown = false): Candidate {
    const facts = this.facts.get(id);
    if (asLastKnown && facts?.lastKnown) return { id, ...facts.lastKnown };
    if (!facts) return { id, grains: { id }, knownGrains: ["id"] };
    const { grains, knownGrains, pillar, revision, provisional } = facts;
    return { id, grains, knownGrains, ...asKnown(pillar, revision !== undefined, !provisional) };
  }

  /** Takes effect at once; the promise is of the write. */
  async update(id: string, given: MinionFacts): Promise<void> {
    const known = this.facts.get(id);
    const lastKnown =
      known && isComplete(known) ? { grains: known.grains, pillar: known.pillar } : known?.lastKnown;
    const facts = isComplete(given) ? given : { ...given, lastKnown };
    const isSame = (key: keyof MinionReport): boolean => equal(known?.[key] as Value, facts[key] as Value);
    if (known && !this.unstored.has(known) && REPORTED.every(isSame)) return;
    this.facts.set(id, facts);
    await this.table.put(id, eachPillar(facts, splitPillar)).catch((error: unknown) => {
      this.unstored.add(facts);
      throw error;
    });
  }

  async forget(id: string): Promise<void> {
    await Promise.all([
      this.facts.delete(id) && this.table.remove(id),
      this.lastSeen.delete(id),
      this.history.forget(id),
    ]);
  }

  isConnected(id: string): boolean {
    return this.links.has(id) || this.remote?.senderOf(id) !== undefined;
  }

  /** Whether this very master holds its link. */
  isHere(id: string): boolean {
    return this.links.has(id);
  }

  /** Whether a process that was superseded may have the id again: the other has gone, and is not just reconnecting. */
  isVacant(id: string): boolean {
    if (this.isConnected(id)) return (this.vacantSince.delete(id), false);
    return performance.now() - getOrCreate(this.vacantSince, id, () => performance.now()) >= VACANT_MS;
  }

  attach(id: string, link: ProxyLink): void {
    this.vacantSince.delete(id);
    const former = this.links.get(id);
    this.links.set(id, link);
    this.remote?.directory.arrived(id);
    const seen = this.lastSeen.get(id);
    if (!seen || seen.left !== undefined) this.lastSeen.set(id, { refreshed: seen?.refreshed });
    this.history.arrived(id);
    if (former && former !== link) former.supersede(id);
    this.announceLink(id, "connected");
  }

  detach(id: string, link: ProxyLink): void {
    if (this.links.get(id) !== link) return;
    this.links.delete(id);
    this.remote?.directory.left(id);
    this.announceLink(id, "away");
    const seen = this.lastSeen.get(id);
    // One that was forgotten with its key leaves no trace.
    if (!seen) return;
    this.lastSeen.set(id, { ...seen, left: Date.now() });
    this.history.left(id);
  }

  /** The id has signed in on another master. */
  giveUp(id: string): void {
    this.links.get(id)?.supersede(id);
    this.links.delete(id);
    this.remote?.directory.left(id);
  }

  /** Sends a job to those of `ids` that are connected, one message a link, and returns the others. */
  send(ids: readonly string[], job: Job): string[] {
    const bySender = groupBy(ids, (id) => this.links.get(id) ?? this.remote?.senderOf(id));
    for (const [sender, reached] of bySender) sender?.sendJob(reached, job);
    return bySender.get(undefined) ?? [];
  }
}

function eachPillar(facts: MinionFacts, change: typeof splitPillar): MinionFacts {
  return { ...change(facts), ...(facts.lastKnown && { lastKnown: change(facts.lastKnown) }) };
}

function isComplete({ knownGrains, revision, provisional }: MinionFacts): boolean {
  return !knownGrains && revision !== undefined && !provisional;
}
