// A state run on the master, whose states are steps across the fleet.
import { hostname } from "node:os";
import { asksForDryRun } from "../../../base/dry-run.ts";
import { CommandError, messageOf } from "../../../base/errors.ts";
import { overridePillar } from "../../../base/values/merge.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { describeModule } from "../../../runtime/module.ts";
import { Generation } from "../../../runtime/generation.ts";
import { BUILT_IN_CODE } from "../../../builtins.ts";
import { limitJob } from "../../../runtime/rights.ts";
import { contextOf, scopeIfAny, withOverlay } from "../../../runtime/scope.ts";
import { compile } from "../../../state/compile.ts";
import { CompileError, tagOf } from "../../../state/model.ts";
import { runSteps } from "../../../state/run.ts";
import { runtimeFor } from "../../services/master-runtime.ts";
import type { RuntimeServices } from "../../services/master-runtime.ts";
import { stopSignal } from "../rollout/stop.ts";
import type { Run } from "../runners/runner.ts";
import { EventWaiter } from "./event-waiter.ts";
import { fleetSteps } from "./fleet-steps.ts";
import { masterSteps, saltutil } from "./master-steps.ts";
import { preflight } from "./preflight.ts";
import type { Pillars } from "../../services/pillar/pillars.ts";
import type { Rollouts } from "../rollout/rollouts.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

export interface OrchestrationServices extends RuntimeServices, Pick<JobServices, "bus" | "jobs"> {
  pillars: Pillars;
  rollouts: Rollouts;
}

interface Orchestration {
  mods: string[];
  saltenv: string;
  test?: boolean;
  exclude?: Value;
  pillar?: Mapping;
  pillarenv?: string;
  master_pillar: boolean;
}

const MASTER_ID = `${hostname()}_master`;
const MAX_NESTING = 10;
/** The other built-in states change a device, and the master has none. */
const DEVICELESS_STATES = ["module", "test"];

/** Gives Salt's shape: the run, or its errors, under the master's id. */
export async function orchestrate(
  run: Run,
  services: OrchestrationServices,
  request: Orchestration,
): Promise<Mapping> {
  if ((run.nesting ?? 0) >= MAX_NESTING)
    throw new CommandError(`orchestrations may be nested ${MAX_NESTING} deep at most; does one run itself?`);
  const waiter = new EventWaiter(services.bus);
  const report = await runOrchestration(run, services, request, waiter)
    .catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      return error instanceof CompileError ? error.faults : [error.message];
    })
    .finally(waiter.close);
  const failed =
    Array.isArray(report) || Object.values(report).some((step) => (step as Mapping).result === false);
  run.retcode = failed ? 1 : 0;
  return { data: mapping([[MASTER_ID, report]]), outputter: "highstate", retcode: run.retcode };
}

async function runOrchestration(
  run: Run,
  services: OrchestrationServices,
  request: Orchestration,
  waiter: EventWaiter,
): Promise<Mapping> {
  const { mods, saltenv, exclude, pillarenv = null } = request;
  const own = request.master_pillar ? await ownPillar(services.pillars, request.pillarenv) : {};
  const pillar = overridePillar(own, request.pillar);
  // A user's runner that is itself a dry run may have called this one.
  const caller = scopeIfAny();
  const callerOpts = caller ? contextOf(caller).opts : {};
  const test = asksForDryRun({ test: request.test ?? null }, own, pillar, callerOpts);
  const runtime = runtimeFor(services, MASTER_ID, { id: MASTER_ID }, { saltenv, pillarenv });
  const adapt = (code: Generation): Generation => {
    const usable = code.modules.filter(
      (module) =>
        module.kind !== "states" ||
        DEVICELESS_STATES.includes(module.name) ||
        !BUILT_IN_CODE.modules.includes(module),
    );
    const added = [
      describeModule("states", "salt", "salt", {
        ...fleetSteps(run, services, waiter),
        ...masterSteps(run, waiter),
      }),
      describeModule("modules", "saltutil", "saltutil", saltutil(run)),
    ];
    return new Generation([...added, ...usable], [], code.manifest, code.faults, code, code.packages);
  };
  return runtime.run(pillar, adapt, () =>
    withOverlay({ opts: { test } }, async () => {
      limitJob(run.limits?.user);
      const { states, steps } = await compile({ mods, saltenv, exclude });
      if (steps.length === 0) throw new CommandError("Nothing was run: these SLS files hold no step.");
      await preflight(run, states);
      waiter.expect(states);
      const report = await runSteps(steps, {
        overlay: () => ({}),
        // The preflight has refused every step that asks for one.
        reload: () => Promise.reject(new CommandError("the master has nothing to reload")),
        stop: stopSignal(run.gone),
      });
      const unreached = states.filter((state) => !Object.hasOwn(report, tagOf(state)));
      if (unreached.length > 0)
        run.notice = `Steps not attempted, because of failhard: ${unreached.map((state) => state.id).join(", ")}`;
      else if (request.test !== true && (own.test === true || pillar.test === true))
        run.notice = "This was a dry run: pillar says `test: True`.";
      return report;
    }),
  );
}

async function ownPillar(pillars: Pillars, pillarenv?: string): Promise<Mapping> {
  try {
    return (await pillars.compile({ id: MASTER_ID, grains: {}, pillarenv })).pillar;
  } catch (error) {
    throw new CompileError([
      `The master's own pillar, as ${MASTER_ID}, failed to render: ${messageOf(error)}`,
      "Keep '*_master' from that file in top.sls, or pass master_pillar=False to use only what pillar= gives.",
    ]);
  }
}
