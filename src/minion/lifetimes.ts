import { CommandError } from "../data/errors.ts";
import { addSecret, learnSecrets } from "../data/secrets.ts";
import { equal } from "../data/value.ts";
import type { Mapping } from "../data/value.ts";
import { Functions } from "../loader/functions.ts";
import type { Generation } from "../loader/generation.ts";
import { BUILT_IN_CODE } from "../loader/library.ts";
import type { Context, View } from "../loader/runtime.ts";
import { Connection } from "./connection.ts";
import type { ConnectionOwner } from "./connection.ts";
import { buildContext } from "./context.ts";
import type { Sources } from "./context.ts";
import { addressOf, endpointOf } from "../loader/endpoint.ts";
import type { Endpoint } from "../loader/endpoint.ts";

export interface MinionView extends View {
  readonly device: Connection;
}

/** A context and code that have been built and checked, and are not yet in effect. */
export interface Prepared {
  sources: Sources;
  context: Context;
  functions: Functions;
  endpoint: Endpoint;
}

/** A minion's connection, context and code, and the one place where any of them is replaced. */
export class Lifetimes {
  view: MinionView;
  /** The connections that running jobs may still hold. */
  private readonly retired = new Set<WeakRef<Connection>>();

  constructor(
    private readonly owner: ConnectionOwner,
    public sources: Sources,
  ) {
    this.view = {
      context: buildContext(owner.id, sources),
      functions: new Functions(BUILT_IN_CODE, undefined, {}),
      device: new Connection(owner, { problem: "the minion has not started yet" }),
    };
  }

  /** Changes nothing. Fails if it would take a minion with workable settings to ones that cannot work. */
  async prepare(sources: Sources, code: Generation): Promise<Prepared> {
    // First, since the checks below may quote the pillar that they refuse.
    for (const secret of sources.secrets ?? []) addSecret(secret);
    learnSecrets(sources.pillar);
    learnSecrets(sources.config.opts);
    const context = buildContext(this.owner.id, sources);
    const functions = await this.resolve(context, code);
    const endpoint = await endpointOf(this.owner, context, functions);
    if (endpoint.problem !== undefined && this.view.device.endpoint.problem === undefined)
      throw new CommandError(endpoint.problem);
    if (losesAddress(this.view, { context, functions })) {
      throw new CommandError(
        "the proxy block no longer names its device; check the spelling of host, hostname, fqdn, ip or url",
      );
    }
    return { sources, context, functions, endpoint };
  }

  /** What this minion could call with that context and code. `__context__` is emptied when the code differs. */
  resolve(context: Context, code: Generation): Promise<Functions> {
    const { functions } = this.view;
    return Functions.resolve(this.owner, code, context, code === functions.code ? functions.cache : {});
  }

  /** Swaps in one step. The connection stays unless the endpoint differs; a new one is left for the caller to start. */
  commit({ sources, context, functions, endpoint }: Prepared): void {
    const [before, { config }] = [this.view, this.sources];
    const { address, problem } = before.device.endpoint;
    const stays = equal(address, endpoint.address) && problem === endpoint.problem;
    this.sources = sources;
    this.view = { context, functions, device: stays ? before.device : new Connection(this.owner, endpoint) };
    if (stays) return before.device.swapped(mayChangeLogin(before, this.view), config !== sources.config);
    before.device.retire("pillar now names another endpoint");
    for (const reference of this.retired) if (!reference.deref()) this.retired.delete(reference);
    this.retired.add(new WeakRef(before.device));
  }

  async close(): Promise<void> {
    const connections = [
      this.view.device,
      ...[...this.retired].flatMap((reference) => reference.deref() ?? []),
    ];
    await Promise.all(connections.map((connection) => connection.close("the proxy is stopping")));
  }
}

/** A proxy module that describes its endpoint takes its settings from the proxy block; any other may read anything. */
function mayChangeLogin(before: View, now: View): boolean {
  if (!equal(before.context.opts.proxy, now.context.opts.proxy)) return true;
  if (before.functions.proxyModule !== now.functions.proxyModule) return true;
  return (
    !now.functions.proxyModule?.exports.__endpoint__ && !equal(before.context.pillar, now.context.pillar)
  );
}

/** For a proxy module that does not check its own block, a host that vanishes is the one slip that can be seen. */
function losesAddress(before: Omit<View, "device">, now: Omit<View, "device">): boolean {
  const hasHost = ({ context }: typeof now): boolean =>
    addressOf(context.opts.proxy as Mapping).host !== null;
  const isSameType = before.functions.proxytype === now.functions.proxytype;
  return isSameType && !now.functions.proxyModule?.exports.__endpoint__ && hasHost(before) && !hasHost(now);
}
