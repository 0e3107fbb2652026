import { join } from "node:path";
import type { ProxyConfig } from "../config/proxy.ts";
import { CommandError } from "../data/errors.ts";
import { isMapping } from "../data/value.ts";
import type { Value } from "../data/value.ts";
import type { Link } from "../link/link.ts";
import { Library } from "../loader/library.ts";
import { runInScope } from "../loader/scope.ts";
import { serveLocally } from "../rpc/socket.ts";
import type { LocalServer } from "../rpc/socket.ts";
import { proxySocket } from "./addresses.ts";
import type { LocalCall } from "./addresses.ts";
import { Minion } from "./minion.ts";
import { openLink } from "./open-link.ts";
import { Pack } from "./pack.ts";

/** A proxy process: the minion it was started as and, if that is a deltaproxy, one for each of its `ids`. */
export class Host {
  private readonly library: Library;
  private opened?: Promise<void>;
  private control?: Minion;
  private pack?: Pack;
  private link?: Link;
  private socket?: LocalServer;

  private constructor(
    private readonly id: string,
    private readonly readConfig: (id: string) => ProxyConfig,
  ) {
    this.library = new Library(join(readConfig(id).root_dir, "cache", "code"));
  }

  static async start(id: string, readConfig: (id: string) => ProxyConfig): Promise<Host> {
    const host = new Host(id, readConfig);
    const config = readConfig(id);
    // The socket is taken first: it is also the lock that keeps a second process off this id.
    host.socket = await serveLocally(proxySocket(config, id), (name, body) => host.answer(name, body));
    if (!host.socket)
      throw new CommandError(`A proxy for ${id} is already running on ${config.root_dir}; stop it first.`);
    try {
      await (host.opened = host.open());
    } catch (error) {
      await host.stop();
      throw error;
    }
    return host;
  }

  async stop(): Promise<void> {
    await Promise.all([this.control?.stop(), this.pack?.close()]);
    await this.link?.close();
    await this.socket?.close();
  }

  private async open(): Promise<void> {
    const { id, library, readConfig } = this;
    await library.prune();
    const link = (this.link = await openLink(id, readConfig));
    const pack = (this.pack = new Pack((member) =>
      Minion.create(member, { link, library, readConfig: () => packed(readConfig(member)) }),
    ));
    const onSwap = (control: Minion): Promise<void> =>
      runInScope(undefined, () => pack.keep(packedIds(control).filter((member) => member !== id)));
    this.control = await Minion.create(id, { link, library, readConfig: () => readConfig(id), onSwap });
  }

  private async answer(name: string, body: Value): Promise<unknown> {
    await this.opened;
    if (name === "ids") return [this.id, ...(this.pack?.ids ?? [])];
    const { id, call, user, executors } = body as unknown as LocalCall;
    const minion = id === this.id ? this.control : await this.pack?.find(id);
    if (name !== "call" || !minion) throw new CommandError(`This process does not serve ${id}.`);
    return minion.call(call, user, executors);
  }
}

function packedIds({ view }: Minion): string[] {
  const { proxy } = view.context.opts;
  const isControl = view.functions.proxytype === "deltaproxy" && view.device.endpoint.problem === undefined;
  return isControl && isMapping(proxy) && Array.isArray(proxy.ids) ? proxy.ids.map(String) : [];
}

const packedConfigs = new WeakMap<ProxyConfig, ProxyConfig>();

/** A `proxy` block in the config file describes the control minion, so a packed one takes its own from pillar. */
function packed(config: ProxyConfig): ProxyConfig {
  if (!packedConfigs.has(config))
    packedConfigs.set(config, { ...config, proxy: undefined, opts: { ...config.opts, packed: true } });
  return packedConfigs.get(config) ?? config;
}
