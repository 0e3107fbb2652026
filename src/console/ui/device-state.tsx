// A device's state, in the same words wherever it is shown.
import type { VNode } from "preact";
import type { DeviceState } from "../../client/results/devices.ts";
import { Status } from "./status.tsx";
import type { Tone } from "./status.tsx";

/** The most urgent first. */
export const DEVICE_STATES: Record<DeviceState, { word: string; tone: Tone }> = {
  down: { word: "Down", tone: "bad" },
  auth_failed: { word: "Login refused", tone: "bad" },
  misconfigured: { word: "Misconfigured", tone: "bad" },
  away: { word: "Proxy away", tone: "warn" },
  silent: { word: "Proxy silent", tone: "warn" },
  connecting: { word: "Connecting", tone: "busy" },
  unknown: { word: "Unknown", tone: "neutral" },
  up: { word: "Up", tone: "good" },
};

/** With no state, the user has no rule that tells it. */
export function stateLook(state: DeviceState | undefined): { word: string; tone: Tone } {
  return state ? DEVICE_STATES[state] : { word: "Not shown", tone: "neutral" };
}

export function DeviceStateLabel(props: { state: DeviceState | undefined; isBadge?: boolean }): VNode {
  const { word, tone } = stateLook(props.state);
  return (
    <Status tone={tone} isBadge={props.isBadge}>
      {word}
    </Status>
  );
}
