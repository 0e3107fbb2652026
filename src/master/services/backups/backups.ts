import { KeyedQueue } from "../../../base/async/queue.ts";
import { CommandError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import { didYouMean } from "../../../base/suggest.ts";
import type { BackupHead, BackupOutcome, BackupRequest, StoredBackup } from "../../../protocol/backup.ts";
import type { Reading } from "./authors.ts";
import type { BackupRecords } from "./records.ts";
import { authored, shownDiff, summaryOf, withMasking } from "./texts.ts";
import type { Author, BackupVersion } from "./version.ts";

const MAX_BYTES = 32 * 2 ** 20;
/** Below this many lines, losing half of them is an everyday edit. */
const SMALL_CONFIG = 20;
/** In a cluster every master has the index in memory. */
const LONGEST_KEPT_DIFF = 2048;

interface BackupServices {
  keep(): number;
  findAuthor(reading: Reading): Promise<Author>;
  /** Brings the masker up to date, and names its rules. */
  maskingRules(): Promise<string>;
  onVersion(id: string, version: number): void;
}

/** The history of each minion's config. It outlives the minion's key. */
export class Backups {
  private readonly saves = new KeyedQueue();

  constructor(
    readonly records: BackupRecords,
    private readonly services: BackupServices,
  ) {}

  async save(id: string, request: BackupRequest): Promise<BackupOutcome> {
    if (Buffer.byteLength(request.text) > MAX_BYTES)
      throw new CommandError(`the config is over the limit of ${MAX_BYTES / 2 ** 20} MiB for a backup`);
    const arrived = Date.now();
    return this.saves.run(id, () => this.add(id, request, arrived));
  }

  async head(id: string): Promise<BackupHead | null> {
    const range = (await this.records.ranges(id)).get(id);
    const newest = range && (await this.records.version(id, range.newest));
    return newest ? { version: newest.version, fingerprint: newest.fingerprint ?? "" } : null;
  }

  /** Oldest first, and never empty. `mayName` picks the ids that its error may suggest. */
  async historyOf(id: string, mayName = (_id: string): boolean => true): Promise<BackupVersion[]> {
    const history = await this.records.versions(id);
    if (history.length > 0) return history;
    const others = [...(await this.records.ranges()).keys()].filter(mayName);
    throw new CommandError(`there is no backup of '${id}'; net.backup makes one.${didYouMean(id, others)}`);
  }

  /** For the minion itself, which restores it. With no number, not one that a change led to: that is what is to be undone. */
  async fetch(id: string, asked: number | undefined): Promise<StoredBackup> {
    const history = await this.records.versions(id);
    if (history.length === 0) throw new CommandError(`there is no backup of '${id}'; net.backup makes one`);
    asked ??= history.findLast(({ isAutomatic }) => !isAutomatic)?.version;
    if (asked === undefined)
      throw new CommandError(
        `every version of ${id} was made because of a change; choose one with version=, from backup.list`,
      );
    const { version, partial = false, fault } = chooseVersion(id, history, asked);
    if (fault) throw new CommandError(`version ${version} of ${id} cannot be read: ${fault}`);
    const { text, bytes = [] } = await this.records.text(id, version);
    return { version, partial, text, bytes };
  }

  /** Seals a minion's versions that are in clear or under a former key. The oldest comes last, and so tells if all are done. */
  seal(id: string): Promise<void> {
    return this.saves.run(id, async () => {
      for (const { version } of (await this.records.versions(id)).reverse())
        await this.records.reseal(id, version);
    });
  }

  private async add(id: string, request: BackupRequest, arrived: number): Promise<BackupOutcome> {
    const { records, services } = this;
    const { text, masked, bytes, reciphers, fingerprint } = request;
    const held = await records.versions(id);
    const last = held.at(-1);
    const lines = text.split("\n").length - 1;
    if (last && !request.force) checkSize(lines, last);
    const isReadable = last !== undefined && last.fault === undefined;
    if (isReadable && request.lacksBytes && (await records.text(id, last.version)).text === text)
      return { version: last.version, changed: false, lines };
    const same = last?.fingerprint === fingerprint ? last : undefined;
    const version = same?.version ?? (last?.version ?? 0) + 1;
    const outcome = { version, changed: !same, lines };
    if (request.preview) return outcome;

    const sent = { text, masked, ...(bytes && { format: 2, bytes }), ...(reciphers && { reciphers }) };
    const rules = await services.maskingRules();
    const json = (): string => JSON.stringify(withMasking(id, sent, rules));
    const began = arrived - (request.age ?? 0);
    // Times keep the order of the versions, even if the clock is set back.
    const checked = Math.max(Math.round(began), (last?.checked ?? 0) + 1);
    const [digest, heading] = [sha256(JSON.stringify(sent)), request.heading?.line];
    const isAutomatic = request.isAutomatic === true && (!same || same.isAutomatic === true);
    const read = {
      isAutomatic,
      checked,
      lines,
      fingerprint,
      digest,
      heading,
      rules,
      partial: request.partial === true,
    };
    if (same) {
      // The same config may come with better masks, or with its secrets enciphered anew.
      if (same.digest === digest && same.rules === rules) await records.put(id, { ...same, ...read });
      else await records.put(id, { ...same, ...read, diff: undefined, sections: undefined }, json());
    } else {
      const author = await services.findAuthor({ id, request, held, arrived });
      // A text that is damaged must not stop the next backup.
      const before = isReadable && (await records.text(id, last.version).catch(() => undefined));
      const shown = before && (await shownDiff(id, authored(before, request)));
      const kept = shown && shown.diff && shown.diff.length <= LONGEST_KEPT_DIFF ? shown : undefined;
      const summary = shown ? summaryOf(shown) : undefined;
      const entry = { version, time: checked, ...read, author, change: request.change?.id, ...kept, summary };
      await records.put(id, entry, json());
      held.push(entry);
      services.onVersion(id, version);
    }
    const readable = held.filter(({ fault }) => !fault);
    // A run of changes must not push out the backup that was made in order to undo them.
    const restorable = isAutomatic ? readable.findLast((each) => !each.isAutomatic) : undefined;
    for (const old of readable.slice(0, -services.keep()))
      if (old !== restorable) await records.remove(id, old.version);
    return outcome;
  }
}

/** By its number, or from the end. */
export function chooseVersion(id: string, history: BackupVersion[], asked: number): BackupVersion {
  const found = asked < 0 ? history.at(asked) : history.find(({ version }) => version === asked);
  if (found) return found;
  throw new CommandError(
    `${id} has no version ${asked}; those kept are ${history[0]?.version} to ${history.at(-1)?.version}`,
  );
}

function checkSize(lines: number, last: BackupVersion): void {
  if (last.lines < SMALL_CONFIG || lines >= last.lines / 2) return;
  throw new CommandError(
    `the config has shrunk from ${last.lines} lines to ${lines}, so it may be cut off. ` +
      `Version ${last.version} stays current. If the config is right, run net.backup force=True.`,
  );
}
