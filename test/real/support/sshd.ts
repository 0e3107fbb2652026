import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { generateKey } from "../../../src/lab/router/index.ts";
import type { Sandbox } from "./sandbox.ts";

export const SSHD = "/usr/sbin/sshd";

export interface Sshd {
  /** On the machine's own 127.0.0.1. */
  port: number;
  /** The method of each login that sshd's log records as accepted. */
  logins(): string[];
  refusals(): number;
  authorize(publicKey: string): void;
  close(): void;
}

/**
 * OpenSSH inside a sandbox. Each connection is accepted outside and handed over as inetd would, so the
 * machine needs no new interface or route. `settings` are lines of sshd_config, and win over the defaults.
 */
export async function startSshd(sandbox: Sandbox, settings: string[] = []): Promise<Sshd> {
  const log = sandbox.write("sshd.log", "");
  const defaults = [
    `HostKey ${sandbox.write("host_key", generateKey().private, 0o600)}`,
    `AuthorizedKeysFile ${sandbox.write("authorized_keys", "")}`,
    "PasswordAuthentication yes",
    "KbdInteractiveAuthentication no",
    "PermitRootLogin no",
    "StrictModes no",
    "UsePAM no",
  ];
  const config = sandbox.write("sshd_config", [...settings, ...defaults, ""].join("\n"));
  sandbox.run("mkdir", "-p", "/run/sshd");
  // sshd records each login under /var/log.
  sandbox.run("mount", "-t", "tmpfs", "tmpfs", "/var/log");

  const listener = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    sandbox.spawn([SSHD, "-i", "-f", config, "-E", log], [socket, socket, "ignore"]);
    socket.destroy();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const logged = (pattern: RegExp): string[] => readFileSync(log, "utf8").match(pattern) ?? [];
  return {
    port: (listener.address() as AddressInfo).port,
    logins: () => logged(/(?<=^Accepted )\S+/gm),
    refusals: () => logged(/^Failed password/gm).length,
    authorize: (publicKey) => void sandbox.write("authorized_keys", `${publicKey}\n`),
    close: () => void listener.close(),
  };
}
