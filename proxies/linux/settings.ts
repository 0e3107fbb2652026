import type { HostOptions, Opts } from "brine";
import { Block } from "../cli/block.ts";
import { ONLY_FOR } from "../cli/options.ts";
import { readLogin } from "../cli/login.ts";

/** Checks a `linux` proxy block, without touching the network. */
export async function readHostSettings(opts: Opts): Promise<{ options: HostOptions; warnings: string[] }> {
  const block = new Block(opts.proxy, ONLY_FOR.cli);
  const usesSudo = block.flag("sudo");
  if (!usesSudo && block.text("sudo_password") !== undefined)
    throw block.fault("sudo_password", "has no effect without sudo: true");
  if (usesSudo && /[\r\n]/.test(sudoPassword(block) ?? ""))
    throw block.fault("sudo_password", "must be one line");
  // `opts` is live, and sudo may ask again long after the login.
  const sudo = { password: () => sudoPassword(new Block(opts.proxy, ONLY_FOR.cli)) };
  return {
    options: { ...(await readLogin(block, opts)), ...(usesSudo && { sudo }) },
    warnings: block.warnings,
  };
}

function sudoPassword(block: Block): string | undefined {
  return block.text("sudo_password") ?? block.text("password");
}
