import { addressOf, ntpServersOf } from "../network/routes.ts";
import { TABLES } from "./tables.ts";
import type { RouterState } from "../state.ts";

export const SHOW: Record<string, (device: RouterState) => string[]> = {
  "show version": version,
  "show clock": () => [`*${timeText(new Date())}`],
  ...TABLES,
  "show hosts": () => ["Default domain is lab.example", "Name/address lookup uses static mappings", ""],
  "show users": users,
  "show ntp associations": associations,
  "show processes cpu": () => ["CPU utilization for five seconds: 3%/0%; one minute: 2%; five minutes: 2%"],
  "show memory statistics": () => [
    "                Head    Total(b)     Used(b)     Free(b)   Lowest(b)  Largest(b)",
    "Processor  7F3C5A7FA010   2077081600   268435456   1808646144   1806549000   1074790400",
  ],
  "show accounting": (device) => [`Commands: ${device.commandCount}`],
  "show login": (device) => [
    `     Successful logins: ${device.logins}`,
    `     Failed logins: ${device.refusals}`,
  ],
  "show logging": () => [
    "Syslog logging: enabled",
    "",
    "Log Buffer (4096 bytes):",
    "",
    "*Mar  1 00:00:09.120: %LINK-3-UPDOWN: Interface GigabitEthernet1, changed state to up",
    "*Mar  1 00:00:11.480: %SSH-5-ENABLED: SSH 2.0 has been enabled",
  ],
};

function version(device: RouterState): string[] {
  const { name, version } = device.system.image ?? { name: "packages.conf", version: "17.9.4a" };
  return [
    `Cisco IOS XE Software, Version ${version.replace(/\b\d(?!\d)/g, "0$&")}`,
    `Cisco IOS Software [Cupertino], Simulated Software (BRINE-LAB-M), Version ${version}, RELEASE SOFTWARE (fc3)`,
    "",
    "ROM: IOS-XE ROMMON",
    "",
    `${device.hostname} uptime is ${device.system.uptime.join(", ")}`,
    `System image file is "bootflash:${name}"`,
    "",
    "cisco C8000V (VXE) processor (revision VXE) with 2028465K/3075K bytes of memory.",
    `Processor board ID LAB${String(device.port).padStart(8, "0")}`,
    "3 Gigabit Ethernet interfaces",
    "",
    "Configuration register is 0x2102",
    "",
  ];
}

/** As `12:44:10.000 UTC Sat May 29 2021`. */
export function timeText(now: Date): string {
  const [weekday, day, month, year] = now.toUTCString().replace(",", "").split(" ");
  return `${now.toISOString().slice(11, 23)} UTC ${weekday} ${month} ${Number(day)} ${year}`;
}

function associations(device: RouterState): string[] {
  const rows = ntpServersOf(device).map(({ host, isReached, isFollowed }) => {
    const mark = isFollowed ? "*" : isReached ? "+" : " ";
    const state = isReached
      ? "192.0.2.254      2     54     64   377  1.186   0.122  1.659"
      : ".INIT.          16      -     64     0  0.000   0.000 15937.";
    return `${mark}~${(host.includes(":") ? host : addressOf(host)).padEnd(15)} ${state}`;
  });
  if (rows.length === 0) return [];
  return [
    "",
    "  address         ref clock       st   when   poll reach  delay  offset   disp",
    ...rows,
    " * sys.peer, # selected, + candidate, - outlyer, x falseticker, ~ configured",
  ];
}

function users(device: RouterState): string[] {
  const line = (_: unknown, vty: number): string =>
    `  ${String(vty + 1).padStart(2)} vty ${vty}     ${device.username.padEnd(10)} idle                 00:00:00 127.0.0.1`;
  return [
    "    Line       User       Host(s)              Idle       Location",
    ...Array.from({ length: device.sessions }, line),
    "",
  ];
}
