import { fn, loadManagement } from "brine/internal";
import { GUARD_FLAGS } from "../_config/params.ts";

export const managed = fn(
  {
    doc: "The device runs exactly these RPM or IP SLA probes, each a mapping of tests. defaults has settings for every test.",
    params: { name: "text", probes: "mapping?", defaults: "mapping?", ...GUARD_FLAGS },
    fromConfig: true,
  },
  async ({ name, probes, defaults, ...flags }) => {
    const { convergedState } = await import("../_management.ts");
    const planner = (await loadManagement()).probesPlanner(probes, defaults);
    return convergedState(name, "probes", planner, flags, "Probes already configured as needed.");
  },
);
