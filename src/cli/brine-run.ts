import { loadMasterConfig } from "../config/master.ts";
import { isMapping } from "../data/value.ts";
import type { JobResult } from "../link/link.ts";
import { LinkDownError } from "../rpc/peer.ts";
import { callOf, withCallFlags } from "./calls.ts";
import type { CallFlags } from "./calls.ts";
import { command, currentUser, runCommand, seconds, UsageError } from "./command.ts";
import { INTERRUPTED, stopOnInterrupt } from "./interrupt.ts";
import { withMaster } from "./master-socket.ts";
import { Printer, withOutputFlags } from "./printer.ts";
import type { OutputFlags } from "./printer.ts";
import { StatusLine } from "./status-line.ts";

interface Flags extends OutputFlags, CallFlags {
  doc?: boolean;
  timeout?: number;
}

const ORCHESTRATIONS = ["state.orchestrate", "state.orch"];

const program = command("brine-run", "Runs a function on the master itself.", [
  "brine-run manage.devices",
  "brine-run pillar.diff 'r*'",
  "brine-run state.orchestrate orch.upgrade test=True",
  "brine-run jobs.lookup_jid 20250301143000123456",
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
  const call = callOf(fun, words, flags);
  const request = {
    call,
    user: currentUser(),
    timeout: flags.timeout,
    watched: true,
  };
  return withMaster(config, async (master) => {
    let latest = "";
    const status = new StatusLine(() => latest);
    const interrupt = ORCHESTRATIONS.includes(fun) ? stopOnInterrupt(master, status) : undefined;
    try {
      const result = await master
        .call<JobResult>("run", request, (item) => {
          if (isMapping(item)) latest = String(item.status);
          else if (!process.stdout.writable) master.close("");
          else process.stdout.write(String(item));
        })
        .finally(() => status.end());
      if (result.success) printer.show(result.return, result.out, result.retcode !== 0);
      else process.stderr.write(`${String(result.return)}\n`);
      if (result.notice) printer.notice(result.notice);
      return interrupt?.happened ? INTERRUPTED : result.retcode === 0 ? 0 : 1;
    } catch (error) {
      if (!interrupt || !(error instanceof LinkDownError)) throw error;
      printer.notice(`${error.message} Nothing more starts. It had come to: ${latest || "its first step"}`);
      return interrupt.happened ? INTERRUPTED : 1;
    }
  });
});
