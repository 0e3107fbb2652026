// Plans as the master stores them. All three tables are sealed.
import { randomBytes } from "node:crypto";
import { CommandError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import type { GitCommits } from "../../../protocol/job.ts";
import type { Value } from "../../../base/values/value.ts";
import type { DeviceReport, DeviceReview, GuardName, TurnStage, TurnStep } from "../../../protocol/plan.ts";
import type { RolloutOptions } from "../../../protocol/rollout.ts";
import { gather, readEach, writeEach } from "../../store/large-results.ts";
import type { Sealer } from "../../store/sealed.ts";
import { hasLaterFormat } from "../../store/store.ts";
import type { StoreTable } from "../../store/store.ts";

export const PLAN_FORMAT = 1;

export type PlanStep = "create" | "refresh" | TurnStep;

export type PlanVerdict = { user: string; time: number; message: string };

export interface ApplySettings extends RolloutOptions {
  all_or_nothing: boolean;
  settle: number;
}

/** Times are in milliseconds since 1970. It is masked. */
export interface Plan {
  format: number;
  id: string;
  time: number;
  updated: number;
  author: string;
  message: string;
  ticket: string;
  tgt: string | string[];
  tgt_type: string;
  fun: string;
  arg: Value;
  /** A digest of the file roots and pillar roots that it was rendered from. */
  files: string;
  commits?: GitCommits;
  guards: GuardName[];
  mayLose: string[];
  checks: string[];
  /** What its author asked for, whatever the rules ask. */
  minApprovals?: number;
  /** Each counts only while the plan's content has that digest. */
  approvals: (PlanVerdict & { digest: string })[];
  rejection?: PlanVerdict;
  /** Every device has its part. */
  isComplete?: boolean;
  /** Set by the first apply that gets to a device, for the one that goes on after an interruption. */
  settings?: ApplySettings;
  /** What has been applied is to be taken back. */
  isTakingBack?: boolean;
  /** A `plan.revert` has begun, and none has seen it to its end. */
  isRevertOpen?: boolean;
  /** Once it can no longer be applied. */
  ended?: "applied" | "failed" | "reverted" | "rejected";
  /** Left behind by a master that dies. */
  run?: { token: string; step: PlanStep; user: string; stoppedBy?: string };
  /** Why the last step did not run to its end. The next one clears it. */
  halt?: { step: PlanStep; user: string; how: "stopped" | "refused"; reason: string };
}

export interface PlanDevice extends DeviceReport {
  /** Names the change as it was planned, and as it was made while any of it is in effect. */
  part?: string;
  made?: string;
  /** Of what a reviewer sees and approves. */
  fingerprint?: string;
  isChange?: boolean;
  /** Of a turn that has begun and not ended, and who ordered it. */
  step?: TurnStep;
  user?: string;
  /** How far that turn has got, while the run that has this token waits for it. */
  stage?: { name: TurnStage; since: number; token: string };
  /** Its status before that turn. */
  was?: DeviceReport["status"];
  /** The job that applied it. Those with the same were changed together. */
  wave?: string;
}

export type PlanDevices = Map<string, PlanDevice>;

const DAY_MS = 86_400_000;
const ID = /^\d{8}-[\da-f]{6}$/;

export function newPlanId(): string {
  return `${new Date().toISOString().slice(0, 10).replaceAll("-", "")}-${randomBytes(3).toString("hex")}`;
}

export class Plans {
  readonly headers: StoreTable<Plan>;
  /** By `PLAN/ID`. */
  private readonly devices: StoreTable<PlanDevice>;
  /** By `PLAN/ID/PART`, and with `.review` what is shown of it. Each is written before the device that names it. */
  private readonly parts: StoreTable<Uint8Array | DeviceReview>;

  constructor(
    sealed: Sealer,
    private readonly keepDays: () => number,
    private readonly announce: (id: string) => void,
  ) {
    [this.headers, this.devices, this.parts] = [
      sealed("plans"),
      sealed("plan-devices"),
      sealed("plan-parts"),
    ];
  }

  async get(id: string): Promise<Plan> {
    const plan = ID.test(id) ? await this.headers.get(id) : undefined;
    if (!plan) throw noSuchPlan(id);
    if (plan.format > PLAN_FORMAT)
      throw new CommandError(`the plan ${id} ${hasLaterFormat(plan.format, PLAN_FORMAT)}`);
    return plan;
  }

  /** `change` may run more than once, and may throw to change nothing. */
  async amend(id: string, change: (plan: Plan) => Partial<Plan>): Promise<Plan> {
    const amended = await this.headers.update(
      id,
      (plan) => plan && defined({ ...plan, ...change(plan), updated: Date.now() }),
    );
    if (!amended) throw noSuchPlan(id);
    this.announce(id);
    return amended;
  }

  async devicesOf(plan: string): Promise<PlanDevices> {
    const rows = await gather(this.devices.scan(`${plan}/`));
    return new Map(rows.map(([key, device]) => [key.slice(plan.length + 1), device]));
  }

  device(plan: string, id: string): Promise<PlanDevice | undefined> {
    return this.devices.get(`${plan}/${id}`);
  }

  putDevice(plan: string, id: string, device: PlanDevice): Promise<void> {
    return this.devices.put(`${plan}/${id}`, defined(device));
  }

  /** `change` gives nothing to leave the device as it is. */
  async amendDevice(
    plan: string,
    id: string,
    change: (device: PlanDevice) => Partial<PlanDevice> | undefined,
  ): Promise<PlanDevice | undefined> {
    const amended = await this.devices.update(`${plan}/${id}`, (device) => {
      const some = device && change(device);
      return some ? defined({ ...device, ...some }) : device;
    });
    this.announce(plan);
    return amended;
  }

  async putPart(plan: string, id: string, bytes: Uint8Array): Promise<string> {
    const name = sha256(bytes).slice(0, 32);
    await this.parts.put(`${plan}/${id}/${name}`, bytes);
    return name;
  }

  async part(plan: string, id: string, name: string | undefined): Promise<Uint8Array> {
    const bytes = name && (await this.parts.get(`${plan}/${id}/${name}`));
    if (bytes instanceof Uint8Array) return bytes;
    throw new CommandError(`the master has no change of the plan ${plan} for this device`);
  }

  putReview(plan: string, id: string, review: DeviceReview): Promise<void> {
    return this.parts.put(`${plan}/${id}/${review.part}.review`, review);
  }

  async reviewsOf(plan: string, devices: PlanDevices): Promise<Map<string, DeviceReview>> {
    const ids = [...devices.keys()].filter((id) => devices.get(id)!.part !== undefined);
    const read = (id: string): Promise<unknown> =>
      this.parts.get(`${plan}/${id}/${devices.get(id)!.part}.review`);
    return new Map((await gather(readEach(ids, read, true))) as [string, DeviceReview][]);
  }

  async expire(): Promise<void> {
    if (this.keepDays() === 0) return;
    for (const [id, { updated }] of await gather(this.headers.scan())) {
      if (updated > Date.now() - this.keepDays() * DAY_MS) continue;
      // So that one which is half removed cannot be applied.
      await this.headers.update(id, (plan) => plan && { ...plan, ended: plan.ended ?? "failed" });
      for (const table of [this.parts, this.devices])
        await writeEach(table.keys(`${id}/`), (key) => table.remove(key));
      await this.headers.remove(id);
    }
  }
}

export const noSuchPlan = (id: string): CommandError =>
  new CommandError(`there is no plan '${id.slice(0, 40)}'; plan.list shows those that there are`);

/** The store would give back null for undefined. */
function defined<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}
