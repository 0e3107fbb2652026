import { __opts__ } from "brine";
import type { SshLogin } from "brine";
import { readSettings } from "../../proxies/cli/settings.ts";
import { readHostSettings } from "../../proxies/linux/settings.ts";
import { readNetconfSettings, usesNetconf } from "../../proxies/netconf/settings.ts";

/** How this minion's next login would go, whichever of the SSH proxy modules it has. */
export async function currentLogin(): Promise<SshLogin & { timeout?: number }> {
  if (__opts__.proxy.proxytype === "linux") return (await readHostSettings(__opts__)).options;
  return (await (usesNetconf(__opts__.proxy) ? readNetconfSettings : readSettings)(__opts__)).options;
}
