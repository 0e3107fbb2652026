import { Sandbox, whyUnavailable } from "./sandbox.ts";
import { SSHD, startSshd } from "./sshd.ts";
import type { Sshd } from "./sshd.ts";

const VTYSH = "/usr/bin/vtysh";
const DAEMONS = ["zebra", "staticd", "bgpd"].map((name) => `/usr/lib/frr/${name}`);

export interface Frr {
  sandbox: Sandbox;
  sshd: Sshd;
  /** Runs commands at the router's own console, not through SSH. */
  vtysh(...commands: string[]): string;
  close(): Promise<void>;
}

export interface FrrOptions {
  hostname: string;
  username: string;
  password: string;
}

export function whyNoFrr(): string | undefined {
  return whyUnavailable([SSHD, VTYSH, ...DAEMONS]);
}

/** Call in `before`: skips the suite, and says why, where FRR cannot run. */
export function skipWithoutFrr(suite: Mocha.Context): void {
  const reason = whyNoFrr();
  if (reason === undefined) return;
  console.log(`Skipping the checks on FRR behind OpenSSH: ${reason}.`);
  suite.skip();
}

/** An FRR router whose SSH logins land in vtysh. */
export async function startFrr({ hostname, username, password }: FrrOptions): Promise<Frr> {
  const sandbox = await Sandbox.start(hostname);
  try {
    sandbox.addUser(username, password, ["frrvty"]);
    sandbox.run("mount", "-t", "tmpfs", "tmpfs", "/etc/frr");
    sandbox.run("sh", "-c", "echo 'service integrated-vtysh-config' > /etc/frr/vtysh.conf");
    sandbox.run("install", "-d", "-o", "frr", "-g", "frr", "/run/frr");
    // The daemons keep crash logs under /var/tmp/frr.
    sandbox.run("mount", "-t", "tmpfs", "tmpfs", "/var/tmp");
    for (const daemon of DAEMONS) sandbox.run("sh", "-c", `${daemon} -d -P 0 >/dev/null 2>&1`);
    const sshd = await startSshd(sandbox, [`ForceCommand ${VTYSH}`]);
    return {
      sandbox,
      sshd,
      vtysh: (...commands) => sandbox.run(VTYSH, ...commands.flatMap((command) => ["-c", command])),
      close() {
        sshd.close();
        return sandbox.close();
      },
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
