import { CommandError, messageOf } from "../../../base/errors.ts";
import { merge } from "../../../base/values/merge.ts";
import { splitLargeParts } from "../../../base/values/shared-parts.ts";
import { learnSecrets } from "../../../base/secrets/masker.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { encode } from "../../../base/values/wire.ts";
import type { CompiledPillar, PillarQuery, MinionReport } from "../../../protocol/pillar.ts";
import type { Endpoint } from "../../../runtime/endpoint.ts";
import { sha256 } from "../../../base/files.ts";
import { logger, logFailure } from "../../../base/log.ts";
import type { Minions } from "../minions/minions.ts";
import { forMinion } from "../secrets/owners.ts";
import { secretsIn } from "../secrets/revealer.ts";
import { compilePillar, warnOnce } from "./compile.ts";
import type { PillarResult, PillarRequest } from "./compile.ts";
import type { ExternalPillars } from "./external.ts";
import { runtimeFor } from "../master-runtime.ts";
import type { RuntimeServices } from "../master-runtime.ts";
import type { MasterConfig } from "../../../settings/master.ts";

interface PillarServices extends RuntimeServices, ExternalPillars {
  config(): MasterConfig;
  minions: Minions;
}

/** Hands out pillar, and keeps for targeting the one that each minion has put into effect. */
export class Pillars {
  /** The last pillar sent to each minion, until the minion says that it took it. */
  private readonly offered = new Map<string, CompiledPillar>();
  private readonly onWarning = warnOnce();
  /** For the metrics. */
  onCompiled?: (seconds: number, ok: boolean) => void;

  constructor(private readonly services: PillarServices) {}

  /** The pillar that `id` would get now, by the grains and the environment that it last reported. */
  async preview(id: string, options: Partial<PillarRequest> = {}): Promise<Mapping> {
    const { grains, knownGrains } = this.services.minions.candidate(id);
    const pillarenv = options.pillarenv ?? this.services.minions.factsOf(id)?.pillarenv;
    const saltenv = this.services.minions.factsOf(id)?.saltenv;
    return (await this.compile({ id, grains, knownGrains, saltenv, ...options, pillarenv })).pillar;
  }

  compile(request: Omit<PillarRequest, "readMine">): Promise<PillarResult> {
    const { config, library, mine } = this.services;
    const started = performance.now();
    const report = (ok: boolean) => () => this.onCompiled?.((performance.now() - started) / 1000, ok);
    const compiling = forMinion(request.id, () =>
      compilePillar(config(), library, {
        onWarning: this.onWarning,
        readMine: (query) => mine.get(query, request.id),
        externals: this.services,
        ...request,
      }).then((compiled) => (learnSecrets(compiled.pillar), compiled)),
    );
    compiling.then(report(true), report(false));
    return compiling;
  }

  /** The device that this pillar names, or why the minion would refuse its proxy block. */
  endpoint(id: string, pillar: Mapping): Promise<Endpoint> {
    const { grains } = this.services.minions.candidate(id);
    // The check names a minion's folders and never opens them.
    const opts = { pki_dir: "", cachedir: "" };
    return runtimeFor(this.services, id, grains, opts).endpoint(pillar);
  }

  async serve(id: string, request: PillarQuery & Pick<PillarRequest, "snapshot">): Promise<CompiledPillar> {
    try {
      const stale: string[] = [];
      const revealed = new Set<string>();
      let refusal: string | undefined;
      const note = (problem: string): void => void (refusal ??= problem);
      // A proxy of the first release would act on a preview, whatever came with it, and takes any loss at a refresh.
      const { acceptsLoss = !request.preview, preview } = request;
      const onOutage = preview && request.acceptsLoss !== undefined ? note : undefined;
      const { pillar, ...notes } = await this.compile({
        ...request,
        id,
        onSecret: (secret: string) => revealed.add(secret),
        onStale: (sentence: string) => stale.push(sentence),
        onOutage,
        acceptsLoss,
      });
      await this.services.inventory.addresses?.check(id, pillar);
      const revision = sha256(encode(splitLargeParts(pillar)));
      const held = await this.heldBack(id, revision);
      if (held && !onOutage) throw new CommandError(held);
      if (held) note(held);
      const compiled = {
        ...notes,
        ...(refusal && { refusal }),
        pillar,
        revision,
        secrets: secretsIn(pillar, revealed),
      };
      if (!request.preview) this.offered.set(id, compiled);
      return stale.length > 0 ? { ...compiled, stale } : compiled;
    } catch (error) {
      logger(() => id).error(`The pillar of ${id} does not compile: ${messageOf(error)}`);
      throw error;
    }
  }

  /** A minion names its pillar and never sends it, so it cannot make itself a target by pillar it was not given. */
  async adopt(id: string, report: MinionReport): Promise<void> {
    const { revision, pillarenv, saltenv } = report;
    const { minions } = this.services;
    const grains = merge(report.grains, { id });
    let known = [this.offered.get(id), minions.factsOf(id)].find(
      (each) => each && each.revision === revision,
    );
    if (!known && revision !== undefined)
      known = await this.serve(id, { grains, pillarenv, saltenv, preview: true }).catch(() => undefined);
    if (known && known === this.offered.get(id))
      minions.lastSeen.set(id, { ...minions.lastSeen.get(id), refreshed: Date.now() });
    if (known === this.offered.get(id)) this.offered.delete(id);
    // Targeting needs only the copy in memory, and a minion reports again at every sign-in.
    const { pillar = {}, secrets } = known ?? {};
    const storing = minions
      .update(id, { ...report, grains, pillar, secrets, revision: known?.revision })
      .catch(logFailure(`The grains and pillar of ${id} could not be stored`));
    // Other masters target by what is stored.
    if (minions.remote) await storing;
  }

  /** Files that were edited to suit a new row, with the old row that is still in use, give a pillar that nobody wrote. */
  private async heldBack(id: string, revision: string): Promise<string | undefined> {
    const { revision: inEffect = revision, provisional } = this.services.minions.factsOf(id) ?? {};
    if (inEffect === revision || provisional) return undefined;
    const source = (await this.services.inventory.sources()).find((each) => each.holdsBack(id));
    return (
      source &&
      `its pillar has changed while an edit of its row is held back, so the two may not agree: ${source.problem}`
    );
  }
}
