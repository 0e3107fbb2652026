import { fn } from "brine";

export const managed = fn(
  {
    doc: "The device has exactly these NTP peers and servers. A list that is left out is not managed.",
    params: { name: "text", peers: "list?", servers: "list?" },
  },
  async ({ name, peers, servers }) => {
    const { convergedState } = await import("../_management/converge.ts");
    const planner = (await import("../_management/ntp.ts")).ntpPlanner({ peer: peers, server: servers });
    return convergedState(name, "netntp.managed", planner, "Device configured properly.");
  },
);
