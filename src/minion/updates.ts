import { Queue } from "../base/async/queue.ts";
import { CommandError } from "../base/errors.ts";
import type { Mapping } from "../base/values/value.ts";
import { LinkDownError } from "../protocol/rpc/peer.ts";
import type { GrainEdit, GrainEditOptions, SyncOptions, SyncReport } from "../runtime/control.ts";
import type { Generation } from "../runtime/generation.ts";
import { CODE_KINDS } from "../runtime/kinds.ts";
import { refusingDevice } from "../runtime/runtime.ts";
import type { DeviceQueue } from "../runtime/runtime.ts";
import { explain } from "../runtime/trace.ts";
import type { CodeSync } from "./code-sync.ts";
import { buildContext, knowsPillar } from "./context.ts";
import { digestOf, readCustomGrains, readDeviceGrains } from "./grains.ts";
import type { CustomGrains } from "./grains.ts";
import { loadSetGrains, withEdit } from "./set-grains.ts";
import type { Swapper, UpdateOwner } from "./swapper.ts";

const NOT_YET = refusingDevice("the device is not connected yet");
const NO_CUSTOM_GRAINS: CustomGrains = { custom: Object.freeze({}), lacking: false };

const hasGrains = (code: Generation): boolean => code.modules.some(({ kind }) => kind === "grains");

/** Every way in which a minion's pillar, grains and code change: each gathers what is new, and hands it to the swapper. */
export class Updates {
  private readonly syncs = new Queue();
  private readonly grainEdits = new Queue();

  constructor(
    private readonly owner: UpdateOwner,
    private readonly swapper: Swapper,
    private readonly codeSync: CodeSync,
  ) {}

  /** Pillar, code, and the grains that need no device. Fails only if the master went away meanwhile. */
  async start(): Promise<void> {
    let code: Generation | undefined;
    try {
      code = await this.codeSync.first(this.saltenv);
    } finally {
      // Grain functions may read pillar, so code that has any waits for it.
      const withCode = code && !hasGrains(code) && { code, learned: NO_CUSTOM_GRAINS };
      await this.swapper.swap({ ...withCode, pillar: "yes", unattended: true, anew: true });
    }
    if (this.owner.master.obstacle) throw new LinkDownError(this.owner.master.obstacle);
    if (!hasGrains(code)) return;
    const { failures, ...learned } = await this.customGrains(code, NOT_YET);
    for (const failure of failures) this.owner.log.error(failure);
    await this.swapper.swap({ code, learned, pillar: "if-stale", unattended: true });
  }

  async afterLogin(): Promise<void> {
    const { log } = this.owner;
    const { device: connection } = this.owner.view;
    const device = await readDeviceGrains().catch((error: unknown) => {
      log.warning(`The device's grains could not be read, so the cached ones stay: ${explain(error)}`);
      return undefined;
    });
    const { failures, ...custom } = await this.customGrains(this.code, connection, device);
    for (const failure of failures) log.warning(failure);
    const learned = {
      ...custom,
      ...(device && { device, from: digestOf(connection.endpoint.address ?? null) }),
    };
    if (connection === this.owner.view.device)
      await this.swapper.swap({ learned, pillar: "if-stale", unattended: true, isLogin: true });
  }

  refreshPillar(acceptsLoss: boolean): Promise<void> {
    return keeping("pillar", this.swapper.swap({ pillar: "yes", acceptsLoss }));
  }

  refreshGrains(refreshPillar: boolean): Promise<void> {
    const refresh = async (): Promise<void> => {
      const connection = this.owner.view.device;
      const device = await readDeviceGrains();
      const custom = await this.customGrainsOrFail(this.code, device);
      if (connection !== this.owner.view.device)
        throw new CommandError("the endpoint changed meanwhile; run it again");
      const learned = { device, ...custom, from: digestOf(connection.endpoint.address ?? null) };
      const needsPillar = refreshPillar || !knowsPillar(this.owner.view.sources);
      await this.swapper.swap({ learned, pillar: needsPillar ? "yes" : undefined });
    };
    return keeping("grains", refresh());
  }

  editGrains<T>(
    edit: (grains: Readonly<Mapping>) => GrainEdit<T>,
    { refreshPillar, isDryRun }: GrainEditOptions,
  ): Promise<T> {
    return this.grainEdits.run(async () => {
      const { id, config } = this.owner;
      // `brine-call --local` may have set some meanwhile.
      const stored = await loadSetGrains(config, id);
      const sources = { ...this.owner.view.sources, setGrains: stored };
      const made = edit(buildContext(id, sources).grains);
      const setGrains = withEdit(id, sources, made);
      const needsPillar = refreshPillar || !knowsPillar(sources);
      if (made.set && !isDryRun)
        await keeping("grains", this.swapper.swap({ setGrains, pillar: needsPillar ? "yes" : undefined }));
      return made.result;
    });
  }

  syncCode(options: SyncOptions, acceptsLoss: boolean): Promise<SyncReport> {
    const { kinds = CODE_KINDS, saltenvs = [this.saltenv], refresh } = options;
    const sync = async (): Promise<SyncReport> => {
      const base = this.code;
      const { code, report } = await this.codeSync.next(base, saltenvs, kinds);
      const touchesGrains = kinds.includes("grains") || (kinds.includes("utils") && code !== base);
      // Grains may wait for the device, whose holder may itself reload code, so `syncs` is not held meanwhile.
      const learned = touchesGrains ? await this.customGrainsOrFail(code) : undefined;
      const isDone = await this.syncs.run(async () => {
        if (this.code !== base) return false;
        await this.swapper.swap({ code, learned, pillar: refresh ? "yes" : undefined, acceptsLoss });
        await this.codeSync.remember(code, base.manifest);
        await this.codeSync.rememberEnvironments(kinds, saltenvs, this.saltenv);
        return true;
      });
      return isDone ? report : sync();
    };
    return keeping("code", sync());
  }

  reloadCode(): Promise<void> {
    const reload = async (): Promise<void> =>
      this.swapper.swap({ code: await this.codeSync.reloaded(this.code) });
    return keeping("code", this.syncs.run(reload));
  }

  private get saltenv(): string {
    return this.owner.config.saltenv ?? "base";
  }

  private get code(): Generation {
    return this.owner.view.functions.code;
  }

  private async customGrains(
    code: Generation,
    device: DeviceQueue,
    deviceGrains?: Mapping,
  ): ReturnType<typeof readCustomGrains> {
    if (!hasGrains(code)) return { ...NO_CUSTOM_GRAINS, failures: [] };
    const { sources } = this.owner.view;
    const context = buildContext(this.owner.id, {
      ...sources,
      learned: { ...sources.learned, device: deviceGrains ?? sources.learned.device },
    });
    const functions = await this.owner.lifetimes.resolve(context, code);
    // What a function gave before this device first answered may be another device's.
    const before = deviceGrains && sources.learned.from === undefined ? {} : sources.learned.custom;
    return readCustomGrains(this.owner, { context, functions, device }, before);
  }

  private async customGrainsOrFail(code: Generation, deviceGrains?: Mapping): Promise<CustomGrains> {
    const { failures, ...custom } = await this.customGrains(code, this.owner.view.device, deviceGrains);
    if (failures.length > 0) throw new CommandError(failures.join("\n"));
    return custom;
  }
}

/** Makes a failed update say that it changed nothing. */
function keeping<T>(what: string, update: Promise<T>): Promise<T> {
  return update.catch((error: unknown) => {
    throw new CommandError(
      `${explain(error)}\nNothing was changed: the minion keeps the ${what} that it had.`,
    );
  });
}
