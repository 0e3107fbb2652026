import { __opts__, __proxy__, CommandError, currentMinion, fn, proxyFunction, repinHostKey } from "brine";
import { readSettings } from "../../proxies/cli/settings.ts";
import { readHostSettings } from "../../proxies/linux/settings.ts";
import { readNetconfSettings, usesNetconf } from "../../proxies/netconf/settings.ts";
import { getter } from "./getter.ts";

export const connected = fn(
  { doc: "Asks the device, and says whether it answered.", example: "brine r1 net.connected" },
  async () => ({ out: await __proxy__[proxyFunction("ping")!]!<boolean>().catch(() => false) }),
);

export const repin_host_key = fn(
  {
    doc: `Pins the SSH host key that the device shows now in place of the old one, and logs in again.
With fingerprint (SHA256:..., as ssh-keygen -l prints it), any other key is refused.`,
    example: "brine r1 net.repin_host_key fingerprint=SHA256:Qm3n...",
    params: { fingerprint: "text?" },
  },
  ({ fingerprint }) =>
    getter(async () => {
      if (__opts__.test) throw new CommandError("a host key cannot be pinned in a dry run");
      const read = isLinux()
        ? readHostSettings
        : usesNetconf(__opts__.proxy)
          ? readNetconfSettings
          : readSettings;
      const { options } = await read(__opts__);
      const change = await repinHostKey(options, fingerprint);
      const { state, reason } = await currentMinion().reconnect();
      if (state !== "up")
        throw new CommandError(`${change.fingerprint} is pinned, but the login failed: ${reason}`);
      return { ...change };
    }),
);

function isLinux(): boolean {
  return __opts__.proxy.proxytype === "linux";
}
