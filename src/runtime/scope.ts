import { AsyncLocalStorage } from "node:async_hooks";
import { asksForDryRun } from "../base/dry-run.ts";
import { CommandError } from "../base/errors.ts";
import { overridePillar } from "../base/values/merge.ts";
import { freeze } from "../base/values/value.ts";
import type { Mapping } from "../base/values/value.ts";
// Loaded here, so before there is any scope for it to capture.
import "../base/async/unscoped.ts";
import type { Context, JobScope, Runtime, View } from "./runtime.ts";

/** What one part of a job sees in place of the job's own context. */
export interface Overlay {
  /** Laid over `__opts__`. Once `test` is true, nothing inside can turn it off. */
  opts?: Mapping;
  /** Seen in place of the minion's pillar, until the job refreshes pillar itself. */
  pillar?: Mapping;
  /** Merged over the pillar, refreshed or not. */
  pillarOverride?: Mapping;
}

interface Layer extends Overlay {
  outer?: Layer;
  ended: boolean;
  /** The pillar that `pillar` stands in for. */
  replaces: Readonly<Mapping>;
  cached?: { from: Context; context: Context };
}

export interface Scope {
  readonly runtime: Runtime;
  readonly job?: JobScope;
  readonly layer?: Layer;
  /** The lock on the device's session that this code holds. The connection alone reads it. */
  readonly sessionLock?: object;
  /** This code leaves the device in order, so it may go on while its job is `stopping`. */
  readonly isFinishing?: boolean;
  /** This code makes a change of a plan, which is no direct push. */
  readonly isPlanned?: boolean;
  /** This code saves, confirms or takes back a change that was allowed, which is none either. */
  readonly endsChange?: boolean;
  /** Inside `init()`: reports that the session being opened has ended. */
  readonly sessionLost?: (reason: string) => void;
  /** Inside `init()`, and all that it starts: gives that session up, even if it has not opened yet. */
  readonly sessionFault?: (reason: string) => void;
}

const storage = new AsyncLocalStorage<Scope | undefined>();

export function scopeIfAny(): Scope | undefined {
  return storage.getStore();
}

export function currentScope(what = "this"): Scope {
  const scope = storage.getStore();
  if (scope) return scope;
  throw new CommandError(
    `${what} was used outside any minion. Use it inside a function that Brine calls, not at a module's top level.`,
  );
}

export function runInScope<T>(scope: Scope | undefined, work: () => T): T {
  return storage.run(scope, work);
}

/** Runs `work` as a job that keeps `view`. Callbacks that outlive it see the runtime's current view. */
export async function runAsJob<T>(runtime: Runtime, job: JobScope, work: () => T | Promise<T>): Promise<T> {
  try {
    return await storage.run({ runtime, job }, work);
  } finally {
    job.view = undefined;
  }
}

export function viewOf(scope: Scope): View {
  return scope.job?.view ?? scope.runtime.view;
}

export function contextOf(scope: Scope): Context {
  return layered(scope.layer, viewOf(scope).context);
}

/** Changes what the dunders show for `work` alone. */
export async function withOverlay<T>(overlay: Overlay, work: () => T | Promise<T>): Promise<T> {
  const scope = storage.getStore();
  if (!scope) return work();
  const layer: Layer = { ...overlay, outer: scope.layer, ended: false, replaces: contextOf(scope).pillar };
  try {
    return await storage.run({ ...scope, layer }, work);
  } finally {
    layer.ended = true;
  }
}

function layered(layer: Layer | undefined, base: Context): Context {
  if (!layer) return base;
  const from = layered(layer.outer, base);
  if (layer.ended) return from;
  if (layer.cached?.from !== from) {
    const own = layer.pillar && from.pillar === layer.replaces ? layer.pillar : from.pillar;
    const pillar = freeze(layer.pillarOverride ? overridePillar(own, layer.pillarOverride) : own);
    const test = asksForDryRun(from.opts, layer.opts ?? {}, pillar);
    const opts = Object.freeze({ ...from.opts, ...freeze({ ...layer.opts }), pillar, test });
    layer.cached = { from, context: { pillar, opts, grains: from.grains } };
  }
  return layer.cached.context;
}
