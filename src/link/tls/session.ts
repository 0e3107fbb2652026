import { setImmediate, setTimeout } from "node:timers/promises";
import { CommandError, messageOf } from "../../base/errors.ts";
import { joinPillar } from "../../base/values/shared-parts.ts";
import { maskValue } from "../../base/secrets/masker.ts";
import { entries } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import { scopeIfAny } from "../../runtime/scope.ts";
import type { LockoutAnswer, LockoutRequest } from "../../protocol/lockout.ts";
import { readWhole, saltUrl } from "../../protocol/file-source.ts";
import type { FileEntry, FilePiece, FileSource } from "../../protocol/file-source.ts";
import { LinkDownError } from "../../protocol/rpc/peer.ts";
import type { Peer } from "../../protocol/rpc/peer.ts";
import type { BackupHead, BackupOutcome, BackupRequest, StoredBackup } from "../../protocol/backup.ts";
import type { CompiledPillar, PillarQuery } from "../../protocol/pillar.ts";
import type { EventSerial, MasterSession, SessionListener } from "../../protocol/link.ts";
import type { DirectPush, PushRules } from "../../protocol/direct-push.ts";
import type { JobReturn } from "../../protocol/job.ts";
import type { MineQuery, MineUpdate } from "../../protocol/mine.ts";
import type { PlanRequests } from "../../protocol/plan.ts";
import type { Grant } from "../../protocol/rights.ts";
import { callWhenRoom, MAY_WAIT } from "./flow-control.ts";
import { mineByName } from "./mine-rows.ts";
import type { MineRow } from "./mine-rows.ts";
import type { FileChunk } from "./protocol.ts";
import { askTogether } from "./shared-reads.ts";
import { maskOwnReturn } from "../job-secrets.ts";

/** Time for a link that has just closed to be made again, if the master is there. */
const RETURN_MS = 1000;

/** One id's requests on the TLS link. */
export class TlsSession implements MasterSession, FileSource {
  readonly files: FileSource = this;
  readonly describe = saltUrl;
  retry?: NodeJS.Timeout;
  /** The fingerprint of the key that it signs in with. */
  finger?: string;
  private peer?: Peer;
  /** Another process has its id. It signs in again only once that one has gone. */
  isStandby = false;
  private lostAt = -Infinity;

  constructor(
    readonly id: string,
    readonly listener: SessionListener,
    public obstacle: string | undefined,
    private readonly onLeave: () => void,
  ) {}

  resume(peer: Peer): void {
    clearTimeout(this.retry);
    if (this.peer === peer) return;
    [this.peer, this.obstacle, this.isStandby] = [peer, undefined, false];
    this.listener.signedIn();
  }

  suspend(obstacle: string): void {
    clearTimeout(this.retry);
    if (this.peer) this.lostAt = performance.now();
    [this.peer, this.obstacle] = [undefined, obstacle];
  }

  /** In a process that was paused, timers fire before the link is read, or found closed and made again. */
  async confirmKey(): Promise<void> {
    await setImmediate();
    await setImmediate();
    const left = this.lostAt + RETURN_MS - performance.now();
    if (!this.peer && left > 0) await setTimeout(left);
  }

  leave(): void {
    this.suspend("this minion has stopped");
    this.onLeave();
  }

  async pillar({ opts: _, ...query }: PillarQuery): Promise<CompiledPillar> {
    const body = { ...query, inPieces: true, snapshot: await this.snapshot() };
    return joinPillar(await this.request<CompiledPillar>("pillar", body));
  }

  report(facts: object): ReturnType<MasterSession["report"]> {
    return this.request("report", facts);
  }

  askToPush(push: DirectPush): Promise<PushRules> {
    return this.request("direct-push", push);
  }

  returnJob(given: JobReturn): Promise<void> {
    const { return: masked, own } = maskOwnReturn(given, this.id);
    const shown = masked === given.return ? undefined : masked;
    return this.request("return", { ...given, about: undefined, own, masked: shown });
  }

  fireEvent(tag: string, data: Value, serial?: EventSerial): Promise<void> {
    // Naming the job lets the master tell a reaction that sets itself off from a burst of events.
    const job = scopeIfAny()?.job;
    const masked = maskValue(data, { about: [this.id] });
    return this.request("event", {
      tag,
      data,
      serial,
      ...(masked !== data && { masked }),
      jid: job?.view && job.jid,
    });
  }

