import type { ConfigSection } from "./config/section.ts";
import { IosConfig } from "./ios/config.ts";
import { bgpOf } from "./network/bgp-sessions.ts";
import type { BgpSessions } from "./network/bgp-sessions.ts";
import type { Cable } from "./network/ports.ts";
import { RouterSyslog } from "./syslog.ts";
import { RouterSystem } from "./system.ts";
import type { RouterFaults, RouterOptions } from "./types.ts";

/** What the sessions of one router share. */
export class RouterState {
  readonly username: string;
  /** The one in its first name, or 1. Its addresses follow from it. */
  readonly number: number;
  /** To other routers of this process, by port. */
  readonly cables = new Map<string, Cable>();
  readonly system = new RouterSystem();
  readonly syslog = new RouterSyslog(this);
  /** Who is logged in at the console. */
  consoleUser = "operator";
  /** The commands received, oldest first, up to the last 10,000. */
  readonly commands: string[] = [];
  /** Every answer given to keyboard-interactive questions. */
  readonly answers: string[] = [];
  readonly config: IosConfig;
  /** Where the running config is: `config`, unless the router has another OS. */
  os: { readonly top: ConfigSection; readonly hostname: string };
  /** The files on flash, by name. */
  readonly flash = new Map<string, string | Buffer>();
  /** Over SSH: reads of the whole running config and of a part, saves, and lines of config. A test may reset them. */
  counts = { reads: 0, sectionReads: 0, saves: 0, configLines: 0 };
  password: string;
  enablePassword: string | undefined;
  /** May be changed while the router runs. */
  faults: RouterFaults;
  port = 0;
  /** Successful logins. */
  logins = 0;
  /** Passwords and keys refused at login. */
  refusals = 0;
  /** Shells open now. */
  sessions = 0;

  constructor({
    hostname,
    username,
    password,
    enablePassword,
    switchPorts,
    classicAcls,
    ...faults
  }: RouterOptions) {
    this.os = this.config = new IosConfig(hostname, { switchPorts, classicAcls });
    this.number = Number(/\d{0,5}$/.exec(hostname)![0]) || 1;
    this.username = username;
    this.password = password;
    this.enablePassword = enablePassword;
    this.faults = faults;
  }

  get bgp(): BgpSessions {
    return bgpOf(this);
  }

  get top(): ConfigSection {
    return this.os.top;
  }

  /** Of those that are kept. A comment is no command. */
  get commandCount(): number {
    return this.commands.filter((command) => !command.startsWith("!")).length;
  }

  get hasCdp(): boolean {
    return this.os === this.config;
  }

  /** Cuts every connection. Without a server there is none. */
  dropSessions(): void {}

  /** `start` puts the saved config into effect. */
  restart(start: () => void): void {
    const { system, faults } = this;
    if (faults.reload !== "ignore") this.dropSessions();
    if (faults.reload) return;
    const { restartMs = 2000 } = faults;
    system.bootedAt = Date.now();
    system.downUntil = system.bootedAt + restartMs;
    system.restarts++;
    for (const address of this.bgp.peers.keys()) this.bgp.bounce(address, 1.5 * restartMs);
    start();
  }

  get hostname(): string {
    return this.os.hostname;
  }

  set hostname(name: string) {
    this.config.hostname = name;
  }
}
