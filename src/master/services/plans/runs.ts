// Lets one step at a time work on a plan, and one plan at a time hold a device, on all the masters of a cluster.
import { randomUUID } from "node:crypto";
import { CommandError } from "../../../base/errors.ts";
import { listSome } from "../../../base/list-some.ts";
import { logFailure } from "../../../base/log.ts";
import type { Store, StoreTable } from "../../store/store.ts";
import type { Peers } from "../cluster/peers.ts";
import type { Plan, Plans, PlanStep } from "./plans.ts";

interface Hold {
  token: string;
  plan: string;
  step: PlanStep;
  user: string;
  ids: string[];
}

const TOPIC = "plan-runs";
/** All the holds are one entry, so that a run gets all its devices or none. */
const KEY = "all";
const ASK_SECONDS = 5;
const DOING = { create: "created", refresh: "refreshed", apply: "applied", revert: "reverted" };

export class PlanRuns {
  private readonly table: StoreTable<{ format: 1; holds: Hold[] }>;
  private readonly own = new Set<string>();

  constructor(
    store: Store,
    private readonly plans: Plans,
    private readonly peers: Peers,
  ) {
    this.table = store.table(TOPIC);
    peers.serve(TOPIC, () => [...this.own]);
  }

  /** Gives `work` the plan as it is once nothing else can change it, with the token of this run. */
  async during<T>(wanted: Omit<Hold, "token">, work: (plan: Plan, token: string) => Promise<T>): Promise<T> {
    const { plan: id, step, user } = wanted;
    const token = randomUUID();
    this.own.add(token);
    try {
      await this.take({ ...wanted, token });
      try {
        const plan = await this.plans.amend(id, () => ({ run: { token, step, user }, halt: undefined }));
        return await work(plan, token);
      } finally {
        await this.release(id, token).catch(logFailure(`The end of a run of the plan ${id} is not stored`));
      }
    } finally {
      this.own.delete(token);
    }
  }

  /** False for a run whose master has died. */
  async isAtWork({ run }: Plan): Promise<boolean> {
    return run !== undefined && (await this.ended([run.token])).length === 0;
  }

  private async take(hold: Hold): Promise<void> {
    const tokens = (await this.table.get(KEY))?.holds.map(({ token }) => token) ?? [];
    const ended = await this.ended(tokens);
    const ids = new Set(hold.ids);
    await this.table.update(KEY, (entry) => {
      const holds = entry?.holds.filter(({ token }) => !ended.includes(token)) ?? [];
      for (const { plan, step, user, ids: theirs } of holds) {
        const doing = `the plan ${plan} is being ${DOING[step]} by ${user}`;
        if (plan === hold.plan) throw new CommandError(`${doing}; try again when that has ended`);
        const shared = theirs.filter((id) => ids.has(id));
        if (shared.length > 0)
          throw new CommandError(`${doing}, and holds ${listSome(shared)}; try again when that has ended`);
      }
      return { format: 1, holds: [...holds, hold] };
    });
  }

  private async release(id: string, token: string): Promise<void> {
    await this.plans.amend(id, ({ run }) => {
      if (run?.token !== token) return {};
      const { step, stoppedBy: user } = run;
      return { run: undefined, ...(user && { halt: { step, user, how: "stopped", reason: "" } }) };
    });
    await this.table.update(
      KEY,
      (entry) => entry && { ...entry, holds: entry.holds.filter((each) => each.token !== token) },
    );
  }

  /** A master that does not answer may yet be running. If it is not, it is soon no member. */
  private async ended(tokens: string[]): Promise<string[]> {
    const others = tokens.filter((token) => !this.own.has(token));
    const answers = others.length === 0 ? [] : await this.peers.ask<string[]>(TOPIC, null, ASK_SECONDS);
    return others.filter((token) =>
      answers.every((peer) => "answer" in peer && !peer.answer.includes(token)),
    );
  }
}
