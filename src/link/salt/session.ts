import { CommandError, messageOf } from "../../data/errors.ts";
import { equal, isMapping, mapping, own } from "../../data/value.ts";
import type { Mapping, Value } from "../../data/value.ts";
import { encode } from "../../data/wire.ts";
import { LinkDownError } from "../../rpc/peer.ts";
import { sha256 } from "../../support/files.ts";
import { logger } from "../../support/log.ts";
import type { Candidate } from "../../target/index.ts";
import { describeCalls } from "../link.ts";
import type {
  CompiledPillar,
  JobReturn,
  MasterSession,
  MineQuery,
  MineUpdate,
  SessionListener,
} from "../link.ts";
import { SaltFiles } from "./files.ts";
import type { Credentials, Grant } from "./sign-in.ts";

export interface SessionHome {
  /** Signs the id in again, and resolves when that has worked or failed. */
  renew(session: SaltSession): Promise<void>;
  lost(reason: string): void;
  stateOpts(session: SaltSession): Promise<Mapping>;
  leave(session: SaltSession): void;
}

/** One id's requests to a Salt master. */
export class SaltSession implements MasterSession {
  readonly log = logger(() => this.id);
  readonly files = new SaltFiles((cmd, fields) => this.ask(cmd, fields));
  /** Salt leaves matching to the minion, so this is what is in effect there. */
  candidate: Candidate;
  credentials?: Credentials;
  grant?: Grant;
  signingIn?: Promise<void>;
  retry?: NodeJS.Timeout;
  private offered?: CompiledPillar;
  private grainsOnMaster?: Mapping;
  /** The mine's configured entries, each with who may read it. */
  private mined = new Map<string, string>();

  constructor(
    readonly id: string,
    readonly listener: SessionListener,
    public obstacle: string | undefined,
    private readonly home: SessionHome,
  ) {
    this.candidate = { id, grains: { id }, pillar: {} };
  }

  resume(grant: Grant): void {
    const wasAway = this.grant === undefined;
    [this.grant, this.obstacle] = [grant, undefined];
    if (wasAway) this.listener.signedIn();
  }

  suspend(obstacle: string): void {
    clearTimeout(this.retry);
    [this.grant, this.obstacle, this.grainsOnMaster] = [undefined, obstacle, undefined];
  }

  leave(): void {
    this.suspend("this minion has stopped");
    this.home.leave(this);
  }

  async pillar({
    grains,
    pillarenv,
    preview,
  }: Parameters<MasterSession["pillar"]>[0]): Promise<CompiledPillar> {
    const fields = {
      ver: "2",
      grains,
      saltenv: null,
      pillarenv: pillarenv ?? null,
      pillar_override: {},
      extra_minion_data: {},
    };
    const pillar = await this.ask("_pillar", fields);
    if (!isMapping(pillar))
      throw new CommandError("the Salt master could not compile the pillar; its log says why");
    // Salt hands out what did compile, with the errors beside it.
    if (pillar._errors) throw new CommandError(`the Salt master says: ${[pillar._errors].flat().join("\n")}`);
    this.grainsOnMaster = grains;
    const compiled = { pillar, revision: sha256(encode(pillar)), stateOpts: await this.home.stateOpts(this) };
    if (!preview) this.offered = compiled;
    return compiled;
  }

  async report({ grains, revision, pillarenv }: Parameters<MasterSession["report"]>[0]): Promise<void> {
    const { id, offered } = this;
    const pillar = offered && offered.revision === revision ? offered.pillar : this.candidate.pillar;
    this.candidate = { id, grains, pillar };
    // The master learns grains only from a pillar request, and needs them to know whom to wait for.
    if (
      revision === undefined ||
      equal({ ...grains, uptime: null }, { ...this.grainsOnMaster, uptime: null })
    )
      return;
    await this.pillar({ grains, pillarenv, preview: true });
  }

  async returnJob({ jid, own: ownJob, about, notice, ...result }: JobReturn): Promise<void> {
    const { calls = [], metadata } = ownJob ?? about ?? {};
    const { fun, arg } = describeCalls(calls);
    const scheduled = ownJob && {
      jid: "req",
      schedule: ownJob.schedule,
      arg,
      tgt: this.id,
      tgt_type: "glob",
    };
    if (notice !== undefined) this.log.warning(`Job ${jid}: ${notice}`);
    await this.tell("_return", { ...result, jid, fun, fun_args: arg, metadata, notice, ...scheduled });
  }

  async fireEvent(tag: string, data: Value): Promise<void> {
    // Only in a batch does the data reach the bus unwrapped, as a beacon's must.
    const isBeacon = tag.startsWith("salt/beacon/") && isMapping(data);
    const event = isBeacon ? { events: [{ tag, data: { ...data, id: this.id } }] } : { tag, data };
    await this.tell("_minion_event", { ...event, pretag: null });
  }

  async updateMine({ set = [], remove = [], clear, configured }: MineUpdate): Promise<void> {
    if (clear) await this.tell("_mine_flush", {});
    const now =
      configured && new Map(configured.map(({ name, ...access }) => [name, JSON.stringify(access)]));
    // Who may read an entry cannot be changed apart from its data, so one with new readers goes until it is sent again.
    const stale = now
      ? [...this.mined].filter(([name, access]) => now.get(name) !== access).map(([name]) => name)
      : [];
    for (const fun of [...remove, ...stale]) await this.tell("_mine_delete", { fun });
    this.mined = now ?? this.mined;
    if (set.length === 0) return;
    const entries = set.map(({ name, data, allow_tgt, allow_tgt_type = "glob" }): [string, Value] => [
      name,
      allow_tgt === undefined ? data : { __data__: data, __saltmine_acl__: 1, allow_tgt, allow_tgt_type },
    ]);
    await this.tell("_mine", { data: mapping(entries), clear: false });
  }

  saveBackup(): Promise<never> {
    const advice = "use net.save_config, or the state netconfig.saved";
    return Promise.reject(
      new CommandError(`backups are not supported here: a Salt master has no place for them; ${advice}`),
    );
  }

  async readMine({ tgt, tgt_type, names }: MineQuery): Promise<Mapping> {
    const found = await this.ask("_mine_get", { tgt, tgt_type, fun: names });
    if (!isMapping(found))
      throw new CommandError("the Salt master could not read the mine; its log says why");
    return mapping(names.map((name) => [name, own(found, name) ?? {}]));
  }

  /** A request that the master refuses, it has not acted on, so it is safe to send again after a new sign-in. */
  async ask(cmd: string, fields: object): Promise<Value> {
    for (let tries = 1; ; tries++) {
      const { grant } = this;
      if (!grant) throw new LinkDownError(this.obstacle);
      const reply = await grant.ask(cmd, fields).catch((error: unknown) => {
        if (error instanceof LinkDownError && this.grant === grant) this.home.lost(messageOf(error));
        throw error;
      });
      if (reply !== undefined) return reply;
      if (tries > 1) throw new CommandError(`the Salt master refused the request ${cmd}; its log says why`);
      if (this.grant === grant) await this.home.renew(this);
    }
  }

  /** Salt answers with empty text when its handler has thrown, and with False when it declines. */
  private async tell(cmd: string, fields: object): Promise<void> {
    const reply = await this.ask(cmd, fields);
    if (reply === "" || reply === false)
      throw new CommandError(`the Salt master did not take the request ${cmd}; its log says why`);
  }
}
