import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";

/** A relay to a port on loopback that holds bytes back for half of `roundTripMs` each way. */
export async function startFarLink(port: number, roundTripMs: number) {
  const sockets = new Set<Socket>();
  let [roundTrips, hasAnswered] = [0, true];
  const relay = (from: Socket, to: Socket, onData: () => void): void => {
    sockets.add(from);
    const later = (work: () => unknown): unknown => setTimeout(work, roundTripMs / 2);
    from.on("data", (bytes) => later(() => (onData(), to.write(bytes))));
    from.on("error", () => {}).on("close", () => later(() => to.destroy()));
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    relay(near, far, () => ((roundTrips += Number(hasAnswered)), (hasAnswered = false)));
    relay(far, near, () => (hasAnswered = true));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    /** How often the near end has sent after hearing from the far one. */
    get roundTrips() {
      return roundTrips;
    },
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
