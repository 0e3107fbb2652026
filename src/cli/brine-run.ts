import { loadMasterConfig } from "../config/master.ts";
import type { JobResult } from "../link/link.ts";
import { callOf, withCallFlags } from "./calls.ts";
import type { CallFlags } from "./calls.ts";
import { command, currentUser, runCommand, seconds, UsageError } from "./command.ts";
import { withMaster } from "./master-socket.ts";
import { Printer, withOutputFlags } from "./printer.ts";
import type { OutputFlags } from "./printer.ts";

interface Flags extends OutputFlags, CallFlags {
  doc?: boolean;
  timeout?: number;
}

const program = command("brine-run", "Runs a function on the master itself.", [
  "brine-run manage.status",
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
  const request = { call: callOf(fun, words, flags), user: currentUser(), timeout: flags.timeout };
  const result = await withMaster(config, (master) =>
    master.call<JobResult>("run", request, (text) => {
      if (!process.stdout.writable) master.close("");
      else process.stdout.write(String(text));
    }),
  );
  if (result.success) printer.show(result.return, result.out, result.retcode !== 0);
  else process.stderr.write(`${String(result.return)}\n`);
  if (result.notice) printer.notice(result.notice);
  return result.retcode === 0 ? 0 : 1;
});
