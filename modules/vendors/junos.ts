// Salt's junos module, over NETCONF. Each function returns `out`, which is false for a failure, and `message`.
import { __grains__, __salt__, CommandError, fn } from "brine/internal";
import type { Value } from "brine/internal";
import { CHECK, CLI, COMMIT, DIFF, INSTALL, LOAD, ROLLBACK, RPC, TIMEOUTS } from "./_junos/params.ts";
import { answering } from "./_junos/reply.ts";
import { needsPlatform } from "./_shared.ts";

export const __virtual__ = needsPlatform("junos", "netconf");

const rpcs = (): Promise<typeof import("./_junos/rpc.ts")> => import("./_junos/rpc.ts");
const changes = (): Promise<typeof import("./_junos/changes.ts")> => import("./_junos/changes.ts");

export const cli = fn(
  {
    doc: "Runs a command as net.cli does. With dest, the output is also written to that file on the proxy's machine.",
    example: "brine j1 junos.cli 'show version' format=xml",
    params: { command: "text", ...CLI },
  },
  (args) => answering(args, async (netconf) => (await rpcs()).cli(netconf, args)),
);

export const rpc = fn(
  {
    doc: `Sends an RPC as netconf.rpc does, and returns the reply as rpc_reply. Other keywords are the RPC's arguments.
With dest, the reply is also written to that file on the proxy's machine. filter is for get-config.`,
    example: "brine j1 junos.rpc get-interface-information interface_name=lo0 terse=True",
    params: { cmd: "text", ...RPC },
  },
  (args) => answering(args, async () => ({ rpc_reply: await (await rpcs()).rpc(args) })),
);

export const ping = fn(
  {
    readOnly: true,
    doc: "Has the device ping an address. Other keywords, such as ttl and routing_instance, are the RPC's arguments.",
    example: "brine j1 junos.ping 192.0.2.1 count=2",
    params: { dest_ip: "text", count: { type: "integer", default: 5, min: 1 }, ...TIMEOUTS, kwargs: "**" },
  },
  ({ dest_ip: host, count, kwargs, ...timeouts }) =>
    answering(timeouts, async () => ({
      message: await (await rpcs()).rpc({ cmd: "ping", format: "xml", kwargs: { ...kwargs, host, count } }),
    })),
);

function knownFacts(grains: { junos_facts?: Value }): Value {
  if (grains.junos_facts) return grains.junos_facts;
  throw new CommandError("only proxytype: junos has these facts; use net.facts or grains.items");
}

export const facts = fn(
  {
    readOnly: true,
    doc: "The facts of the grain junos_facts, which proxytype: junos has.",
  },
  () => answering({}, async () => ({ facts: knownFacts(__grains__) })),
);

export const facts_refresh = fn(
  { doc: "Reads the grains again, and returns what junos.facts does." },
  async () => {
    await __salt__["saltutil.refresh_grains"]!();
    return facts();
  },
);

export const load = fn(
  {
    doc: `Renders a file, which may read template_vars, and stages it for junos.commit, as net.load_config commit=False does.
overwrite=True replaces the whole config.`,
    example: "brine j1 junos.load salt://ntp.set",
    params: { path: "text", ...LOAD },
    writes: true,
  },
  (args) => answering(args, async () => (await changes()).load(args)),
);

export const diff = fn(
  {
    readOnly: true,
    doc: "The diff of what junos.load has staged or, with id, of the config against that rollback.",
    params: DIFF,
  },
  (args) => answering(args, async (netconf) => (await changes()).diff(netconf, args)),
);

export const commit_check = fn(
  { doc: "Has the device check what junos.load has staged. It never confirms a commit.", params: CHECK },
  (args) => answering(args, async () => (await changes()).check()),
);

export const commit = fn(
  {
    doc: `Commits what junos.load has staged, as net.commit does. With confirm, the device reverts it after that many minutes,
unless junos.commit is run again.`,
    example: "brine j1 junos.commit comment='new NTP servers' confirm=5",
    params: COMMIT,
  },
  (args) => answering(args, async (netconf) => (await changes()).commit(netconf, args)),
);

export const rollback = fn(
  {
    doc: "Drops what junos.load has staged or, with an id from 1, replaces the config with that rollback of the device's.",
    example: "brine j1 junos.rollback id=1 test=True",
    params: ROLLBACK,
    writes: true,
  },
  (args) => answering(args, async (netconf) => (await changes()).rollback(netconf, args)),
);

export const install_config = fn(
  {
    doc: "junos.load and junos.commit as one change. With diffs_file, its diff is written there on the proxy's machine.",
    example: "brine j1 junos.install_config salt://bgp.conf comment='BGP peers' test=True",
    params: { path: "text", ...INSTALL },
    writes: true,
  },
  (args) => answering(args, async () => (await changes()).install(args)),
);

export const set_hostname = fn(
  { doc: "Sets the host name, and commits.", params: { hostname: "text", ...COMMIT }, writes: true },
  (args) => answering(args, async () => (await changes()).setHostname(args)),
);
