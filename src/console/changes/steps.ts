// Starts the steps that may take long. They run on the master, whatever becomes of the tab.
import type { Value } from "../../base/values/value.ts";
import { ApiError } from "../../client/transport.ts";
import type { CallOptions, StartedRunner } from "../../client/types.ts";
import { links } from "../app/links.ts";
import { go, url } from "../app/location.ts";
import { api } from "../data/api.ts";
import { HEARTBEAT_SECONDS } from "../data/live.ts";
import { may, userName } from "../data/session.ts";

const CUT_OFF = "The master was lost after it had begun. Look at what was done before you try again.";

export const lacks = (...runners: string[]): string | false => {
  const missing = runners.find((fun) => !may(fun));
  return missing !== undefined && `${userName.value} has no rule for ${missing}.`;
};

/** Gives what the event at its end holds, or nothing once an event has the tag `until`. Throws if it is refused. */
export async function runStep(fun: string, options: CallOptions, until?: string): Promise<Value | undefined> {
  const done = new AbortController();
  const tag = ["salt/run/*/ret", ...(until ? [until] : [])];
  const events = await api.events({ tag, heartbeat: HEARTBEAT_SECONDS, signal: done.signal });
  let started: StartedRunner | undefined;
  try {
    started = await api.startRunner(fun, options);
    for await (const { tag: heard, data } of events) {
      if (heard === until) return undefined;
      if (heard !== `${started.tag}/ret`) continue;
      if (typeof data.return !== "string") return data.return;
      // After a bad argument comes the runner's whole usage.
      throw new ApiError(
        sentence(data.return.replace(/^Passed invalid arguments to \S+ (.*)[^]*/, "$1")),
        200,
      );
    }
    throw new ApiError(CUT_OFF);
  } catch (error) {
    // A login that ends takes the stream with it, and the step goes on.
    throw started && error instanceof ApiError && error.status === 401 ? new ApiError(CUT_OFF) : error;
  } finally {
    done.abort();
  }
}

/** Resolves once the master has taken the step up. From then on, the plan itself tells how it goes. */
export function startStep(fun: string, id: string, kwarg: Record<string, Value> = {}): Promise<unknown> {
  return runStep(fun, { kwarg: { id, ...kwarg } }, `salt/plan_changed/${id}`);
}

/** It opens a plan that failed too, since that shows why. */
export async function createAndOpen(
  fun: string,
  options: CallOptions,
  onCreated?: (id: string) => void,
): Promise<void> {
  const from = url.peek().pathname;
  const { id } = (await runStep(fun, options)) as { id: string };
  onCreated?.(id);
  if (url.peek().pathname === from) go(links.plan(id));
}

export function sentence(message: string): string {
  // Only words that Brine begins with: a name keeps its case.
  const text = message
    .replace(/^ERROR: /, "")
    .replace(/^(?:the|no|there) /, (word) => word[0]!.toUpperCase() + word.slice(1));
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