  updateMine(update: MineUpdate): Promise<void> {
    return this.request("mine-update", update);
  }

  /** The entries come ahead of the answer if they are many. */
  async readMine(query: MineQuery): Promise<Mapping> {
    const parts: MineRow[][] = [];
    const onPart = (part: Value): unknown => parts.push(part as MineRow[]);
    const last = await this.request<Record<string, Mapping>>("mine-get", { ...query, inParts: true }, onPart);
    if (parts.length === 0) return last;
    for (const [name, found] of Object.entries(last))
      parts.push(entries(found).map(([id, data]) => [name, String(id), data]));
    return mineByName(Object.keys(last), parts.flat());
  }

  saveBackup(backup: BackupRequest): Promise<BackupOutcome> {
    return this.request("backup", backup);
  }

  backupHead(): Promise<BackupHead | null> {
    return this.request("backup-head", {});
  }

  fetchBackup(version: number | undefined): Promise<StoredBackup> {
    return this.request("backup-get", { version });
  }

  get plans(): PlanRequests {
    return {
      put: (plan, part) => this.request("plan-put", { plan, part }),
      get: (plan) => this.request("plan-get", { plan }),
      begin: (plan, token, wave) => this.request("plan-begin", { plan, token, wave }),
      stage: (plan, stage, watched) => this.request("plan-stage", { plan, stage, watched }),
      end: (plan, step, report, made) => this.request("plan-end", { plan, step, report, made }),
    };
  }

  grantsOf(user: string): Promise<Grant[] | null> {
    return this.request("grants", { user });
  }

  askLockout(request: LockoutRequest): Promise<LockoutAnswer> {
    return this.request("desk", { request });
  }

  async environments(): Promise<string[]> {
    return this.aboutFiles("environments", { snapshot: await this.snapshot() });
  }

  async list(env: string, prefixes: readonly string[], options?: { hashes?: boolean }): Promise<FileEntry[]> {
    return this.request("list", { env, prefixes, hashes: options?.hashes, snapshot: await this.snapshot() });
  }

  read(env: string, path: string): Promise<Uint8Array | undefined> {
    return readWhole(this, env, path);
  }

  async mode(env: string, path: string): Promise<number | undefined> {
    const chunk = await this.request<FileChunk | null>("read", {
      env,
      path,
      offset: 0,
      snapshot: await this.snapshot(),
    });
    if (!chunk || chunk.mode !== undefined) return chunk?.mode;
    throw new CommandError(`the master does not say what mode ${saltUrl(env, path)} has`);
  }

  async *pieces(env: string, path: string): AsyncIterable<FilePiece> {
    const snapshot = await this.snapshot();
    const chunkAt = (offset: number): Promise<FileChunk | null> =>
      this.aboutFiles("read", { env, path, offset, snapshot });
    const first = await chunkAt(0);
    if (!first) return;
    yield first;
    for (let offset = first.data.length; offset < first.size;) {
      const next = await chunkAt(offset);
      if (next?.version !== first.version || next.data.length === 0) {
        throw new CommandError(`${saltUrl(env, path)} changed while it was being read; try again`);
      }
      yield next;
      offset += next.data.length;
    }
  }

  /** The version of the master's files that the running job is held to, if any. */
  private async snapshot(): Promise<string | undefined> {
    const job = scopeIfAny()?.job;
    if (!job?.view) return undefined;
    const { own } = job;
    const ask = async (): Promise<void> => {
      try {
        job.snapshot = (await this.request<string | null>("snapshot", {})) ?? undefined;
      } catch (error) {
        // A master of an earlier release has no git.
        if (messageOf(error).includes("does not know the request")) return;
        own!.asking = undefined;
        throw error;
      }
    };
    if (own) await (own.asking ??= ask());
    return job.snapshot;
  }

  private aboutFiles<T>(name: string, fields: object): Promise<T> {
    return askTogether(this.peer ?? this, name + JSON.stringify(fields), () => this.request<T>(name, fields));
  }

  private request<T>(name: string, fields: object, onItem?: (item: Value) => void): Promise<T> {
    if (!this.peer) return Promise.reject(new LinkDownError(this.obstacle));
    const body = { ...fields, id: this.id };
    return MAY_WAIT.has(name) ? callWhenRoom(this.peer, name, body) : this.peer.call(name, body, onItem);
  }
}
