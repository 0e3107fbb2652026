import { z } from "zod";
import type { Caller } from "../rpc/peer.ts";
import { TARGET_TYPES } from "../target/index.ts";
import type { Master } from "./master.ts";
import { aCall, aMapping, operation } from "./requests.ts";
import { runRunner } from "./runners/index.ts";

const target = {
  tgt: z.union([z.string(), z.array(z.string())]),
  tgt_type: z.enum(TARGET_TYPES),
  delimiter: z.string().optional(),
};

const key = z.object({
  id: z.string(),
  state: z.enum(["accepted", "pending", "rejected", "denied"]),
  publicKey: z.string(),
});

/** What the commands ask on the master's local socket. */
export function operatorRequests(master: Master): Record<string, (body: unknown, caller: Caller) => unknown> {
  return {
    match: operation(target, (request) => master.jobs.match(request).matched),
    publish: operation(
      {
        ...target,
        calls: z.array(aCall).min(1),
        user: z.string(),
        metadata: aMapping.optional(),
        module_executors: z.array(z.string()).optional(),
        executor_opts: aMapping.optional(),
        timeout: z.number().min(0).optional(),
      },
      async ({ timeout, ...request }, { emit, gone }: Caller) => {
        const record = await master.jobs.publish(
          request,
          timeout === undefined ? undefined : { timeout, onProgress: emit, gone },
        );
        return record && { jid: record.jid, away: record.away };
      },
    ),
    run: operation(
      { call: aCall, user: z.string(), timeout: z.number().min(0).optional() },
      ({ call, user, timeout }, caller: Caller) =>
        runRunner(master, call, { ...caller, user, timeout: timeout ?? master.config().timeout }),
    ),
    "list-keys": operation({}, () => master.keys.list()),
    "change-keys": operation(
      { action: z.enum(["accept", "reject", "delete"]), keys: z.array(key) },
      (change) => master.keys.change(change),
    ),
  };
}
