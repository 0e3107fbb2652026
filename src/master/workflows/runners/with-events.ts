// One run of a runner function: its events, and the one place where its result is masked.
import { DeniedError } from "../../../base/errors.ts";
import { newJid } from "../../../base/jid.ts";
import { MASK, maskSecrets } from "../../../base/secrets/masker.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { learnFromJob, maskCall, maskResult } from "../../../link/job-secrets.ts";
import { argumentsOf } from "../../../protocol/job.ts";
import type { Call } from "../../../protocol/job.ts";
import { invoke } from "../../../runtime/fn.ts";
import { argumentList, outcomeOf } from "../../../runtime/outcome.ts";
import type { ModuleFunction } from "../../../runtime/signature.ts";
import type { Bus } from "../../services/events/bus.ts";
import { maskedFormsOfRun } from "../../services/secrets/owners.ts";
import type { Run, RunResult } from "./runner.ts";

/** What is searched for may be a secret that the master does not know, or a part of one. */
const shownArguments = (call: Call): Value[] =>
  call.fun === "backup.search" ? [MASK] : argumentsOf(maskCall(call));

export async function withEvents(bus: Bus, run: Run, call: Call, target: ModuleFunction): Promise<RunResult> {
  const jid = newJid();
  run.onStart?.(jid);
  await learnFromJob({ calls: [call] });
  const about = { fun: `runner.${call.fun}`, jid, user: run.user };
  // With no arguments: until the run has read a minion, that minion's secrets among them cannot be masked.
  bus.publish(`salt/run/${jid}/new`, about, run.cause);

  const mask = (value: Value): Value =>
    maskResult([call], { return: maskedFormsOfRun()?.apply(value) ?? value, retcode: 0, success: true })
      .return;
  const { sendPart, masked } = run;
  if (masked && sendPart)
    run.sendPart = (part) => sendPart({ ...part, entries: mask(part.entries) as Mapping });
  let denied = false;
  const result = await outcomeOf(call.fun, target, async () => {
    try {
      return await invoke(target, argumentList(call));
    } catch (error) {
      denied = error instanceof DeniedError;
      throw error;
    }
  });

  const retcode = result.retcode || run.retcode;
  const shown = masked || !run.confidential ? mask(result.return) : null;
  const args = shownArguments(call);
  const told = run.confidential ? mask(run.summary ?? null) : shown;
  const event = { ...about, fun_args: args, return: told, success: retcode === 0 };
  bus.publish(`salt/run/${jid}/ret`, event, run.cause, event);
  return {
    ...result,
    retcode,
    out: run.outputter ?? result.out,
    ...(run.notice && { notice: masked ? maskSecrets(run.notice) : run.notice }),
    ...(denied ? { denied } : {}),
    ...(masked && { return: shown, args }),
  };
}
