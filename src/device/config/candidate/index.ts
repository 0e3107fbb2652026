import type { Fields } from "../../fields.ts";
import type { CliSession } from "../../types.ts";
import type { ConfigDriver } from "../types.ts";

export function candidateDriver(session: CliSession, fields: Fields): ConfigDriver {
  throw fields.fault("kind", `is not supported yet on ${session.platform}`);
}
