import { resolve } from "node:path";
import { isMapping } from "../base/values/value.ts";
import type { ResultPart } from "../master/workflows/runners/runner.ts";
import type { JobResult } from "../protocol/job.ts";
import { LinkDownError } from "../protocol/rpc/peer.ts";
import { loadMasterConfig } from "../settings/master.ts";
import { command, printError, runCommand } from "./command.ts";
import { callOf, currentUser, withCallFlags } from "./flags/call.ts";
import type { CallFlags } from "./flags/call.ts";
import { seconds, UsageError } from "./flags/values.ts";
import { INTERRUPTED, stopOnInterrupt } from "./interrupt.ts";
import { pauseIfStdoutIsFull, prepareTable, withMaster } from "./master-socket.ts";
import { Printer, withOutputFlags } from "./output/printer.ts";
import type { OutputFlags } from "./output/printer.ts";
import { StatusLine } from "./output/status-line.ts";
import { sanitizeJson } from "./output/terminal.ts";

interface Flags extends OutputFlags, CallFlags {
  doc?: boolean;
  timeout?: number;
}

/** At Ctrl-C these start nothing more, and report what had begun. */
const STOPPABLE = ["state.orchestrate", "state.orch", "plan.apply", "plan.revert"];

const program = command("brine-run", "Runs a function on the master itself.", [
  "brine-run manage.devices",
  "brine-run pillar.diff 'r*'",
  "brine-run state.orchestrate orch.upgrade test=True",
  "brine-run jobs.lookup_jid 20250301143000123456",
  "brine-run plan.create 'r*' state.apply ntp message='New NTP servers'",
  "brine-run pillar.check",
])
  .argument("[function]")
  .argument("[arguments...]")
  .option("-d, --doc", "list the functions, or those that begin with the name given")
  .option(
    "-t, --timeout <seconds>",
    "how long to wait for minions, for the functions that ask them",
    seconds,
  );

await runCommand<Flags>(withOutputFlags(withCallFlags(program)), async (flags, args) => {
  const [fun, ...words] = flags.doc ? ["doc.runner", ...args] : args;
  if (fun === undefined) throw new UsageError("give a function; -d lists them");
  const config = loadMasterConfig(flags.configDir);
  const printer = new Printer(flags, config);
  const call =
    fun === "jobs.lookup_jid" && printer.isTable()
      ? // A table needs the job's function, and which minions failed.
        callOf(
          "jobs.list_job",
          words.filter((word) => !/^(missing|returned)=/.test(word)),
          flags,
        )
      : callOf(fun, fun === "net.topology" ? words.map(withWholePath) : words, flags);
  const request = { call, user: currentUser(), timeout: flags.timeout, watched: true, inParts: true };
  return withMaster(config, flags.timeout, async (master) => {
    if (printer.isTable()) await prepareTable(printer, master, { runner: call });
    let latest = "";
    const status = new StatusLine(() => latest || (fun === "state.event" ? "" : `running ${fun}`));
    const interrupt = STOPPABLE.includes(fun) ? stopOnInterrupt(master, status) : undefined;
    try {
      const result = await master
        .call<JobResult>("run", request, (item) => {
          if (!isMapping(item) || item.part) status.end();
          if (isMapping(item) && !item.part) latest = String(item.status);
          else if (!process.stdout.writable) master.close("");
          else if (isMapping(item)) printer.showAhead(item.part as unknown as ResultPart);
          else process.stdout.write(sanitizeJson(String(item)));
          pauseIfStdoutIsFull(master);
        })
        .finally(() => status.end());
      if (!result.success) printError(String(result.return));
      else if (!printer.isTable(result.out)) printer.show(result.return, result.out, result.retcode !== 0);
      else if (!(await printer.showTable({ runner: call, result: result.return }))) result.retcode ||= 1;
      if (result.notice) printer.notice(result.notice);
      const hasDrift = fun === "drift.check" && result.retcode === 2;
      return interrupt?.happened ? INTERRUPTED : hasDrift ? 2 : result.retcode === 0 ? 0 : 1;
    } catch (error) {
      if (!interrupt || !(error instanceof LinkDownError)) throw error;
      printer.notice(`${error.message} Nothing more starts. It had come to: ${latest || "its first step"}`);
      return interrupt.happened ? INTERRUPTED : 1;
    }
  });
});

/** The master opens the file, and has another working folder. */
function withWholePath(word: string): string {
  return word.replace(/^cabling=(?!salt:)(.+)/s, (_, path: string) => `cabling=${resolve(path)}`);
}
