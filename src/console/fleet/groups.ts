// The kinds of device that need attention, most urgent first. Each is also a filter, named by `only` in the URL.
import type { DeviceSummary } from "../../client/results/devices.ts";
import type { Tone } from "../ui/status.tsx";

export interface DeviceGroup {
  key: string;
  /** Follows a count of devices. */
  words: string;
  tone: Tone;
  has: (device: DeviceSummary) => boolean;
}

const inState = (key: string, words: string, tone: Tone): DeviceGroup => ({
  key,
  words,
  tone,
  has: ({ state }) => state === key,
});

export const UNREACHABLE: DeviceGroup[] = [
  inState("down", "down", "bad"),
  inState("auth_failed", "refused the login", "bad"),
  inState("misconfigured", "misconfigured", "bad"),
  inState("away", "without a proxy", "warn"),
  inState("silent", "with a silent proxy", "warn"),
];

export const DRIFTED: DeviceGroup[] = [
  { key: "drifted", words: "drifted", tone: "warn", has: ({ drift }) => drift === "drifted" },
  {
    key: "unchecked",
    words: "failed the drift check",
    tone: "warn",
    has: ({ drift }) => drift === "unchecked",
  },
];

export const UNSETTLED: DeviceGroup[] = [
  inState("connecting", "connecting", "busy"),
  inState("unknown", "not heard from yet", "neutral"),
];

export const GROUPS = [...UNREACHABLE, ...DRIFTED, ...UNSETTLED];
