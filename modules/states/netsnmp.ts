import { fn, loadManagement } from "brine/internal";
import { GUARD_FLAGS } from "../_config/params.ts";

export const managed = fn(
  {
    doc: "The device has this SNMP location, contact, chassis_id and community. A key that is left out is not managed.",
    params: { name: "text", config: "mapping?", defaults: "mapping?", ...GUARD_FLAGS },
    fromConfig: true,
  },
  async ({ name, config, defaults, ...flags }) => {
    const { convergedState } = await import("../_management.ts");
    const planner = (await loadManagement()).snmpPlanner(config, defaults);
    return convergedState(name, "snmp", planner, flags, "SNMP already configured as needed.");
  },
);
