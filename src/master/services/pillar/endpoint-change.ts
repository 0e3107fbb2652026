// Whether a new pillar would move a minion to another device.
import { maskValue } from "../../../base/secrets/masker.ts";
import { equal, isMapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { addressOf } from "../../../runtime/endpoint.ts";
import type { Pillars } from "./pillars.ts";

export async function endpointChange(
  pillars: Pillars,
  id: string,
  before: Mapping,
  after: Mapping,
): Promise<{ old: Value; new: Value } | undefined> {
  const [one, other] = [await pillars.endpoint(id, before), await pillars.endpoint(id, after)];
  // A block that the master cannot check, as when part of it is in the proxy's config, is compared as it is written.
  const isChecked = one.problem === undefined && other.problem === undefined;
  const [old, now] = isChecked ? [one.address, other.address] : [written(before), written(after)];
  return equal(old, now) ? undefined : { old: shown(old, id), new: shown(now, id) };
}

function written({ proxy }: Mapping): Value {
  return isMapping(proxy) ? [proxy.proxytype ?? null, addressOf(proxy)] : [];
}

function shown(endpoint: Value, id: string): Value {
  const [proxytype = null, address = null] = endpoint as Value[];
  const fields = { proxytype, ...(isMapping(address) ? address : { address }) };
  return maskValue(fields, { settings: true, about: [id] });
}
