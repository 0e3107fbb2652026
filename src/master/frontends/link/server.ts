import { createServer } from "node:https";
import type { SecureContextOptions, TLSSocket } from "node:tls";
import { WebSocketServer } from "ws";
import { CUT_OFF_STATUS, PROTOCOL, SOCKET_OPTIONS } from "../../../link/tls/protocol.ts";
import { ByteSemaphore } from "../../../base/async/byte-semaphore.ts";
import type { MinionRequests } from "./minion-requests.ts";
import { IMPORTED_TAG } from "../../services/events/tags.ts";
import { ARRIVING_BYTES } from "./reservations.ts";
import { WorkScheduler } from "./work-scheduler.ts";
import { ProxyConnection } from "./connection.ts";
import type { MasterIdentity } from "../../services/keys/identity.ts";
import { listen } from "../listen.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

/** The master's end of the TLS link. */
export async function serveLinks(
  services: JobServices & { identity: MasterIdentity },
  requests: MinionRequests,
): Promise<{ port: number; close(): Promise<void> }> {
  const { bus, config, identity, keys, peers } = services;
  const { interface: host, ret_port: port } = config();

  const shared = { scheduler: new WorkScheduler(), arriving: new ByteSemaphore(ARRIVING_BYTES) };
  const connections = new Set<ProxyConnection>();

  // Without `ca`, Node loads its list of authorities.
  const tlsOptions = (): SecureContextOptions => ({ ...identity.current, ca: [], minVersion: "TLSv1.3" });
  // Certificates are self-signed: a proxy is trusted id by id, when it signs in.
  const server = createServer({
    ...tlsOptions(),
    requestCert: true,
    rejectUnauthorized: false,
    noDelay: true,
  });
  const webSockets = new WebSocketServer({
    ...SOCKET_OPTIONS,
    noServer: true,
    clientTracking: false,
    handleProtocols: () => PROTOCOL,
  });
  server.on("request", (_, response) => response.writeHead(426).end());
  server.on("upgrade", (request, socket: TLSSocket, head) => {
    socket.on("error", () => {});
    const offered = request.headers["sec-websocket-protocol"]?.split(/, */) ?? [];
    if (!socket.getPeerX509Certificate() || !offered.includes(PROTOCOL)) {
      return void socket.end(
        `HTTP/1.1 426 A client certificate and the protocol ${PROTOCOL} are required\r\n\r\n`,
      );
    }
    if (peers.cutOff) return void socket.end(`HTTP/1.1 ${CUT_OFF_STATUS} Cut off from the cluster\r\n\r\n`);
    webSockets.handleUpgrade(request, socket, head, (webSocket) => {
      const connection = new ProxyConnection(services, requests, shared, webSocket, socket);
      connections.add(connection);
      webSocket.on("close", () => connections.delete(connection));
    });
  });
  const listening = await listen(server, { host, port, backlog: 4096 }, "interface", "ret_port");
  const hangUp = (): void => {
    for (const connection of connections) connection.close();
    listening.dropConnections();
  };
  const review = (id: string): void => connections.forEach((connection) => connection.review(id));
  const unsubscribe = bus.subscribe(({ tag, data, isForeign }) => {
    if (tag === "salt/key" && !isForeign) review(String(data.id));
    // Minions then sign in again, and report what is in effect now and not when the export was made.
    if (tag === IMPORTED_TAG) hangUp();
  });
  keys.listeners.add(review);
  identity.listeners.push(() => server.setSecureContext(tlsOptions()));
  // Their proxies then try the next master on their lists.
  peers.onCutOff(hangUp);
  return {
    port: listening.port,
    async close() {
      unsubscribe();
      hangUp();
      await listening.close();
    },
  };
}
