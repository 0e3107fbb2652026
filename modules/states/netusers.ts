import { fn, loadManagement } from "brine/internal";
import { GUARD_FLAGS } from "../_config/params.ts";

export const managed = fn(
  {
    doc: `The device has exactly the local users in users and defaults, each with its level, password hash and sshkeys.
Taking access from the account that the proxy logs in with needs allow_lockout.`,
    params: {
      name: "text",
      users: "mapping?",
      defaults: "mapping?",
      ...GUARD_FLAGS,
    },
    fromConfig: true,
  },
  async ({ name, users, defaults, ...flags }) => {
    const { convergedState } = await import("../_management.ts");
    const planner = (await loadManagement()).usersPlanner(users, defaults, flags.allow_lockout);
    return convergedState(name, "users", planner, flags, "Users already configured as needed.");
  },
);
