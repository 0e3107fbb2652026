import { requireFunction } from "../../../runtime/rights.ts";
import type { Call, JobResult } from "../../../protocol/job.ts";
import { describeCall } from "../../../runtime/signature.ts";
import type { ModuleFunction } from "../../../runtime/signature.ts";
import { fn } from "../../../runtime/fn.ts";
import { forRun } from "../../services/secrets/owners.ts";
import { backup } from "./backup.ts";
import { cluster } from "./cluster.ts";
import { credentials } from "./credentials.ts";
import { drift } from "./drift.ts";
import { event } from "./event.ts";
import { fileserver, git_pillar } from "./git.ts";
import { inventory } from "./inventory.ts";
import { jobs } from "./jobs.ts";
import { manage } from "./manage.ts";
import { mine } from "./mine.ts";
import { bgp } from "./net/bgp.ts";
import { net } from "./net/index.ts";
import { plan } from "./plan.ts";
import { pillar } from "./pillar.ts";
import type { Run, Runner, RunResult } from "./runner.ts";
import { salt } from "./salt.ts";
import { saltutil } from "./saltutil.ts";
import { state } from "./state.ts";
import { store } from "./store.ts";
import type { RuntimeServices } from "../../services/master-runtime.ts";
import type { Bus } from "../../services/events/bus.ts";
import type { MasterCode } from "../../services/code.ts";
import type { Peers } from "../../services/cluster/peers.ts";
import { runInScope } from "../../../runtime/scope.ts";
import { withUsersRunners } from "./users-runners.ts";
import { withEvents } from "./with-events.ts";

const MODULES = {
  backup,
  bgp,
  cluster,
  credentials,
  drift,
  event,
  fileserver,
  git_pillar,
  inventory,
  jobs,
  manage,
  mine,
  net,
  pillar,
  plan,
  salt,
  saltutil,
  state,
  store,
};

/** What each module declares that it needs, and what running any runner does. */
type RunnerServices = ((typeof MODULES)[keyof typeof MODULES] extends Runner<infer Needs> ? Needs : never) &
  RuntimeServices & { bus: Bus; code: MasterCode; peers: Peers };

const doc: Runner<RunnerServices> = (run, services) => ({
  runner: fn(
    { doc: "The runner functions, with what each does.", params: { prefix: "text?" } },
    ({ prefix = "" }) =>
      withUsersRunners(run, services, BUILT_IN, (functions) => {
        const describe = (name: string): [string, string] => {
          const { signature } = requireFunction(functions, "modules", name);
          return [name, signature ? `${describeCall(name, signature)}\n\n${signature.doc}` : `${name}(...)`];
        };
        const names = functions.names("modules").filter((name) => name.startsWith(prefix));
        return Object.fromEntries(names.map(describe));
      }),
  ),
});

const BUILT_IN = new Map<string, Runner<RunnerServices>>(Object.entries({ ...MODULES, doc }));

/** Runs the functions that work on the master: the built-in ones, and users' own. */
export class Runners {
  constructor(private readonly services: RunnerServices) {}

  /** Those of the built-in runners. */
  names(): string[] {
    // A module only declares its functions here. None is called, so none reads the run.
    const declared = (module: Runner<RunnerServices>): string[] =>
      Object.keys(module({} as Run, this.services));
    return [...BUILT_IN].flatMap(([name, module]) => declared(module).map((fun) => `${name}.${fun}`));
  }

  async run(call: Call, caller: Omit<Run, "call" | "callNested" | "retcode">): Promise<RunResult> {
    const { services } = this;
    const { user, limits, timeout, cause, gone, onStatus, nesting = 0 } = caller;
    // What a nested runner prints ahead of its result would spoil this one's.
    const nested = { user, limits, timeout, cause, gone, onStatus, emit() {}, nesting: nesting + 1 };
    const callNested = (inner: Call): Promise<JobResult> =>
      runInScope(undefined, () => this.run(inner, nested));
    const run: Run = { ...caller, call, callNested, retcode: 0 };
    // A master that is cut off would take every minion for absent.
    if (call.fun !== "cluster.status") await services.peers.ready();
    const refusal = limits?.user.whyNot(call.fun);
    if (refusal) return { return: refusal, retcode: 1, success: false, denied: true };
    const [module = "", name = ""] = call.fun.split(/\.(.*)/);
    const builtIn = BUILT_IN.get(module)?.(run, services);
    // Unless a user's file has its name, a built-in runner works whatever state users' code is in.
    if (builtIn && Object.hasOwn(builtIn, name) && !(await services.code.hasRunner(module)))
      return forRun(() => withEvents(services.bus, run, call, builtIn[name] as ModuleFunction));
    // A user's runner needs the whole result of any that it calls.
    run.sendPart = undefined;
    return withUsersRunners(run, services, BUILT_IN, async (functions) => {
      const target = functions.find("modules", call.fun);
      if (!target) return { return: functions.whyNot("modules", call.fun), retcode: 1, success: false };
      return forRun(() => withEvents(services.bus, run, call, target));
    });
  }
}
