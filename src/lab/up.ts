import { once } from "node:events";
import type { LabUsers } from "./api.ts";
import { commandPath, shellLine } from "./commands.ts";
import { COMMON_PILLAR } from "./files.ts";
import type { Lab } from "./lab.ts";

/** Prints what to try, and waits until the lab is interrupted. */
export async function stayUp(lab: Lab): Promise<void> {
  const { folder, routers, masters } = lab;
  // Each line is whole, so that one pasted alone cannot reach a real master on this machine.
  const line = (name: string, ...args: string[]): string =>
    `  ${shellLine([commandPath(name), "-c", folder.root, ...args])}`;
  const devices = routers.length === 1 ? "1 simulated router" : `${routers.length} simulated routers`;
  const text = [
    ...consoleLines(lab),
    `The lab is up in ${folder.root}: ${masters.length > 1 ? `${masters.length} masters on NATS` : "a master"} and ${devices}, ${lab.packed ? "packed in one deltaproxy" : "each with a proxy"}.`,
    "",
    "Try these in another terminal:",
    line("brine-key", "-L"),
    line("brine", "*", "test.ping"),
    line("brine", "r1", "net.cli", "show ip interface brief"),
    line("brine", "-G", "os:ios", "grains.get", "model"),
    "",
    "Change pillar, refresh it, and see that the router still counts one login:",
    `  echo 'site: paris' >> ${shellLine([folder.path(COMMON_PILLAR)])}`,
    line("brine", "r1", "saltutil.refresh_pillar"),
    line("brine", "r1", "pillar.get", "site"),
    line("brine", "r1", "netmiko.send_command", "show login"),
    "",
    "Change a router, and see what changed and who did it:",
    line("brine", "r1", "net.backup"),
    line("brine", "r1", "net.load_config", "text=ntp server ntp2.lab.example"),
    line("brine-run", "backup.changes"),
    "",
    ...(routers.some((router) => "eos" in router)
      ? [
          "Every third router has a candidate config, as EOS does. Try a change on one, and then make it:",
          line("brine", "r3", "net.load_config", "text=ntp server ntp1.lab.example", "test=True"),
          line("brine", "r3", "net.load_config", "text=ntp server ntp1.lab.example"),
          "",
        ]
      : []),
    ...(lab.overlay === undefined
      ? [
          "Each router has a BGP session. Plan a change that breaks it:",
          line("brine-run", "plan.create", "r1", "net.load_config", "salt://wrong-as.conf"),
          `Then give the plan's id to this, and see the change take itself back:`,
          `${line("brine-run", "plan.apply", "settle=2").trim()} ID`,
          "",
        ]
      : []),
    ...(masters.length > 1
      ? [
          "Kill a master, and see its proxies move with no new login:",
          line("brine-run", "cluster.status", "minions=True"),
          `  kill -9 ${masters[1]?.pid}`,
          line("brine", "*", "netmiko.send_command", "show login"),
          `  ${shellLine([commandPath("brine-master"), "-c", folder.path("master2")])}`,
          "",
        ]
      : []),
    `Logs are in ${folder.path("log")}. Press Ctrl-C to stop.`,
  ];
  process.stdout.write(`${text.join("\n")}\n`);
  if (!lab.signal.aborted) await once(lab.signal, "abort");
  lab.signal.throwIfAborted();
}

/** None is indented, as only commands are. */
function consoleLines({ apiUrls: [url, ...others], users }: Lab): string[] {
  if (url === undefined) return [];
  const more = others.map((other) => `${other}/app`).join(" and ");
  return [
    `The console is at ${url}/app${more && ` (the other masters have it at ${more})`}`,
    ...(users ? loginLines(users) : ["Log in as one of the users that your own settings name."]),
    "",
  ];
}

function loginLines({ passwords, devices, isReviewer }: LabUsers): string[] {
  const own = devices.length > 2 ? `${devices[0]} to ${devices.at(-1)}` : devices.join(" and ");
  return [
    `User admin, password ${passwords.admin} (may do everything)`,
    `User operator, password ${passwords.operator} (may look at ${own}${isReviewer ? ", and approve plans there" : ""})`,
  ];
}
