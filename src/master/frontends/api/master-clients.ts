// The clients that run on the master itself: runners, and the wheel.
import { CommandError } from "../../../base/errors.ts";
import { newJid } from "../../../base/jid.ts";
import { didYouMean } from "../../../base/suggest.ts";
import { entries, mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { logFailure } from "../../../base/log.ts";
import { maskCall } from "../../../link/job-secrets.ts";
import { argumentsOf } from "../../../protocol/job.ts";
import type { Call } from "../../../protocol/job.ts";
import { argumentList, outcomeOf } from "../../../runtime/outcome.ts";
import { stamp } from "../../services/events/bus.ts";
import type { Run, RunResult } from "../../workflows/runners/runner.ts";
import type { Access } from "./access.ts";
import type { ClientHandler } from "./context.ts";
import { forbidden } from "./http-error.ts";
import { callOf, masterCall, readFields } from "./lowstate.ts";
import type { Lowstate } from "./lowstate.ts";
import { wheelFunctions } from "./wheel.ts";

export const MASTER_CLIENTS = {
  runner: runnerClient(true),
  runner_async: runnerClient(false),
  wheel: wheelClient(true),
  wheel_async: wheelClient(false),
};

function runnerClient(waits: boolean): ClientHandler {
  return (context, command) => {
    const { master, access, masked, keep } = context;
    const { call, timeout = master.config().timeout, full_return } = readCommand(access, "runner", command);
    const sendPart: Run["sendPart"] = async (part) =>
      mapping(entries(part.entries).map(([key, value]) => [key, keep(value)]));
    return async () => {
      const limits = await access.limitsOf(call);
      const caller = waits ? { gone: context.gone, sendPart, masked } : { gone: context.stopping };
      let onStart!: (jid: string) => void;
      const started = new Promise<string>((resolve) => (onStart = resolve));
      const run = { user: access.user, limits, timeout, ...caller, emit() {}, onStart };
      const done = master.runners.run(call, run);
      const jid = await Promise.race([started, done]);
      // One that ends without having started does not exist.
      if (typeof jid !== "string") throw new CommandError(String(jid.return));
      if (!waits) return [inBackground(`salt/run/${jid}`, jid, done)];
      const result = await done;
      return [full_return ? report(describe(access, "runner", call, jid), result) : result.return];
    };
  };
}

function wheelClient(waits: boolean): ClientHandler {
  return ({ master, access }, command) => {
    const { call } = readCommand(access, "wheel", command);
    const functions = wheelFunctions(master);
    const target = functions.get(call.fun);
    if (!target) {
      const advice =
        didYouMean(call.fun, functions.keys()) || ` There are ${[...functions.keys()].join(", ")}.`;
      throw new CommandError(`the wheel function '${call.fun}' is not supported.${advice}`);
    }
    return async () => {
      const jid = newJid();
      const [tag, description] = [`salt/wheel/${jid}`, describe(access, "wheel", call, jid)];
      master.bus.publish(`${tag}/new`, description);
      const done = outcomeOf(call.fun, target, () => target(...argumentList(call))).then((result) => {
        master.bus.publish(`${tag}/ret`, report(description, result));
        return report(description, result);
      });
      return [waits ? { tag, data: { ...(await done), tag } } : inBackground(tag, jid, done)];
    };
  };
}

function readCommand(
  access: Access,
  realm: "runner" | "wheel",
  { fields, isForm }: Lowstate,
): { call: Call; timeout?: number; full_return?: boolean } {
  const { fun, arg, args, kwarg, timeout, full_return, ...keywords } = readFields(masterCall, fields);
  if (!access.mayOnMaster(realm, fun))
    throw forbidden(`${access.user} may not run the ${realm} function ${fun}`);
  if (fun === "state.event")
    throw new CommandError("state.event prints and does not return; use GET /events.");
  if (arg !== undefined && args !== undefined) throw new CommandError("give 'arg' or 'args', not both.");
  const call = callOf(fun, { arg: arg ?? args, kwarg: { ...keywords, ...kwarg } }, isForm);
  return { call, timeout, full_return };
}

function describe({ user }: Access, realm: string, call: Call, jid: string): Mapping {
  return { fun: `${realm}.${call.fun}`, jid, user, fun_args: argumentsOf(maskCall(call)) };
}

function report(description: Mapping, result: RunResult): Mapping {
  const { return: value, retcode, notice, denied, args } = result;
  const more = {
    ...(args && { fun_args: args }),
    ...(notice && { notice }),
    ...(!result.success && { threw: true }),
    ...(denied && { denied }),
  };
  return { ...description, _stamp: stamp(), return: value, retcode, success: retcode === 0, ...more };
}

/** Its result is the event `TAG/ret`. */
function inBackground(tag: string, jid: string, done: Promise<unknown>): Mapping {
  done.catch(logFailure(`${tag} failed`));
  return { tag, jid };
}
