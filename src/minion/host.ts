import { join } from "node:path";
import type { ProxyConfig } from "../config/proxy.ts";
import { CommandError, messageOf } from "../data/errors.ts";
import { isMapping } from "../data/value.ts";
import type { Value } from "../data/value.ts";
import type { Link } from "../link/link.ts";
import { Library } from "../loader/library.ts";
import { runInScope } from "../loader/scope.ts";
import { serveLocally } from "../rpc/socket.ts";
import type { LocalServer } from "../rpc/socket.ts";
import { log } from "../support/log.ts";
import { Queue } from "../support/queue.ts";
import { proxySocket } from "./addresses.ts";
import type { LocalCall } from "./addresses.ts";
import { Minion } from "./minion.ts";
import { openLink } from "./open-link.ts";

/** A proxy process: the minion it was started as and, if that is a deltaproxy, one for each of its `ids`. */
export class Host {
  private readonly minions = new Map<string, Minion>();
  private readonly changes = new Queue();
  private readonly library: Library;
  private link?: Link;
  private socket?: LocalServer;
  private stopping = false;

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
      await host.changes.run(() => host.open());
    } catch (error) {
      await host.stop();
      throw error;
    }
    return host;
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all([...this.minions.values()].map((minion) => minion.stop()));
    await this.link?.close();
    await this.socket?.close();
  }

  private async open(): Promise<void> {
    const { id, library } = this;
    await library.prune();
    const link = (this.link = await openLink(id, this.readConfig));
    const onSwap = (control: Minion): Promise<void> =>
      runInScope(undefined, () => this.changes.run(() => this.reconcile(link, control)));
    this.minions.set(
      id,
      await Minion.create(id, { link, library, readConfig: () => this.readConfig(id), onSwap }),
    );
  }

  /** Starts and stops packed minions until they are the ones that `control`'s pillar lists. */
  private async reconcile(link: Link, control: Minion): Promise<void> {
    const wanted = new Set([this.id, ...packedIds(control)]);
    const leaving = [...this.minions.values()].filter(({ id }) => !wanted.has(id));
    for (const { id } of leaving) this.minions.delete(id);
    await Promise.all(leaving.map((minion) => minion.stop()));
    for (const id of wanted) {
      if (this.stopping || this.minions.has(id)) continue;
      try {
        this.minions.set(
          id,
          await Minion.create(id, {
            link,
            library: this.library,
            readConfig: () => packed(this.readConfig(id)),
          }),
        );
      } catch (error) {
        log.error(`${id}: It cannot be started: ${messageOf(error)}`);
      }
    }
  }

  private async answer(name: string, body: Value): Promise<unknown> {
    await this.changes.drained();
    if (name === "ids") return [...this.minions.keys()];
    const { id, call, user, executors } = body as unknown as LocalCall;
    const minion = this.minions.get(id);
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
