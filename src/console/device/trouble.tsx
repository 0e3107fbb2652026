// What is wrong with a device, since when, why, and what to do.
import type { VNode } from "preact";
import type { DeviceState, DeviceSummary } from "../../client/results/devices.ts";
import { links } from "../app/links.ts";
import { stateLook } from "../ui/device-state.tsx";
import { Note } from "../ui/states.tsx";
import { Ago, fullTime } from "../ui/time.tsx";

const TROUBLES: Partial<Record<DeviceState, { what: string; advice: string; mayReconnect?: true }>> = {
  down: {
    what: "cannot be reached by its proxy",
    advice: "Check its power and the path to its management address. The proxy keeps trying by itself.",
    mayReconnect: true,
  },
  auth_failed: {
    what: "has refused the login",
    advice:
      "Check the account on the device and its AAA server, or mend the credentials in pillar and refresh it. The proxy seldom tries again, so that the account is not locked.",
    mayReconnect: true,
  },
  misconfigured: {
    what: "has proxy settings that cannot work",
    advice: "Mend them in pillar, and then refresh it on the Pillar tab.",
  },
  connecting: {
    what: "is not up yet: its proxy is logging in again",
    advice: "This page follows it by itself.",
  },
  away: {
    what: "has no proxy connected to the master",
    advice:
      "The device itself may be well. Check that its brine-proxy is running and can reach the master, and read that process's log.",
  },
  silent: {
    what: "has a proxy that does not answer",
    advice:
      "The device itself may be well. Check the load and the log of its brine-proxy, and the path to it.",
  },
};

export function Trouble({ device: { id, state, since, reason } }: { device: DeviceSummary }): VNode | null {
  const trouble = state && TROUBLES[state];
  // An ordinary login has no reason, and is no trouble.
  if (!trouble || (state === "connecting" && !reason)) return null;
  return (
    <Note tone={stateLook(state).tone}>
      <p>
        <strong>
          {id} {trouble.what}.
        </strong>{" "}
        {since && (
          <>
            It began <Ago at={since} />, on {fullTime(since)}.
          </>
        )}
      </p>
      {reason && state !== "away" && <p class="mono device-reason">{reason}</p>}
      <p>
        {trouble.advice}{" "}
        {trouble.mayReconnect && (
          <a href={links.run({ tgt: id, tgt_type: "list", fun: "proxy.reconnect" })}>Log in again now</a>
        )}
      </p>
    </Note>
  );
}
