import type { Device } from "./types.ts";

export function initialConfig(): Map<string, string[]> {
  return new Map([
    ["ip domain name lab.example", []],
    ["interface Loopback0", ["ip address 198.51.100.1 255.255.255.255"]],
    ["interface GigabitEthernet1", ["description uplink", "ip address 203.0.113.1 255.255.255.252"]],
    ["interface GigabitEthernet2", ["no ip address", "shutdown"]],
    ["interface GigabitEthernet3", ["no ip address", "shutdown"]],
    ["ip ssh version 2", []],
    ["line vty 0 4", ["login local", "transport input ssh"]],
  ]);
}

export const SHOW: Record<string, (device: Device) => string[]> = {
  "show version": version,
  "show running-config": runningConfig,
  "show clock": clock,
  "show ip interface brief": interfaces,
  "show hosts": () => ["Default domain is lab.example", "Name/address lookup uses static mappings", ""],
  "show users": users,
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

function version(device: Device): string[] {
  const minutes = Math.floor((Date.now() - device.startedAt) / 60_000);
  return [
    "Cisco IOS XE Software, Version 17.09.04a",
    "Cisco IOS Software [Cupertino], Simulated Software (BRINE-LAB-M), Version 17.9.4a, RELEASE SOFTWARE (fc3)",
    "",
    "ROM: IOS-XE ROMMON",
    "",
    `${device.hostname} uptime is 2 weeks, 1 day, ${Math.floor(minutes / 60)} hours, ${minutes % 60} minutes`,
    'System image file is "bootflash:packages.conf"',
    "",
    "cisco C8000V (VXE) processor (revision VXE) with 2028465K/3075K bytes of memory.",
    `Processor board ID LAB${String(device.port).padStart(8, "0")}`,
    "3 Gigabit Ethernet interfaces",
    "",
    "Configuration register is 0x2102",
    "",
  ];
}

function runningConfig(device: Device): string[] {
  const sections = [...device.config].flatMap(([head, lines]) => [
    head,
    ...lines.map((line) => ` ${line}`),
    "!",
  ]);
  const body = ["!", "version 17.9", "!", `hostname ${device.hostname}`, "!", ...sections, "end"];
  return [
    "Building configuration...",
    "",
    `Current configuration : ${body.join("\n").length} bytes`,
    ...body,
    "",
  ];
}

function clock(): string[] {
  const now = new Date();
  const [weekday, day, month, year] = now.toUTCString().replace(",", "").split(" ");
  return [`*${now.toISOString().slice(11, 23)} UTC ${weekday} ${month} ${Number(day)} ${year}`];
}

function interfaces(device: Device): string[] {
  const row = (name: string, address: string, rest: string): string =>
    `${name.padEnd(22)} ${address.padEnd(15)} ${rest}`;
  const rows = [row("Interface", "IP-Address", "OK? Method Status                Protocol")];
  for (const [head, lines] of device.config) {
    if (!head.startsWith("interface ")) continue;
    const address = lines.findLast((line) => line.startsWith("ip address "))?.split(" ")[2] ?? "unassigned";
    const state = lines.includes("shutdown") ? "administratively down down" : "up                    up";
    rows.push(row(head.slice("interface ".length), address, `YES NVRAM  ${state}`));
  }
  return rows;
}

function users(device: Device): string[] {
  const line = (_: unknown, vty: number): string =>
    `  ${String(vty + 1).padStart(2)} vty ${vty}     ${device.username.padEnd(10)} idle                 00:00:00 127.0.0.1`;
  return [
    "    Line       User       Host(s)              Idle       Location",
    ...Array.from({ length: device.sessions }, line),
    "",
  ];
}
