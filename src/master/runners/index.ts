import { didYouMean } from "../../data/suggest.ts";
import { learnFromJob, maskCall, maskReturn } from "../../link/job-secrets.ts";
import { argumentsOf } from "../../link/link.ts";
import type { Call, JobResult } from "../../link/link.ts";
import { argumentList, outcomeOf } from "../../loader/outcome.ts";
import { describeCall, fn } from "../../loader/signature.ts";
import type { ModuleFunction } from "../../loader/signature.ts";
import { newJid } from "../../support/jid.ts";
import type { Master } from "../master.ts";
import { backup } from "./backup.ts";
import { cluster } from "./cluster.ts";
import { event } from "./event.ts";
import { jobs } from "./jobs.ts";
import { manage } from "./manage.ts";
import { mine } from "./mine.ts";
import { net } from "./net/index.ts";
import { pillar } from "./pillar.ts";
import type { Run, Runner } from "./runner.ts";
import { state } from "./state.ts";
import { store } from "./store.ts";

const doc: Runner = (run) => ({
  runner: fn(
    { doc: "The runner functions, with what each does.", params: { prefix: "text?" } },
    ({ prefix = "" }) =>
      Object.fromEntries(
        [...functionsOf(run)].flatMap(([name, { signature }]) =>
          signature && name.startsWith(prefix)
            ? [[name, `${describeCall(name, signature)}\n\n${signature.doc}`]]
            : [],
        ),
      ),
  ),
});

const RUNNERS: Record<string, Runner> = {
  backup,
  cluster,
  doc,
  event,
  jobs,
  manage,
  mine,
  net,
  pillar,
  state,
  store,
};

function functionsOf(run: Run): Map<string, ModuleFunction> {
  return new Map(
    Object.entries(RUNNERS).flatMap(([module, runner]) =>
      Object.entries(runner(run)).map(([name, target]) => [`${module}.${name}`, target] as const),
    ),
  );
}

export async function runRunner(
  master: Master,
  call: Call,
  caller: Omit<Run, "master" | "retcode">,
): Promise<JobResult> {
  const run: Run = { ...caller, master, retcode: 0 };
  const functions = functionsOf(run);
  const target = functions.get(call.fun);
  if (!target) {
    return {
      return: `'${call.fun}' is not available.${didYouMean(call.fun, functions.keys())}`,
      retcode: 1,
      success: false,
    };
  }
  // A master that is cut off would take every minion for absent.
  if (call.fun !== "cluster.status") await master.peers.ready();
  const jid = newJid();
  await learnFromJob({ calls: [call] });
  const about = { fun: `runner.${call.fun}`, jid, user: run.user, fun_args: argumentsOf(maskCall(call)) };
  master.bus.publish(`salt/run/${jid}/new`, about, run.cause);
  const result = await outcomeOf(call.fun, target, () => target(...argumentList(call)));
  const retcode = result.retcode || run.retcode;
  master.bus.publish(
    `salt/run/${jid}/ret`,
    { ...about, return: run.confidential ? null : maskReturn([call], result.return), success: retcode === 0 },
    run.cause,
  );
  return { ...result, retcode, out: run.outputter ?? result.out, ...(run.notice && { notice: run.notice }) };
}
