import { CommandError, messageOf } from "../data/errors.ts";
import { mapping } from "../data/value.ts";
import type { Mapping, Value } from "../data/value.ts";
import type { MineEntry, MineQuery, MineUpdate } from "../link/link.ts";
import { compileTarget, isTargetType, TARGET_TYPES } from "../target/index.ts";
import type { Target, TargetType } from "../target/index.ts";
import type { Master } from "./master.ts";
import type { Store, Table } from "./store/store.ts";

export interface StoredEntry extends MineEntry {
  /** When the master got it, in milliseconds since 1970. */
  time: number;
}

const MAX_ENTRIES = 1000;

/** What minions have published for each other, by `ID/NAME`. */
export class MineStore {
  private readonly table: Table<StoredEntry>;

  constructor(
    store: Store,
    private readonly master: () => Pick<Master, "config" | "jobs" | "minions">,
  ) {
    this.table = store.table("mine");
  }

  async update(id: string, { set = [], remove = [], clear, configured }: MineUpdate): Promise<void> {
    for (const entry of [...set, ...(configured ?? [])]) this.readersOf(entry);
    const held = new Set<string>();
    for await (const key of this.table.keys(`${id}/`)) held.add(key.slice(id.length + 1));
    if (new Set([...(clear ? [] : held), ...set.map(({ name }) => name)]).size > MAX_ENTRIES)
      throw new CommandError(`a minion may have at most ${MAX_ENTRIES} entries in the mine`);
    const writes = [...(clear ? held : remove)].map((name) => this.table.remove(`${id}/${name}`));
    const wanted = new Map(configured?.map((entry) => [entry.name, entry]));
    for (const name of configured ? held : []) {
      const [stored, now] = [await this.table.get(`${id}/${name}`), wanted.get(name)];
      if (!stored?.configured) continue;
      const { allow_tgt, allow_tgt_type, ...rest } = stored;
      if (!now) writes.push(this.table.remove(`${id}/${name}`));
      else if (
        JSON.stringify([allow_tgt, allow_tgt_type]) !== JSON.stringify([now.allow_tgt, now.allow_tgt_type])
      )
        writes.push(this.table.put(`${id}/${name}`, { ...rest, ...now }));
    }
    for (const entry of set)
      writes.push(this.table.put(`${id}/${entry.name}`, { ...entry, time: Date.now() }));
    await Promise.all(writes);
  }

  /** One name's entries, by minion. `reader` is the minion that asks; the master itself may read all. */
  async entries(
    { tgt, tgt_type }: Omit<MineQuery, "names">,
    name: string,
    reader?: string,
  ): Promise<Map<string, StoredEntry>> {
    const { jobs, minions } = this.master();
    const found = new Map<string, StoredEntry>();
    const verdicts = new Map<string, boolean>();
    const mayRead = (entry: StoredEntry): boolean => {
      if (reader === undefined || entry.allow_tgt === undefined) return true;
      const key = JSON.stringify([entry.allow_tgt, entry.allow_tgt_type]);
      if (!verdicts.has(key))
        verdicts.set(key, this.readersOf(entry)?.matches(minions.candidate(reader)) ?? true);
      return verdicts.get(key) === true;
    };
    const { matched } = jobs.match({ tgt, tgt_type: targetType(tgt_type) }, reader !== undefined);
    // Together, so that in a cluster they share one question to NATS.
    const held = await Promise.all(matched.map((id) => this.table.get(`${id}/${name}`)));
    for (const [at, entry] of held.entries())
      if (entry && mayRead(entry)) found.set(matched[at] as string, entry);
    return found;
  }

  /** Each name's data, by minion. */
  async get(query: MineQuery, reader?: string): Promise<Mapping> {
    const found: [string, Value][] = [];
    for (const name of query.names) {
      const entries = await this.entries(query, name, reader);
      found.push([name, mapping([...entries].map(([id, { data }]) => [id, data]))]);
    }
    return mapping(found);
  }

  private readersOf({
    name,
    allow_tgt,
    allow_tgt_type = "glob",
  }: Omit<MineEntry, "data">): Target | undefined {
    if (allow_tgt === undefined) return undefined;
    try {
      // Exact, or a minion could spell out another's pillar by what it lets that one read.
      return compileTarget(allow_tgt, targetType(allow_tgt_type), {
        nodegroups: this.master().config().nodegroups,
        exactPillar: true,
      });
    } catch (error) {
      throw new CommandError(`allow_tgt of the mine entry '${name}': ${messageOf(error)}`);
    }
  }
}

function targetType(type: string): TargetType {
  if (isTargetType(type)) return type;
  throw new CommandError(`'${type}' is not a target type; there are ${TARGET_TYPES.join(", ")}`);
}
