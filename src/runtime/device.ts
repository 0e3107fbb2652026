// How module code reaches the `Device` that its minion's proxy module offers.
import { adopted, andThen, promised } from "../base/async/awaitable.ts";
import { CommandError } from "../base/errors.ts";
import type { Mapping } from "../base/values/value.ts";
import { deviceFrom } from "../network/device.ts";
import type { Device } from "../network/device.ts";
import type { LineOptions, SessionOptions } from "../transport/ssh/options.ts";
import { __opts__, callFunction } from "./dunders.ts";
import { addressOf } from "./endpoint.ts";
import type { View } from "./runtime.ts";
import { currentScope, viewOf } from "./scope.ts";

type Transport = "cli" | "netconf" | "shell" | "snmp";

const view = (): View => viewOf(currentScope("The device"));
const isDryRun = (): boolean => __opts__.test;

/** Waits for the device's queue, and holds it for all of `work`. Calls may nest. */
export function withDevice<T>(work: (device: Device) => T | Promise<T>): Promise<T> {
  return promised(() => {
    const { functions, context, device: queue } = view();
    const module = functions.proxyModule;
    const offer = module?.functions.get("device");
    // With no proxy module at all, the queue's refusal says why.
    if (module && !offer)
      throw new CommandError(`this is not supported here: ${module.file} exports no device()`);
    return queue.use((connection) => {
      const { host, port } = addressOf(context.opts.proxy as Mapping);
      const address = [host, port].filter(Boolean).join(":");
      const offered = andThen(adopted(offer!(connection)), (parts) =>
        deviceFrom(parts, module!.file, address),
      );
      return andThen(offered, (device) => {
        // A dry run must be safe through a proxy module that did not ask for that.
        if (device.cli) device.cli.isDryRun ??= isDryRun;
        return work(device);
      });
    });
  });
}

/**
 * Whether the proxy module offers a device that may have one of these, or with none given, any device. It is known
 * before a login: a proxy module whose session is no command line says what it is in `__offers__`.
 */
export function mayOffer(...transports: Transport[]): boolean {
  const module = view().functions.proxyModule;
  if (!module?.functions.has("device")) return false;
  return transports.length === 0 || transports.includes((module.exports.__offers__ ?? "cli") as Transport);
}

/** The `__virtual__` of a module that needs such a device. */
export function needsDevice(...transports: Transport[]): () => true | [false, string] {
  const wanted = transports.length > 0 ? ` with ${transports.join(" or ")}` : "";
  return () =>
    mayOffer(...transports) || [
      false,
      `it needs a device${wanted}, and the proxytype ${view().functions.proxytype ?? "that is not set"} offers none`,
    ];
}

/** What the proxy module's `ping` says. With none, a session that is up is a yes. */
export async function pingDevice(): Promise<boolean> {
  const { functions, device } = view();
  const module = functions.proxyModule;
  if (!module?.functions.has("ping")) return device.use(() => true);
  return Boolean(await callFunction("proxy", `${module.name}.ping`, []));
}

/** How this minion's next login would go. It needs no session. `what` is refused if the proxy module cannot say. */
export async function nextSshLogin(what: string): Promise<SessionOptions & LineOptions> {
  const logins = view().functions.proxyModule?.exports.__ssh_logins__;
  if (typeof logins === "function") return (await (logins as () => Promise<[SessionOptions]>)())[0];
  throw new CommandError(`${what} is not supported here: it needs the SSH login of a built-in proxy module`);
}
