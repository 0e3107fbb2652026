import { CommandError } from "../base/errors.ts";
import { within } from "../base/time.ts";
import type { Value } from "../base/values/value.ts";
import { proxySocket, proxySockets } from "../minion/local-socket.ts";
import type { LocalCall, LocalResult } from "../minion/local-socket.ts";
import { checkMinionId } from "../protocol/minion-id.ts";
import type { Peer } from "../protocol/rpc/peer.ts";
import { connectLocally } from "../protocol/rpc/socket.ts";
import { loadProxyConfig } from "../settings/proxy.ts";
import type { ProxyConfig } from "../settings/proxy.ts";
import { command, printError, runCommand } from "./command.ts";
import { callOf, currentUser, executorsOf, withCallFlags } from "./flags/call.ts";
import type { CallFlags } from "./flags/call.ts";
import { UsageError } from "./flags/values.ts";
import type { LocalFlags } from "./local.ts";
import { Printer, withOutputFlags } from "./output/printer.ts";
import type { OutputFlags } from "./output/printer.ts";
import { StatusLine } from "./output/status-line.ts";

interface Flags extends OutputFlags, CallFlags, LocalFlags {
  local?: boolean;
  doc?: boolean;
  grains?: boolean;
  retcodePassthrough?: boolean;
}

const ANSWER_SECONDS = 10;
const STOPPED = "The proxy stopped before the function returned; its outcome is unknown.";

const program = command(
  "brine-call",
  "Runs a function on one minion of this machine, through its running proxy.",
  [
    "brine-call --proxyid r1 net.cli 'show version'",
    "brine-call --local --pillar-root ./pillar --proxyid r1 pillar.items",
  ],
)
  .argument("[function]")
  .argument("[arguments...]")
  .option("--id, --proxyid <id>", "the minion; not needed if only one runs here")
  .option("--local", "use no master and no running proxy: read pillar and files from this machine")
  .option("--file-root <dir>", "with --local, the base file root")
  .option("--pillar-root <dir>", "with --local, the base pillar root")
  .option("--skip-grains", "with --local, log in only if the function needs the device")
  .option("-d, --doc", "print the documentation of the function, or of all")
  .option("-g, --grains", "print the grains")
  .option("--retcode-passthrough", "exit with the function's own return code");

await runCommand<Flags>(withOutputFlags(withCallFlags(program)), async (flags, args) => {
  const [fun, ...words] = flags.grains ? ["grains.items", ...args] : flags.doc ? ["sys.doc", ...args] : args;
  if (fun === undefined) throw new UsageError("give a function");
  if (!flags.local && (flags.fileRoot ?? flags.pillarRoot ?? flags.skipGrains)) {
    throw new UsageError("--file-root, --pillar-root and --skip-grains need --local");
  }
  if (flags.proxyid !== undefined) checkMinionId(flags.proxyid);
  // With --local it is read again, and its errors are dealt with there.
  const config = loadProxyConfig(flags.configDir, flags.proxyid, {
    optional: flags.local,
    ...(flags.local && { onFault: () => {} }),
  });
  const printer = new Printer(flags, config);
  const calls = [callOf(fun, words, flags)];
  let values: Value[] = [];
  const fields = printer.isTable()
    ? await printer.prepareTable({ calls, returns: new Map() }, ([id = ""]) =>
        Promise.resolve({ [id]: values }),
      )
    : [];
  const request = {
    call: calls[0]!,
    fields,
    user: currentUser(),
    executors: await executorsOf(flags),
  };
  const status = new StatusLine(() => `running ${fun}`);
  const running = flags.local
    ? import("./local.ts").then(({ callLocally }) => callLocally(request, flags, status))
    : callProxy(request, config, flags.proxyid);
  const result = await running.finally(() => status.end());
  if (printer.isTable(result.out)) {
    values = result.fields ?? [];
    const returns = new Map([[result.id ?? "local", result.return]]);
    const failed = new Set(result.retcode === 0 ? [] : returns.keys());
    if (!(await printer.showTable({ calls, returns, failed }))) result.retcode ||= 1;
  } else if (result.success) printer.show({ local: result.return }, result.out, result.retcode !== 0);
  else printError(String(result.return));
  if (result.notice) printer.notice(result.notice);
  // A module may have left a timer behind.
  if (flags.local) process.stdout.write("", () => setImmediate(() => process.exit()));
  if (result.retcode === 0) return 0;
  return (flags.retcodePassthrough && result.retcode & 0xff) || 1;
});

async function callProxy(
  request: Omit<LocalCall, "id">,
  config: ProxyConfig,
  named: string | undefined,
): Promise<LocalResult> {
  const wanted = named ?? config.id;
  const own = wanted === undefined ? [] : [proxySocket(config, wanted)];
  const served: { id: string; proxy: Peer }[] = [];
  const proxies: Peer[] = [];
  let silent = 0;
  try {
    // A packed minion has no socket of its own, so each process is asked in turn.
    for (const socket of new Set([...own, ...(await proxySockets(config))])) {
      const proxy = await connectLocally(socket, STOPPED);
      if (!proxy) continue;
      proxies.push(proxy);
      // One process that is stuck or dying must not hide the others.
      const ids = await within(ANSWER_SECONDS, "", proxy.call<string[]>("ids", {})).catch(
        () => void silent++,
      );
      for (const id of ids ?? []) served.push({ id, proxy });
      if (served.some(({ id }) => id === wanted)) break;
    }
    const [found, ...others] = served.filter(({ id }) => wanted === undefined || id === wanted);
    if (others.length > 0) throw new UsageError(`${served.length} minions run here; name one with --proxyid`);
    if (silent > 0 && (!found || wanted === undefined))
      throw new CommandError(
        `${silent} proxy process(es) did not answer within ${ANSWER_SECONDS} s; try again.`,
      );
    if (found) return await found.proxy.call<LocalResult>("call", { ...request, id: found.id });
    throw new CommandError(
      `No proxy${wanted ? ` for ${wanted}` : ""} is running on ${config.root_dir}; start brine-proxy, or use --local.`,
    );
  } finally {
    for (const proxy of proxies) proxy.close("the command is done");
  }
}
