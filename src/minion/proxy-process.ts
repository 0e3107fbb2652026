import { join } from "node:path";
import { notePrivatePaths, pathsOfDaemon, sharePrivatePaths } from "../settings/private-paths.ts";
import type { ProxyConfig } from "../settings/proxy.ts";
import { unscoped } from "../base/async/unscoped.ts";
import { CommandError } from "../base/errors.ts";
import { isMapping } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { getOrCreate } from "../base/maps.ts";
import type { Link } from "../protocol/link.ts";
import { createLibrary } from "../builtins.ts";
import { LockoutClient } from "../logins/lockout-client.ts";
import { atRate, LoginQueue } from "../logins/rate-limit.ts";
import { serveLocally } from "../protocol/rpc/socket.ts";
import type { LocalServer } from "../protocol/rpc/socket.ts";
import { checkNotAlone, checkNotSubProxy, proxySocket } from "./local-socket.ts";
import type { LocalCall } from "./local-socket.ts";
import { answerLocalCall } from "./local-call.ts";
import { Minion } from "./minion.ts";
import { openLink } from "./open-link.ts";
import { SubProxies } from "./sub-proxies.ts";

type ConfigReader = (id: string) => ProxyConfig;

/** How a process of a fleet reaches its supervisor. */
interface Membership {
  /** The control minion's id in the process that runs it. Any other is handed its ids with `keep`. */
  readonly name: string;
  /** From the control minion: the ids of the whole fleet. */
  list(ids: string[]): Promise<void>;
  processes(): Promise<Mapping[]>;
  grantLogins(wanted: number): Promise<number>;
  began(id: string, fun: string): void;
}

/** A proxy process: the minion it was started as and, if that is a deltaproxy, one for each of its `ids`. */
export class ProxyProcess {
  /** As it was when a minion here last read it. It has the settings that hold for the whole process. */
  private config: ProxyConfig;
  private opened?: Promise<void>;
  private control?: Minion;
  private subProxies?: SubProxies;
  private link?: Link;
  private socket?: LocalServer;

  private constructor(
    private readonly id: string,
    private readonly readConfig: ConfigReader,
    private readonly fleet?: Membership,
  ) {
    this.config = readConfig(id);
  }

  static async start(id: string, readConfig: ConfigReader, fleet?: Membership): Promise<ProxyProcess> {
    const proxy = new ProxyProcess(id, readConfig, fleet);
    const { config } = proxy;
    const name = fleet?.name ?? id;
    // The socket is taken first: it is also the lock that keeps a second process off this id.
    proxy.socket = await serveLocally(proxySocket(config, name), (request, body) =>
      proxy.answer(request, body),
    );
    if (!proxy.socket)
      throw new CommandError(`A proxy for ${name} is already running on ${config.root_dir}; stop it first.`);
    try {
      await (proxy.opened = proxy.open(name));
    } catch (error) {
      await proxy.stop();
      throw error;
    }
    return proxy;
  }

  async settled(): Promise<void> {
    await this.control?.settled();
  }

  /** Starts and stops sub-proxies until they are `ids`. */
  async keep(ids: string[]): Promise<void> {
    await this.subProxies?.keep(ids.filter((id) => id !== this.id));
  }

  /** Sends an event in the control minion's name. */
  announce(what: string, data: Mapping): void {
    this.control?.events.announce(what, data);
  }

  async stop(): Promise<void> {
    await Promise.all([this.control?.stop(), this.subProxies?.close()]);
    await this.link?.close();
    await this.socket?.close();
  }

  private async open(name: string): Promise<void> {
    const { id, readConfig, fleet } = this;
    sharePrivatePaths(this.config.root_dir);
    notePrivatePaths(pathsOfDaemon("proxy", this.config.opts, this.config.config_dir));
    const library = createLibrary(join(this.config.root_dir, "cache", "code"));
    // A Salt master sends each job to every process that has the key, so two with one id can only be stopped here.
    const isUnderSalt = this.config.transport === "zeromq";
    if (name === id) await Promise.all([library.prune(), isUnderSalt && checkNotSubProxy(this.config, id)]);
    const link = (this.link = await openLink(id, readConfig, name));
    const grant = fleet?.grantLogins ?? atRate(() => this.config.proxy_logins_per_second);
    const shared = {
      link,
      library,
      loginQueue: new LoginQueue(grant),
      lockout: new LockoutClient(this.config.root_dir, () => this.config.credential_brake_after),
      onUsersCode: fleet?.began,
    };
    this.subProxies = new SubProxies(async (member) => {
      if (isUnderSalt) await checkNotAlone(this.config, member);
      return Minion.create(member, {
        ...shared,
        readConfig: () => {
          const config = readConfig(member);
          if (name !== id) this.config = config;
          return asSubProxy(config);
        },
      });
    });
    if (name !== id) return;
    this.control = await Minion.create(id, {
      ...shared,
      readConfig: () => (this.config = readConfig(id)),
      onSwap: (control) => unscoped(() => this.follow(control)),
      processes: fleet?.processes,
    });
  }

  private async follow({ view, log }: Minion): Promise<void> {
    // A control minion that restarts while its pillar is broken must not stop the fleet.
    if (view.device.endpoint.problem !== undefined) return;
    const { proxy } = view.context.opts;
    const listed = view.functions.proxytype === "deltaproxy" && isMapping(proxy) ? proxy.ids : undefined;
    const ids = Array.isArray(listed) ? listed.map(String) : [];
    if (this.fleet && !listed)
      log.error(
        "The fleet has no devices: give this minion the pillar proxy: {proxytype: deltaproxy, ids: [...]}.",
      );
    await (this.fleet ? this.fleet.list(ids) : this.keep(ids));
  }

  private async answer(name: string, body: Value): Promise<unknown> {
    await this.opened;
    if (name === "ids") return [...(this.control ? [this.id] : []), ...(this.subProxies?.ids ?? [])];
    const { id, ...request } = body as unknown as LocalCall;
    const minion = id === this.id ? this.control : await this.subProxies?.find(id);
    if (name !== "call" || !minion) throw new CommandError(`This process does not serve ${id}.`);
    return answerLocalCall(minion, request);
  }
}

const subProxyConfigs = new WeakMap<ProxyConfig, ProxyConfig>();

/** A `proxy` block in the config file describes the control minion, so a sub-proxy takes its own from pillar. */
function asSubProxy(config: ProxyConfig): ProxyConfig {
  return getOrCreate(subProxyConfigs, config, () => ({
    ...config,
    proxy: undefined,
    opts: { ...config.opts, packed: true },
  }));
}
