import { CommandError } from "../../data/errors.ts";
import { withoutPieces } from "../../data/pieces.ts";
import { maskValue } from "../../data/secrets.ts";
import type { Mapping, Value } from "../../data/value.ts";
import { scopeIfAny } from "../../loader/scope.ts";
import type { DeskAnswer, DeskRequest } from "../../logins/desk.ts";
import { saltUrl } from "../../render/source.ts";
import type { FileEntry, FileSource } from "../../render/source.ts";
import { LinkDownError } from "../../rpc/peer.ts";
import type { Peer } from "../../rpc/peer.ts";
import { maskJob, maskReturn } from "../job-secrets.ts";
import type {
  BackupOutcome,
  BackupRequest,
  CompiledPillar,
  JobReturn,
  MasterSession,
  MineQuery,
  MineUpdate,
  SessionListener,
} from "../link.ts";
import type { FileChunk } from "./protocol.ts";

/** One id's requests on the TLS link. */
export class TlsSession implements MasterSession, FileSource {
  readonly files: FileSource = this;
  retry?: NodeJS.Timeout;
  /** The fingerprint of the key that it signs in with. */
  finger?: string;
  private peer?: Peer;

  constructor(
    readonly id: string,
    readonly listener: SessionListener,
    public obstacle: string | undefined,
    private readonly onLeave: () => void,
  ) {}

  resume(peer: Peer): void {
    clearTimeout(this.retry);
    if (this.peer === peer) return;
    [this.peer, this.obstacle] = [peer, undefined];
    this.listener.signedIn();
  }

  suspend(obstacle: string): void {
    clearTimeout(this.retry);
    [this.peer, this.obstacle] = [undefined, obstacle];
  }

  leave(): void {
    this.suspend("this minion has stopped");
    this.onLeave();
  }

  async pillar(request: object): Promise<CompiledPillar> {
    return withoutPieces(await this.request<CompiledPillar>("pillar", { ...request, inPieces: true }));
  }

  report(facts: object): Promise<void> {
    return this.request("report", facts);
  }

  returnJob({ about, ...result }: JobReturn): Promise<void> {
    const masked = maskReturn((result.own ?? about)?.calls ?? [], result.return);
    return this.request("return", {
      ...result,
      ...(result.own && { own: maskJob(result.own) }),
      ...(masked !== result.return && { masked }),
    });
  }

  fireEvent(tag: string, data: Value): Promise<void> {
    // Naming the job lets the master tell a reaction that sets itself off from a burst of events.
    const job = scopeIfAny()?.job;
    const masked = maskValue(data);
    return this.request("event", {
      tag,
      data,
      ...(masked !== data && { masked }),
      jid: job?.view && job.jid,
    });
  }

  updateMine(update: MineUpdate): Promise<void> {
    return this.request("mine-update", update);
  }

  readMine(query: MineQuery): Promise<Mapping> {
    return this.request("mine-get", query);
  }

  saveBackup(backup: BackupRequest): Promise<BackupOutcome> {
    return this.request("backup", backup);
  }

  askDesk(request: DeskRequest): Promise<DeskAnswer> {
    return this.request("desk", { request });
  }

  environments(): Promise<string[]> {
    return this.request("environments", {});
  }

  list(env: string, prefixes: readonly string[], options?: { hashes?: boolean }): Promise<FileEntry[]> {
    return this.request("list", { env, prefixes, hashes: options?.hashes });
  }

  async read(env: string, path: string): Promise<Uint8Array | undefined> {
    const first = await this.request<FileChunk | null>("read", { env, path, offset: 0 });
    if (!first) return undefined;
    const parts = [first.data];
    for (let offset = first.data.length; offset < first.size;) {
      const next = await this.request<FileChunk | null>("read", { env, path, offset });
      if (next?.version !== first.version || next.data.length === 0) {
        throw new CommandError(`${saltUrl(env, path)} changed while it was being read; try again`);
      }
      parts.push(next.data);
      offset += next.data.length;
    }
    return Buffer.concat(parts);
  }

  describe(env: string, path: string): string {
    return saltUrl(env, path);
  }

  private request<T>(operation: string, body: object): Promise<T> {
    if (!this.peer) return Promise.reject(new LinkDownError(this.obstacle));
    return this.peer.call<T>(operation, { ...body, id: this.id });
  }
}
