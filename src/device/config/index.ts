import { CommandError } from "../../data/errors.ts";
import type { CliSession } from "../types.ts";
import type { ConfigDriver } from "./types.ts";

/** The driver that the session's platform describes in its config.yaml. */
export function driverFor(session: CliSession): Promise<ConfigDriver> {
  return Promise.reject(
    new CommandError(`config changes are not supported on the platform ${session.platform}`),
  );
}
