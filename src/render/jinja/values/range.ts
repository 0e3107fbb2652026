import { TemplateError } from "../errors.ts";
import { checkCount, work } from "../limits.ts";
import { calculate } from "./arithmetic.ts";
import { asInteger } from "./convert.ts";
import { isInteger, numeric, Tuple } from "./types.ts";
import type { Val } from "./types.ts";

/** Makes no numbers until it is walked, so `vlan in range(100, 4000)` takes constant time. */
export class Range extends Tuple {
  readonly #length: number;
  #items: Val[] | undefined;

  constructor(
    private readonly start: Val,
    private readonly stop: Val,
    private readonly step: Val,
  ) {
    super([], "range", new Map<string, Val>().set("start", start).set("stop", stop).set("step", step));
    if ([start, stop, step].map(asInteger)[2] === 0) throw new TemplateError("the step cannot be zero");
    this.#length = Math.max(0, -Number(calculate("//", calculate("-", start, stop), step)));
    checkCount(this.#length);
  }

  override get length(): number {
    return this.#length;
  }

  override get items(): readonly Val[] {
    if (this.#items) return this.#items;
    const { start, stop, step, length } = this;
    const [from, stride] = [asInteger(start), asInteger(step)];
    const small = typeof start !== "bigint" && typeof stop !== "bigint" && isInteger(stride * length);
    const items: Val[] = [];
    for (let at = 0; at < length; at++)
      items.push(small ? from + at * stride : calculate("+", start, calculate("*", at, step)));
    work(length >> 2);
    return (this.#items = items);
  }

  override includes(item: Val): boolean | undefined {
    const number = numeric(item);
    if (number === undefined || !isInteger(number)) return undefined;
    const offset = calculate("-", number, this.start);
    const at = Number(calculate("//", offset, this.step));
    return at >= 0 && at < this.length && calculate("%", offset, this.step) === 0;
  }
}
