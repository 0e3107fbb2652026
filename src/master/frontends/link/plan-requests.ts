import { custom, listOf, optional } from "../../../base/schema/index.ts";
import { DEVICE_STATUSES, GUARD_RESULTS, TURN_STAGES } from "../../../protocol/plan.ts";
import { beginTurn, endTurn, noteStage, ordersFor, putPart } from "../../services/plans/turns.ts";
import type { TurnServices } from "../../services/plans/turns.ts";
import { operation, shape } from "../requests.ts";

const name = { type: "text", maxLength: 64 } as const;
const bytes = custom("bytes", (value): value is Uint8Array => value instanceof Uint8Array);
const watched = listOf(
  shape({ name: "text", result: { type: "text", choices: GUARD_RESULTS }, count: "integer?" }),
);
const report = shape({
  status: { type: "text", choices: DEVICE_STATUSES },
  comment: "text",
  changed: "text?",
  lost: optional(listOf("text")),
  watched: optional(watched),
});

/** What a minion may ask about its own part of a plan. */
export function planRequests(services: TurnServices): Record<string, (body: unknown, id: string) => unknown> {
  return {
    "plan-put": operation({ plan: name, part: bytes }, ({ plan, part }, id: string) =>
      putPart(services, plan, id, part),
    ),
    "plan-get": operation({ plan: name }, ({ plan }, id: string) => ordersFor(services, plan, id)),
    "plan-begin": operation({ plan: name, token: name, wave: name }, (request, id: string) =>
      beginTurn(services, request, id),
    ),
    "plan-stage": operation(
      { plan: name, stage: { type: "text", choices: TURN_STAGES }, watched },
      (request, id: string) => noteStage(services, request, id),
    ),
    "plan-end": operation(
      { plan: name, step: { type: "text", choices: ["apply", "revert"] }, report, made: optional(bytes) },
      (request, id: string) => endTurn(services, request, id),
    ),
  };
}
