// `brine/client`: the HTTP API, typed.
import { ApiClient } from "./api-client.ts";
import { nodeSender } from "./node-sender.ts";
import type { ClientOptions } from "./types.ts";

export type { Mapping, Value } from "../base/values/value.ts";
export type * from "./results/device.ts";
export type * from "./results/devices.ts";
export type * from "./results/functions.ts";
export type * from "./results/history.ts";
export type * from "./results/jobs.ts";
export type * from "./results/match.ts";
export type * from "./results/plans.ts";
export type * from "./results/topology.ts";
export { ApiError } from "./transport.ts";
export type { BrineEvent, EventStream } from "./transport.ts";
export type * from "./types.ts";

export class BrineClient extends ApiClient {
  constructor({ ca, ...options }: ClientOptions) {
    super(nodeSender(ca), options);
  }
}
