import { loadProxyConfig, watchProxyConfig } from "../config/proxy.ts";
import { checkMinionId } from "../link/id.ts";
import { Host } from "../minion/host.ts";
import { command, runCommand, UsageError } from "./command.ts";
import { serve, startLogging, withDaemonFlags } from "./daemon.ts";
import type { DaemonFlags } from "./daemon.ts";

const program = command(
  "brine-proxy",
  "Holds a device's connection, and runs the master's jobs against it.",
  ["brine-proxy --proxyid r1"],
).option("--proxyid <id>", "the minion to serve");

await runCommand<DaemonFlags & { proxyid?: string }>(withDaemonFlags(program), (flags) => {
  const id = flags.proxyid ?? loadProxyConfig(flags.configDir).id;
  if (id === undefined) throw new UsageError("name the minion to serve with --proxyid");
  const readConfig = watchProxyConfig(flags.configDir);
  startLogging(readConfig(checkMinionId(id)), flags);
  return serve(() => Host.start(id, readConfig));
});
