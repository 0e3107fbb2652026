import { readFileSync } from "node:fs";
import { CommandError } from "../../data/errors.ts";
import { packagePath } from "../../package.ts";
import { loadYaml } from "../../render/yaml/load.ts";
import { Fields } from "../fields.ts";
import type { CliSession } from "../types.ts";
import type { ConfigDriver } from "./types.ts";

/** The driver that the session's platform describes in its config.yaml. */
export async function driverFor(session: CliSession): Promise<ConfigDriver> {
  const file = packagePath("proxies", "platforms", session.platform, "config.yaml");
  // Each kind checks the keys itself.
  const fields = new Fields(loadYaml(readFileSync(file, "utf8"), file), file);
  const kind = fields.text("kind");
  if (kind === "candidate") return (await import("./candidate/index.ts")).candidateDriver(session, fields);
  throw new CommandError(`config changes are not supported on the platform ${session.platform}`);
}
