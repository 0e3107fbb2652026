// The NATS servers of a lab with several masters.
import { randomBytes } from "node:crypto";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { CommandError, errorOf } from "../base/errors.ts";
import { freePorts } from "./free-ports.ts";

const SERVERS = 3;

export interface NatsCluster {
  /** Each server's config, by its name. */
  configs: Map<string, string>;
  /** The `cluster` setting of a master with this name. */
  setting(name: string): string;
}

export function findNatsServer(): string {
  // Debian's is outside the PATH of ordinary users.
  for (const folder of [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"].filter(Boolean)) {
    const file = join(folder, "nats-server");
    if (!errorOf(() => accessSync(file, constants.X_OK))) return file;
  }
  throw new CommandError(
    "--masters needs the program nats-server, 2.9 or later. Install it, as with: apt install nats-server",
  );
}

export async function natsCluster(storeOf: (name: string) => string): Promise<NatsCluster> {
  // Any user of this machine can reach its loopback address.
  const password = `p${randomBytes(12).toString("hex")}`;
  const ports = await freePorts(2 * SERVERS);
  const [clients, routes] = [ports.slice(0, SERVERS), ports.slice(SERVERS)];
  const login = `authorization {user: lab, password: "${password}"}`;
  const config = (name: string, at: number): string => `server_name: ${name}
listen: "127.0.0.1:${clients[at]}"
${login}
jetstream {store_dir: ${JSON.stringify(storeOf(name))}}
cluster {
  name: lab
  listen: "127.0.0.1:${routes[at]}"
  ${login}
  routes: [${routes.map((port) => `"nats://lab:${password}@127.0.0.1:${port}"`).join(", ")}]
}
`;
  return {
    configs: new Map(clients.map((_, at) => [`nats${at + 1}`, config(`nats${at + 1}`, at)])),
    setting: (name) => `cluster:
  name: ${name}
  nats: [${clients.map((port) => `'nats://127.0.0.1:${port}'`).join(", ")}]
  user: lab
  password: ${password}
`,
  };
}
