// A minion masks secrets that the master has never seen. What it masked stays masked, wherever a runner puts it.
import { entries, isMapping, mapping } from "../../../base/values/value.ts";
import type { Scalar, Value } from "../../../base/values/value.ts";

/** A shorter number is more likely a count, wherever else it stands. */
const SHORTEST_NUMBER = 4;

export class MaskedForms {
  private readonly forms = new Map<Scalar, Scalar>();

  /** `masked` has the shape of `real`. */
  note(real: Value | undefined, masked: Value | undefined): void {
    if (real === masked) return;
    if (Array.isArray(real) && Array.isArray(masked)) real.forEach((item, at) => this.note(item, masked[at]));
    else if (isMapping(real) && isMapping(masked)) this.note(entries(real), entries(masked));
    else if (typeof masked !== "string" || real === undefined || typeof real === "object") return;
    else if (typeof real === "string" || String(real).length >= SHORTEST_NUMBER) this.forms.set(real, masked);
  }

  apply(value: Value): Value {
    if (this.forms.size === 0 || value instanceof Uint8Array) return value;
    if (Array.isArray(value)) return value.map((item) => this.apply(item));
    if (!isMapping(value)) return this.forms.get(value) ?? value;
    // A key that only equals a password, as `admin` may, is a name.
    const name = (key: Scalar): Scalar => (String(key).length > 8 ? (this.forms.get(key) ?? key) : key);
    return mapping(entries(value).map(([key, item]) => [name(key), this.apply(item)]));
  }
}
