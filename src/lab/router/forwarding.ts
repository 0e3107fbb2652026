// Lets one simulated router be the jump host of another.
import { connect } from "node:net";
import type { Connection } from "ssh2";

/** The ports of this process's routers. Nothing else can be reached through one. */
export const routerPorts = new Set<number>();

export function serveForwarding(client: Connection): void {
  client.on("tcpip", (accept, reject, { destIP, destPort }) => {
    if (destIP !== "127.0.0.1" || !routerPorts.has(destPort)) return reject();
    const [channel, socket] = [accept(), connect(destPort, destIP)];
    socket.on("error", () => {}).on("close", () => channel.close());
    channel.on("error", () => {}).on("close", () => socket.destroy());
    channel.pipe(socket).pipe(channel);
  });
}
