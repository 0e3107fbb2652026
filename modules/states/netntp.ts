import { fn, loadManagement } from "brine/internal";
import { GUARD_FLAGS } from "../_config/params.ts";

export const managed = fn(
  {
    doc: `The device has exactly these NTP peers and servers. A list that is left out is not managed.
Without vrf, a new one goes in the VRF of those that it replaces or joins.`,
    params: { name: "text", peers: "any?", servers: "any?", vrf: "text?", ...GUARD_FLAGS },
    fromConfig: true,
  },
  async ({ name, peers, servers, vrf, ...flags }) => {
    const { convergedState } = await import("../_management.ts");
    const planner = (await loadManagement()).ntpPlanner({ peer: peers, server: servers }, vrf);
    return convergedState(name, "ntp", planner, flags, "Device configured properly.");
  },
);
