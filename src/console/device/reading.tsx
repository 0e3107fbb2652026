// What a tab asks of its device: again and again while it is in sight, and never while the device cannot answer.
import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { DeviceReading } from "../../client/results/device.ts";
import type { DeviceState, DeviceSummary } from "../../client/results/devices.ts";
import { ApiError } from "../../client/transport.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { Loaded, Message } from "../ui/states.tsx";
import { clockTime } from "../ui/time.tsx";

type Taken<T> = Extract<DeviceReading<T>, { status: "read" }>;

export interface ReadingQuery<T> {
  query: Query<DeviceReading<T>>;
  /** The last good one. */
  taken?: Taken<T>;
  /** Why nothing is asked at present. */
  obstacle?: string;
}

const PROXY_OBSTACLES: Partial<Record<DeviceState, string>> = {
  away: "its proxy is away",
  silent: "its proxy does not answer",
};
const OBSTACLES: typeof PROXY_OBSTACLES = {
  ...PROXY_OBSTACLES,
  down: "it is down",
  auth_failed: "it has refused the login",
  misconfigured: "its proxy settings cannot work",
};
/** The master waits five seconds each time. */
const WAITS = 4;
/** For an answer that only an upgrade or a new rule can change. */
const SETTLED_SECONDS = 300;

export const proxyObstacle = ({ state }: DeviceSummary): string | undefined =>
  state && PROXY_OBSTACLES[state];

/** `every` is in seconds. */
export function useReading<T>(device: DeviceSummary, fun: string, every: number): ReadingQuery<T> {
  const { id, state } = device;
  const obstacle = fun.startsWith("schedule.") ? proxyObstacle(device) : state && OBSTACLES[state];
  const isSettled = useSignal(false);
  const load = async (signal: AbortSignal): Promise<DeviceReading<T>> => {
    if (obstacle) throw new Error(`The device is not asked now, since ${obstacle}.`);
    const reading = await read<T>(id, fun, signal).catch((error: unknown) => {
      isSettled.value = error instanceof ApiError && error.denied;
      throw error;
    });
    isSettled.value = reading.status === "unsupported";
    return reading;
  };
  const query = useQuery(load, [id, fun], { every: isSettled.value ? SETTLED_SECONDS : every });
  const before = useRef(obstacle);
  useEffect(() => {
    if (before.current !== obstacle) query.reload();
    before.current = obstacle;
  }, [obstacle]);
  return { query, obstacle, taken: query.data?.status === "read" ? query.data : undefined };
}

async function read<T>(id: string, fun: string, signal: AbortSignal): Promise<DeviceReading<T>> {
  for (let waits = 1; ; waits++) {
    while (document.hidden)
      await new Promise((shown) =>
        document.addEventListener("visibilitychange", shown, { once: true, signal }),
      );
    const reading = await api.reading<T>(id, fun, signal);
    if (reading.status === "read" || reading.status === "unsupported") return reading;
    // As an outage, so that it is soon tried again.
    if (reading.status === "waiting" && waits === WAITS) throw new ApiError(`${id}: ${reading.reason}.`, 504);
    if (reading.status === "failed") throw new Error(`${id}: ${reading.reason}`);
  }
}

interface ReadProps<T> {
  reading: ReadingQuery<T>;
  /** As in "the ports". */
  what: string;
  children: (taken: Taken<T>) => ComponentChildren;
}

/** A reading, or why there is none. */
export function Read<T>({ reading: { query, obstacle }, what, children }: ReadProps<T>): VNode {
  if (obstacle && !query.data)
    return (
      <Message title={`Not read, since ${obstacle}`}>
        This page will read {what} by itself once it can.
      </Message>
    );
  return (
    <Loaded query={query} what={what}>
      {(data) =>
        data.status === "read" ? (
          children(data)
        ) : (
          <Message title={`Brine cannot read ${what} on this platform`}>
            <p>{data.reason}</p>
            <p>The device's own command, run as a job with net.cli, may show them.</p>
          </Message>
        )
      }
    </Loaded>
  );
}

export function ReadAt({ reading: { taken } }: { reading: ReadingQuery<unknown> }): VNode | null {
  return taken ? <span class="muted small">Read at {clockTime(taken.time)}</span> : null;
}
