// Stands between the proxies and the master, on loopback, so that their links can be cut and stalled.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";

export class Link {
  #isHalfOpen = false;
  #stalls = 0;

  constructor(
    private readonly proxy: Socket,
    private readonly master: Socket,
    onEnd: () => void,
  ) {
    proxy.on("data", (bytes) => master.write(bytes)).on("close", () => this.#isHalfOpen || this.cut());
    master.on("data", (bytes) => proxy.write(bytes)).on("close", () => (this.cut(), onEnd()));
    for (const socket of [proxy, master]) socket.on("error", () => {});
  }

  cut(): void {
    this.proxy.destroy();
    this.master.destroy();
  }

  /** Only the proxy learns of it, as when a firewall forgets a connection. */
  cutAtProxy(): void {
    this.#isHalfOpen = true;
    this.proxy.destroy();
  }

  /** Nothing passes, and nothing is lost, until the result is called. */
  stall(): () => void {
    this.#stalls++;
    for (const socket of [this.proxy, this.master]) socket.pause();
    return () => {
      if (--this.#stalls === 0) for (const socket of [this.proxy, this.master]) socket.resume();
    };
  }
}

export class Relay {
  readonly links = new Set<Link>();
  masterPort = 0;
  isRefusing = false;

  readonly #server = createServer({ noDelay: true }, (proxy) => {
    if (this.isRefusing) return void proxy.destroy();
    const master = connect({ host: "127.0.0.1", port: this.masterPort, noDelay: true });
    const link: Link = new Link(proxy, master, () => this.links.delete(link));
    this.links.add(link);
  });

  async listen(): Promise<number> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    for (const link of this.links) link.cut();
    await new Promise((resolve) => this.#server.close(resolve));
  }
}
