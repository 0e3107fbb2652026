import { createHmac } from "node:crypto";
import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { CommandError, messageOf } from "../../../base/errors.ts";
import { merge } from "../../../base/values/merge.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Value, Mapping } from "../../../base/values/value.ts";
import { encode } from "../../../base/values/wire.ts";
import type { PillarPreview } from "../../../client/results/device.ts";
import { fn } from "../../../runtime/fn.ts";
import type { NearNumberInFile } from "../../../render/pipeline.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import { pillarDifference } from "../../services/pillar/difference.ts";
import { endpointChange } from "../../services/pillar/endpoint-change.ts";
import type { MasterIdentity } from "../../services/keys/identity.ts";
import type { PillarRequest } from "../../services/pillar/compile.ts";
import type { Pillars } from "../../services/pillar/pillars.ts";
import { NO_RETURN } from "../../../protocol/progress.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import { unrevealed } from "../../services/secrets/revealer.ts";

type PillarRunnerServices = Pick<JobServices, "config" | "jobs" | "keys" | "minions"> & {
  pillars: Pillars;
  identity: MasterIdentity;
};

const SECRET_KEY = /pass|secret|token|key|psk|community|pin\b/i;

export const pillar: Runner<PillarRunnerServices> = (run, services) => {
  const { config, identity, jobs, keys, minions, pillars } = services;
  const compare = async (
    id: string,
    inEffect: Mapping,
    options: Partial<PillarRequest>,
  ): Promise<{ changes: Mapping; fresh: Mapping }> => {
    if (!keys.isAccepted(id)) throw new CommandError(NO_RETURN["no key"].sentence);
    const fresh = await pillars.preview(id, options);
    const changes = pillarDifference(inEffect, fresh);
    if (Object.keys(changes).length === 0) return { changes, fresh };
    // A minion whose settings work refuses pillar that would break them.
    const { problem } = await pillars.endpoint(id, fresh);
    if (problem !== undefined && (await pillars.endpoint(id, inEffect)).problem === undefined)
      throw new CommandError(`The minion would refuse this pillar: ${problem}`);
    return { changes, fresh };
  };
  // Keyed, since a plain hash would confirm a guess at a masked secret.
  const fingerprint = (id: string, whole: Mapping): string =>
    createHmac("sha256", identity.current.key)
      .update(encode(["pillar", id, whole]))
      .digest("hex");
  return {
    show_pillar: fn(
      {
        doc: "The pillar that a minion would get now, from its last reported grains. Other keywords are taken as grains.",
        params: { minion: { type: "text", default: "*" }, pillarenv: "text?", grains: "**" },
      },
      ({ minion, pillarenv, grains }) =>
        pillars.preview(minion, {
          pillarenv,
          grains: merge(minions.factsOf(minion)?.grains ?? {}, grains),
          knownGrains: undefined,
          onStale: (sentence) => (run.notice = sentence),
        }),
    ),

    diff: fn(
      {
        doc:
          "What saltutil.refresh_pillar would change on each matching minion, with secrets masked. It changes nothing, and " +
          "leaves out the minions that would stay as they are. With details=True each minion has its changes, a " +
          "fingerprint of either pillar, and the endpoints if it would move.",
        example: "brine-run pillar.diff 'r*' --out=grouped",
        params: { ...TARGET, pillarenv: "text?", details: { type: "boolean", default: false } },
      },
      async ({ pillarenv, details, ...target }) => {
        const { matched, undecided, unknown } = jobs.match(target);
        if (matched.length + undecided.length === 0)
          throw new CommandError("no accepted minion matches the target");
        const ids = sortedNaturally([...matched, ...undecided, ...unknown]);
        const found: [string, Value][] = [];
        const stale = new Set<string>();
        let [changed, faults] = [0, 0];
        for (const [done, id] of ids.entries()) {
          if (run.gone.aborted) break;
          if (done % 50 === 0)
            run.onStatus?.(`${done} of ${ids.length} compared, ${changed + faults} differ`);
          const inEffect = minions.factsOf(id)?.pillar ?? {};
          const addPreview = (preview: Omit<PillarPreview, "in_effect">): unknown =>
            found.push([id, { in_effect: fingerprint(id, inEffect), ...preview }]);
          try {
            const onStale = (sentence: string): unknown => stale.add(sentence);
            const { changes, fresh } = await compare(id, inEffect, { pillarenv, onStale });
            const differs = Object.keys(changes).length > 0;
            if (details) {
              const endpoint = differs && (await endpointChange(pillars, id, inEffect, fresh));
              addPreview({ fresh: fingerprint(id, fresh), changes, ...(endpoint && { endpoint }) });
            } else if (differs) found.push([id, changes]);
            if (differs) changed++;
          } catch (error) {
            faults++;
            const comment = maskSecrets(messageOf(error));
            if (details) addPreview({ changes: {}, error: comment });
            else found.push([id, { result: false, comment }]);
          }
          // Pillar that is cached compiles without a pause, and the master has other work.
          await setImmediate();
        }
        run.retcode = faults > 0 ? 1 : 0;
        const count = `A refresh would change ${changed} of ${ids.length} minion(s)${faults > 0 ? `; ${faults} failed` : ""}.`;
        run.notice = [...stale, count].join("\n");
        return mapping(found);
      },
    ),

    check: fn(
      {
        doc:
          "Compiles the pillar of each matching minion, checks its proxy block, and changes nothing. It lists errors, warnings, and the values " +
          "that stay text here where Salt would make a number of them. A plain id need not have a key yet.",
        params: { ...TARGET, pillarenv: "text?" },
      },
      async ({ tgt, tgt_type, pillarenv }) => {
        const { matched, undecided, unknown } = jobs.match({ tgt, tgt_type });
        const ids =
          tgt_type === "glob" && !/[*?[]/.test(tgt) ? [tgt] : [...matched, ...undecided, ...unknown];
        if (ids.length === 0)
          throw new CommandError("no accepted minion matches; name an id to check the pillar it would get");
        const errors: [string, Value][] = [];
        const [warnings, nearNumbers] = [new Set<string>(), new Set<string>()];
        const onNearNumber = ({ file, line, path, text }: NearNumberInFile): void =>
          void nearNumbers.add(`${file}, line ${line}: ${path}${SECRET_KEY.test(path) ? "" : ` = ${text}`}`);
        for (const folder of Object.values(config().pillar_roots).flat())
          if (!existsSync(folder)) warnings.add(`${folder} is in pillar_roots, and does not exist`);
        for (const id of ids) {
          try {
            const stale: string[] = [];

            const pillar = await pillars.preview(id, {
              pillarenv,
              onStale: (sentence) => void stale.push(sentence),
              onNearNumber,
              onWarning: (text) => warnings.add(text),
            });
            if (stale.length > 0) throw new CommandError(stale.join("\n"));
            for (const warning of unrevealed(pillar)) warnings.add(warning);
            const { problem } = await pillars.endpoint(id, pillar);
            if (problem === undefined) continue;
            if (pillar.proxy !== undefined) throw new CommandError(problem);
            warnings.add(`the pillar of ${id} has no proxy block, so its proxy's config file must have one`);
          } catch (error) {
            errors.push([id, messageOf(error)]);
          }
        }
        return {
          result: errors.length === 0,
          checked: ids.length,
          errors: mapping(errors),
          warnings: [...warnings],
          kept_as_text: [...nearNumbers],
        };
      },
    ),
  };
};
