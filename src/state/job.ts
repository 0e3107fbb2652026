// A state run as a minion's job: its pillar, its dry-run flag and its return code.
import { asksForDryRun } from "../base/dry-run.ts";
import { CommandError, messageOf } from "../base/errors.ts";
import { overridePillar } from "../base/values/merge.ts";
import { freeze } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { savingOnce } from "../runtime/config-changes.ts";
import { currentMinion } from "../runtime/current-minion.ts";
import { setNotice, setRetcode } from "../runtime/current-job.ts";
import { contextOf, currentScope, withOverlay } from "../runtime/scope.ts";
import { stopSignal } from "../runtime/termination.ts";
import { compile, NoTopMatchError, wantedBy } from "./compile.ts";
import { CompileError } from "./model.ts";
import type { StateRequest } from "./model.ts";
import { stateResult, stopwatch } from "./result.ts";
import { runSteps } from "./run.ts";
import type { RunHooks } from "./run.ts";
import { showHigh, showLow, showTop } from "./show.ts";

const RETCODES = { ok: 0, compile: 1, state: 2, pillar: 5 };

export async function stateJob(given: StateRequest): Promise<Value> {
  const { opts } = contextOf(currentScope());
  const { pillarenv, pillar: pillarOverride } = given;
  const saltenv = given.saltenv ?? (typeof opts.saltenv === "string" ? opts.saltenv : undefined);
  const minion = currentMinion();
  let pillar: Mapping;
  let stateOpts: Mapping | undefined;
  const choice = { pillarenv, saltenv: given.saltenv };
  try {
    ({ pillar, stateOpts } = await minion.freshPillar(choice));
  } catch (error) {
    return finish("pillar", ["Pillar failed to render with the following messages:", messageOf(error)]);
  }
  const inEffect = (fresh: Mapping): Mapping => freeze(overridePillar(fresh, pillarOverride));
  let pinned = inEffect(pillar);
  const test = asksForDryRun({ test: given.test ?? null }, opts, pillar, pinned);
  if (test && given.test === false)
    setNotice("This was a dry run: test=False does not overrule `test: True` in pillar or the config.");
  else if (test && !asksForDryRun({ test: given.test ?? null }, opts, pillarOverride ?? {}))
    setNotice(
      "This was a dry run, since pillar now says `test: True`. Other functions heed that after saltutil.refresh_pillar.",
    );
  const isOwnEnv = pillarenv === undefined && given.saltenv === undefined;
  const hooks: RunHooks = {
    stop: stopSignal(),
    // A refresh during the run brings the minion's own environment, and must not displace the one that was asked for.
    overlay: () => (isOwnEnv ? {} : { pillar: pinned }),
    async reload(what) {
      if (what === "modules") await minion.reloadCode();
      else if (what === "grains") await minion.refreshGrains({ refreshPillar: false });
      else {
        if (pillarenv === undefined) await minion.refreshPillar();
        if (!isOwnEnv) pinned = inEffect((await minion.freshPillar(choice)).pillar);
      }
    },
  };
  const chosen = {
    ...stateOpts,
    test,
    ...(saltenv !== undefined && { saltenv }),
    ...(pillarenv !== undefined && { pillarenv }),
  };
  return withOverlay({ opts: chosen, pillar, pillarOverride }, () =>
    compileAndRun({ ...given, saltenv }, hooks).catch((error: unknown) => {
      if (error instanceof NoTopMatchError && !given.show) return finish("state", noStates(error.message));
      if (!(error instanceof CommandError)) throw error;
      return finish("compile", error instanceof CompileError ? error.faults : [error.message]);
    }),
  );
}

async function compileAndRun(request: StateRequest, hooks: RunHooks): Promise<Value> {
  if (request.show === "top") return finish("ok", showTop(await wantedBy(request)));
  const { declarations, states, steps } = await compile(request);
  if (request.show) return finish("ok", request.show === "high" ? showHigh(declarations) : showLow(states));
  if (steps.length === 0) {
    setNotice("Nothing was run: these SLS files hold no state for this minion.");
    return finish("state", {});
  }
  const { result: report, saveFailure } = await savingOnce(() => runSteps(steps, hooks));
  if (saveFailure !== undefined) {
    const failed = stateResult("save", false, `The run's changes are in effect, but ${saveFailure}`);
    const place = {
      __sls__: null,
      __run_num__: Object.keys(report).length,
      ...stopwatch()(),
      __id__: "save",
    };
    report["netconfig_|-save_|-save_|-save"] = { ...failed, ...place };
  }
  return finish(Object.values(report).some(({ result }) => result === false) ? "state" : "ok", report);
}

/** It replaces any return code that a template's or a state's own calls have set. */
function finish(kind: keyof typeof RETCODES, result: Value): Value {
  setRetcode(RETCODES[kind]);
  return result;
}

function noStates(comment: string): Mapping {
  return {
    "no_|-states_|-states_|-None": { result: false, comment, name: "No States", changes: {}, __run_num__: 0 },
  };
}
