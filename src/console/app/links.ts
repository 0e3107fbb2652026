// The addresses by which one view leads to another.
import { href } from "./location.ts";
import type { UrlParams } from "./location.ts";

/** Fills in a form's target. */
type TargetParams = { tgt?: string; tgt_type?: string };

/** Servers and the proxies before them refuse longer addresses from about 8,000 characters. */
export const fitsInUrl = (tgt: string): boolean => encodeURIComponent(tgt).length <= 6000;

export const links = {
  fleet: (params?: UrlParams) => href([], params),
  device: (id: string, tab?: string) => href(["devices", id, ...(tab ? [tab] : [])]),
  plans: (params?: UrlParams) => href(["changes"], params),
  plan: (id: string) => href(["changes", "plans", id]),
  newPlan: (params?: TargetParams & { from?: string; after?: string }) => href(["changes", "new"], params),
  drift: (params?: UrlParams) => href(["changes", "drift"], params),
  history: (params?: UrlParams) => href(["history"], params),
  versions: (id: string, params?: UrlParams) => href(["history", "devices", id], params),
  topology: (params?: { device?: string }) => href(["topology"], params),
  jobs: (params?: UrlParams) => href(["jobs"], params),
  job: (jid: string) => href(["jobs", jid]),
  events: () => href(["jobs", "events"]),
  run: (params?: TargetParams & { fun?: string }) => href(["jobs", "run"], params),
};
