import { CommandError, prefixErrors } from "../../base/errors.ts";
import { maskValue } from "../../base/secrets/masker.ts";
import { entries, equal, isMapping } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import type { MineEntry, MineQuery, MineUpdate } from "../../protocol/mine.ts";
import { mineByName } from "../../link/tls/mine-rows.ts";
import type { MineRow } from "../../link/tls/mine-rows.ts";
import type { FlowControlledCaller } from "../../protocol/rpc/peer.ts";
import { Limiter } from "../../base/async/limiter.ts";
import { raceTimer } from "../../base/time.ts";
import { getOrCreate } from "../../base/maps.ts";
import { compileTarget, isTargetType, TARGET_TYPES } from "../../target/index.ts";
import type { Target, TargetType } from "../../target/index.ts";
import { gather, inParts, readEach } from "../store/large-results.ts";
import type { MaskedForms } from "./secrets/masked-forms.ts";
import { involve } from "./secrets/owners.ts";
import type { Store, StoreTable } from "../store/store.ts";
import type { JobServices } from "./jobs/jobs.ts";

interface StoredEntry extends MineEntry {
  /** When the master got it, in milliseconds since 1970. */
  time: number;
}

type EntryAccess = Omit<MineEntry, "data">;

/** Equal for two entries that the same minions may read. */
const accessOf = (entry: EntryAccess): string => JSON.stringify([entry.allow_tgt, entry.allow_tgt_type]);

const MAX_ENTRIES = 1000;
/** How many parts of answers may be on their way at once, and for how long a slow link counts among them. */
const [PARTS_AT_ONCE, PART_SECONDS] = [4, 2];

/** What minions have published for each other, by `ID/NAME`. */
export class MineStore {
  private readonly table: StoreTable<StoredEntry>;
  private readonly sending = new Limiter(PARTS_AT_ONCE);

  constructor(
    store: Store,
    private readonly services: Pick<JobServices, "config" | "jobs" | "minions" | "peers">,
  ) {
    this.table = store.table("mine");
  }

  async update(id: string, { set = [], remove = [], clear, configured }: MineUpdate): Promise<void> {
    for (const entry of [...set, ...(configured ?? [])]) this.readersOf(entry);
    const held = (await gather(this.table.keys(`${id}/`))).map((key) => key.slice(id.length + 1));
    if (new Set([...(clear ? [] : held), ...set.map(({ name }) => name)]).size > MAX_ENTRIES)
      throw new CommandError(`a minion may have at most ${MAX_ENTRIES} entries in the mine`);
    const writes = (clear ? held : remove).map((name) => this.table.remove(`${id}/${name}`));
    const wanted = new Map(configured?.map((entry) => [entry.name, entry]));
    for (const name of configured ? held : []) {
      const [stored, now] = [await this.table.get(`${id}/${name}`), wanted.get(name)];
      if (!stored?.configured) continue;
      const { allow_tgt: _tgt, allow_tgt_type: _type, ...rest } = stored;
      if (!now) writes.push(this.table.remove(`${id}/${name}`));
      else if (accessOf(stored) !== accessOf(now))
        writes.push(this.table.put(`${id}/${name}`, { ...rest, ...now }));
    }
    for (const entry of set)
      writes.push(this.table.put(`${id}/${entry.name}`, { ...entry, time: Date.now() }));
    await Promise.all(writes);
  }

  /** One name's entries, by minion. `reader` is the minion that asks; the master itself may read all. */
  async *each(
    { tgt, tgt_type }: Omit<MineQuery, "names">,
    name: string,
    reader?: string,
  ): AsyncGenerator<[id: string, entry: StoredEntry]> {
    const { jobs, minions, peers } = this.services;
    const verdicts = new Map<string, boolean>();
    const mayRead = (entry: StoredEntry): boolean => {
      if (reader === undefined || entry.allow_tgt === undefined) return true;
      const decide = (): boolean => this.readersOf(entry)?.matches(minions.candidate(reader, true)) ?? true;
      return getOrCreate(verdicts, accessOf(entry), decide);
    };
    // A minion that is undecided for a while must not drop out, or a template would remove its lines.
    const { matched } = jobs.match(
      { tgt, tgt_type: targetType(tgt_type), asLastKnown: true },
      reader !== undefined,
    );
    involve(matched);
    for await (const found of readEach(matched, (id) => this.table.get(`${id}/${name}`), peers.isCluster))
      if (mayRead(found[1])) yield found;
  }

  /** Each name's data, by minion. */
  async get(query: MineQuery, reader?: string): Promise<Mapping> {
    return mineByName(query.names, await gather(this.rows(query, reader)));
  }

  /** As `get`, but all except a last small part goes ahead, as fast as the link takes it. */
  async send(query: MineQuery, reader: string, { emit, room, gone }: FlowControlledCaller): Promise<Mapping> {
    const parts = inParts(this.rows(query, reader));
    for (;;) {
      const last = await this.sending.run(async () => {
        const { value, done } = await parts.next();
        if (done) return value;
        emit(value);
        await raceTimer(room(), PART_SECONDS);
      });
      if (last) return mineByName(query.names, last);
      await room();
      gone.throwIfAborted();
    }
  }

  /**
   * Notes how the entries in what `mine.get` returned are masked with their own minions' secrets. Only what the mine
   * really holds counts, or a return could be used to try a guess.
   */
  async noteMasks(returned: Value, forms: MaskedForms): Promise<void> {
    for (const [key, data] of isMapping(returned) ? entries(returned) : []) {
      const id = String(key);
      if (!this.services.minions.factsOf(id)) await this.noteMasks(data, forms);
      else {
        const masked = maskValue(data, { about: [id] });
        const held = masked === data ? [] : await gather(this.table.scan(`${id}/`));
        if (held.some(([, entry]) => equal(entry.data, data))) forms.note(data, masked);
      }
    }
  }

  private async *rows(query: MineQuery, reader?: string): AsyncGenerator<MineRow> {
    for (const name of query.names)
      for await (const [id, { data }] of this.each(query, name, reader)) yield [name, id, data];
  }

  private readersOf({ name, allow_tgt, allow_tgt_type = "glob" }: EntryAccess): Target | undefined {
    if (allow_tgt === undefined) return undefined;
    // Exact, or a minion could spell out another's pillar by what it lets that one read.
    const options = { nodegroups: this.services.config().nodegroups, exactPillar: true };
    return prefixErrors(`allow_tgt of the mine entry '${name}': `, () =>
      compileTarget(allow_tgt, targetType(allow_tgt_type), options),
    );
  }
}

function targetType(type: string): TargetType {
  if (isTargetType(type)) return type;
  throw new CommandError(`'${type}' is not a target type; there are ${TARGET_TYPES.join(", ")}`);
}
