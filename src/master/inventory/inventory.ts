import type { ExtPillar, SourceSettings } from "../../config/ext-pillar.ts";
import { learnSecrets } from "../../data/secrets.ts";
import { encode } from "../../data/wire.ts";
import type { ArchiveTable } from "./archive.ts";
import type { Source } from "./source.ts";

/** The inventories that `ext_pillar` names, as the config now stands. */
export class Inventory {
  /** Called after each attempt to read one. */
  onRead = (): void => {};
  private configured?: readonly ExtPillar[];
  private current: Promise<Source[]> = Promise.resolve([]);

  /** Without a table, nothing outlasts the process. */
  constructor(
    private readonly entries: () => readonly ExtPillar[],
    private readonly table?: ArchiveTable,
  ) {}

  sources(): Promise<Source[]> {
    const entries = this.entries();
    if (entries !== this.configured) {
      this.configured = entries;
      for (const entry of entries) if (entry.kind === "module") learnSecrets(entry.args);
      const wanted = entries.filter((entry) => entry.kind !== "module");
      this.current = this.current.then((before) => this.reconcile(before, wanted));
    }
    return this.current;
  }

  async stop(): Promise<void> {
    await Promise.all((await this.current).map((source) => source.stop()));
  }

  /** One whose settings have changed begins again from the stored copy, read by the new settings. */
  private async reconcile(before: Source[], wanted: SourceSettings[]): Promise<Source[]> {
    const kept = wanted.map((settings) =>
      before.find((old) => encode(old.settings).equals(encode(settings))),
    );
    await Promise.all(before.filter((old) => !kept.includes(old)).map((old) => old.stop()));
    if (wanted.length === 0) return [];
    const { Source } = await import("./source.ts");
    const sources = wanted.map(
      (settings, at) => kept[at] ?? new Source(settings, this.table, () => this.onRead()),
    );
    await Promise.all(sources.map((source) => source.loaded));
    return sources;
  }
}
