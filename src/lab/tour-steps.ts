import { COMMON_PILLAR, commonPillar } from "./files.ts";
import type { Step } from "./tour.ts";

export const TOUR_DEVICES = 2;

const ONE_LOGIN = /^ +Successful logins: 1$/m;

export const TOUR_STEPS: readonly Step[] = [
  {
    say: "Each router has a proxy minion, which holds one SSH session to it. A ping asks the device.",
    run: ["brine", "--static", "*", "test.ping"],
    expect: "r1:\n    True\nr2:\n    True",
  },
  {
    say: "Grains come from the device, and can be targeted.",
    run: ["brine", "--static", "-G", "os:ios", "grains.get", "model"],
    expect: "r1:\n    C8000V\nr2:\n    C8000V",
  },
  {
    say: "Commands run on the session that is already open.",
    run: ["brine", "r1", "netmiko.send_command", "show ip interface brief"],
    expect: /GigabitEthernet1 +203\.0\.113\.1 /,
  },
  {
    say: "The router counts its own logins.",
    run: ["brine", "r1", "netmiko.send_command", "show login"],
    expect: ONE_LOGIN,
  },
  {
    say: "Edit pillar on the master. The proxy keeps the value that it has until it is told to refresh.",
    write: { [COMMON_PILLAR]: commonPillar("ntp2.lab.example") },
    run: ["brine", "r1", "pillar.get", "ntp:server"],
    expect: "r1:\n    ntp1.lab.example",
  },
  {
    say: "Refresh it.",
    run: ["brine", "r1", "saltutil.refresh_pillar"],
    expect: "r1:\n    True",
  },
  {
    say: "The new value is in effect.",
    run: ["brine", "r1", "pillar.get", "ntp:server"],
    expect: "r1:\n    ntp2.lab.example",
  },
  {
    say: "The router has still seen one login: nothing restarted, and the session never dropped.",
    run: ["brine", "r1", "netmiko.send_command", "show login"],
    expect: ONE_LOGIN,
  },
];
