import { CommandError } from "../../../base/errors.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { fn } from "../../../runtime/fn.ts";
import type { Jobs } from "../../services/jobs/jobs.ts";
import { TARGET } from "./runner.ts";
import { counting } from "./runner.ts";
import type { Runner } from "./runner.ts";
import type { RunProgress } from "../../../protocol/progress.ts";

export const salt: Runner<{ jobs: Jobs }> = (run, { jobs }) => ({
  execute: fn(
    {
      doc:
        "Runs a function on minions and gives each one's return: how a runner of your own reaches devices. A minion that " +
        "fails or does not return makes the whole run exit non-zero.",
      params: {
        tgt: "any",
        fun: "text",
        arg: { type: "list", default: [] },
        timeout: { type: "number", default: null, min: 0 },
        tgt_type: TARGET.tgt_type,
        kwarg: "mapping?",
      },
    },
    async ({ tgt, fun, arg, timeout = run.timeout, tgt_type, kwarg }) => {
      const returns: [string, Value][] = [];
      const onProgress = (progress: RunProgress): void => {
        if (!("id" in progress)) return;
        const result = "result" in progress ? progress.result : undefined;
        if (result?.retcode !== 0) run.retcode = 1;
        returns.push([progress.id, result ? result.return : "Minion did not return."]);
      };
      const { user, cause, gone } = run;
      const target = Array.isArray(tgt) ? tgt.map(String) : String(tgt);
      const request = { tgt: target, tgt_type, calls: [{ fun, arg, kwarg }], user, cause };
      const job = await jobs.publish(run.limits?.restrict(request) ?? request, {
        timeout,
        onProgress: counting(run, fun, onProgress),
        gone,
      });
      if (!job) throw new CommandError("no minions matched the target");
      return mapping(returns.sort(([a], [b]) => (a < b ? -1 : 1)));
    },
  ),
});
