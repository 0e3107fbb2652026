// What the plan and drift runners return.
import type { GuardResult, PlanDeviceStatus } from "../../protocol/plan.ts";
import type { PlanStatus } from "../../render/plan.ts";

export type { DeviceDrift, DriftView } from "../../render/drift.ts";
export type { DeviceProgress, DeviceView, PlanProgress, PlanView } from "../../render/plan.ts";
export type { GuardResult, PlanDeviceStatus, PlanStatus };

/** `plan.list` gives these by id. */
export type PlanSummary = Record<"time" | "author" | "message" | "ticket" | "fun", string> & {
  status: PlanStatus;
  tgt: string | string[];
  devices: Partial<Record<PlanDeviceStatus, number>>;
  approved_by: string[];
  approvals_needed: number;
  /** It lacks an approval, and the user's would count. */
  to_approve: boolean;
};

/** A line of `plan.audit`. `id` is the device that it is about. */
export type PlanAuditLine = Record<"time" | "action" | "user", string> &
  Partial<Record<"plan" | "id" | "message" | "comment" | "status", string>>;
