import type { DeviceDetails } from "../../client/results/device.ts";
import type { DeviceSummary } from "../../client/results/devices.ts";
import type { BrineEvent } from "../../client/transport.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import type { Query, QueryOptions } from "../data/query.ts";

/** A limited user does not hear all of a minion's events, so the master is also polled. */
export function followMinion(id: string): QueryOptions {
  return { refreshOn: ({ tag }: BrineEvent) => tag.startsWith(`salt/minion/${id}/`), every: 30 };
}

export function useDetails({ id }: DeviceSummary): Query<DeviceDetails> {
  return useQuery((signal) => api.device(id, signal), [id], followMinion(id));
}
