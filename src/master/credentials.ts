// The master's desk for braked credentials. It sees marks, never a secret.
import { createHmac } from "node:crypto";
import { z } from "zod";
import { Desk } from "../logins/desk.ts";
import type { Brake } from "../logins/desk.ts";
import type { Bus } from "./bus.ts";
import type { Master } from "./master.ts";
import { operation } from "./requests.ts";
import type { Store } from "./store/store.ts";

/** The key comes from the master's private one, so a copy of the store cannot be used to test guesses. */
export async function openDesk(
  store: Store,
  bus: Bus,
  privateKey: string,
  limit: () => number,
): Promise<Desk> {
  const table = store.table<Brake>("brakes");
  const brakes = new Map<string, Brake>();
  for await (const [mark, brake] of table.scan()) brakes.set(mark, brake);
  return new Desk(
    {
      key: createHmac("sha256", privateKey).update("braked credentials").digest("hex"),
      limit,
      save: (mark, brake) => (brake ? table.put(mark, brake) : table.remove(mark)),
      announce: (what, brake) => bus.publish(`salt/credential/${what}`, { ...brake }),
    },
    brakes,
  );
}

const mark = z.string().regex(/^[0-9a-f]{64}$/);
const request = z.discriminatedUnion("act", [
  z.object({ act: z.literal("hello") }),
  z.object({ act: z.enum(["check", "release"]), mark }),
  z.object({ act: z.literal("try"), mark, lastResort: z.boolean() }),
  z.object({
    act: z.literal("tell"),
    mark,
    username: z.string().transform((name) => name.slice(0, 256)),
    outcome: z.enum(["accepted", "refused", "passed", "untried"]),
  }),
]);

export function deskRequest(master: Master): (body: unknown, id: string) => unknown {
  return operation({ request }, (body, id: string) => master.desk.answer(id, body.request));
}
