// The map's data: from the mine, or from the devices when the user has asked them.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.ts";
import type { Mapping } from "../../base/values/value.ts";
import type { TopologyDetails } from "../../client/results/topology.ts";
import { ApiError } from "../../client/transport.ts";
import { param, setParams } from "../app/location.ts";
import { useAction } from "../data/action.ts";
import type { UserAction } from "../data/action.ts";
import { api } from "../data/api.ts";
import { masterNow } from "../data/clock.ts";
import { preference } from "../data/preference.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";

/** In the URL, for no cabling file or no groups, where nothing means the default. */
export const NONE = "none";
/** No event tells of the mine, and it changes about once an hour. A large fleet costs the master more, and is read less often. */
const [POLL_SECONDS, DEVICES_PER_SECOND] = [60, 15];
/** As the runner's max_age. */
const ASKED_LASTS_MS = 7_200_000;

const lastCabling = preference("topology.cabling");
/** It outlasts a visit to another view, but not a reload. */
const asked = signal<{ details: TopologyDetails; cabling: string; at: number } | undefined>(undefined);

export interface TopologySource {
  /** From the mine. Null if there is no device. */
  query: Query<TopologyDetails | null>;
  /** The devices' own answers, while the mine has nothing as good. */
  fresh?: TopologyDetails;
  asking: UserAction;
}

/** Empty for the master's default. */
export const chosenCabling = (): string => param("cabling") || lastCabling.value;

export function chooseCabling(cabling: string): void {
  lastCabling.value = cabling;
  setParams({ cabling });
}

export function useTopology(): TopologySource {
  const [cabling, by] = [chosenCabling(), param("by", "site")];
  // So that the address shows a colleague the same map.
  useEffect(() => setParams({ cabling }), [cabling, param("cabling")]);
  const run = async (more: Mapping, signal?: AbortSignal): Promise<TopologyDetails> => {
    const kwarg = { details: true, ...(cabling && { cabling: cabling === NONE ? "" : cabling }), ...more };
    return (await api.runnerOutcome<TopologyDetails>("net.topology", { kwarg, signal })).value;
  };
  const [size, setSize] = useState(0);
  const query = useQuery(
    (signal) => run({ mine: true, ...(by !== NONE && { group_by: by }) }, signal).catch(withNoDevice),
    [cabling, by],
    { every: Math.max(POLL_SECONDS, size / DEVICES_PER_SECOND), refreshOn: ({ tag }) => tag === "salt/key" },
  );
  useEffect(() => setSize(query.data?.devices.length ?? 0), [query.data]);
  const asking = useAction(async () => {
    const [at, tgt] = [masterNow(), query.data?.devices.map(({ id }) => id).join() ?? ""];
    asked.value = { details: await run({ tgt, tgt_type: "list" }), cabling, at };
  });
  const last = asked.value;
  const isOvertaken = (at: number): boolean =>
    masterNow() - at > ASKED_LASTS_MS ||
    (query.data?.devices.every(({ time }) => time && Date.parse(time) > at) ?? false);
  return {
    query,
    asking,
    fresh: last?.cabling === cabling && !isOvertaken(last.at) ? last.details : undefined,
  };
}

function withNoDevice(error: unknown): null {
  const message = messageOf(error);
  if (!message.includes("no minion matches the target")) throw error;
  if (!message.includes("may run net.lldp")) return null;
  throw new ApiError(
    "The map shows the devices on which you may run net.lldp, and there is none.",
    200,
    true,
  );
}
