import { withoutPieces, withPieces } from "../data/pieces.ts";
import { addSecret, learnSecrets } from "../data/secrets.ts";
import { equal } from "../data/value.ts";
import type { Mapping } from "../data/value.ts";
import type { Job } from "../link/link.ts";
import type { Candidate } from "../target/index.ts";
import { Sightings } from "./sightings.ts";
import type { Store, Table } from "./store/store.ts";

/** The grains and pillar that are in effect on a minion. */
export interface Facts {
  grains: Mapping;
  pillar: Mapping;
  /** What in it was decrypted or read by reference. */
  secrets?: string[];
  revision?: string;
  pillarenv?: string;
}

/** A way to reach the minions that have signed in on one link. */
export interface Line {
  sendJob(ids: string[], job: Job): void;
  /** The id has signed in on another line. */
  supersede(id: string): void;
}

/** What the master knows of each accepted minion: its facts, for targeting, and whether it can be reached. */
export class Minions {
  private readonly facts = new Map<string, Facts>();
  private readonly lines = new Map<string, Line>();

  private constructor(
    private readonly table: Table<Facts>,
    readonly sightings: Sightings,
  ) {}

  static async open(store: Store): Promise<Minions> {
    const minions = new Minions(store.table("minions"), await Sightings.open(store));
    for await (const [id, facts] of minions.table.scan()) minions.facts.set(id, withoutPieces(facts));
    // A proxy that stayed up over the master's restart does not ask for its pillar again.
    for (const { pillar, secrets = [] } of minions.facts.values()) {
      learnSecrets(pillar);
      for (const secret of secrets) addSecret(secret);
    }
    return minions;
  }

  factsOf(id: string): Facts | undefined {
    return this.facts.get(id);
  }

  candidate(id: string): Candidate {
    const { grains = { id }, pillar = {} } = this.facts.get(id) ?? {};
    return { id, grains, pillar };
  }

  /** Takes effect at once; the promise is of the write. */
  async update(id: string, facts: Facts): Promise<void> {
    const known = this.facts.get(id);
    if (
      known &&
      known.revision === facts.revision &&
      known.pillarenv === facts.pillarenv &&
      equal(known.grains, facts.grains)
    )
      return;
    this.facts.set(id, facts);
    await this.table.put(id, withPieces(facts));
  }

  async forget(id: string): Promise<void> {
    await Promise.all([this.facts.delete(id) && this.table.remove(id), this.sightings.forget(id)]);
  }

  isConnected(id: string): boolean {
    return this.lines.has(id);
  }

  attach(id: string, line: Line): void {
    const former = this.lines.get(id);
    this.lines.set(id, line);
    this.sightings.arrived(id);
    if (former && former !== line) former.supersede(id);
  }

  detach(id: string, line: Line): void {
    if (this.lines.get(id) !== line) return;
    this.lines.delete(id);
    this.sightings.left(id);
  }

  /** Sends a job to those of `ids` that are connected, one message a link, and returns the others. */
  send(ids: readonly string[], job: Job): string[] {
    const away: string[] = [];
    const byLine = new Map<Line, string[]>();
    for (const id of ids) {
      const line = this.lines.get(id);
      if (!line) away.push(id);
      else if (!byLine.get(line)?.push(id)) byLine.set(line, [id]);
    }
    for (const [line, reached] of byLine) line.sendJob(reached, job);
    return away;
  }
}
