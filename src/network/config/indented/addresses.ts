// A device refuses a subnet on one interface while another has it, so an address that moves must go first.
import { append } from "../../../base/maps.ts";
import { matches } from "../tree/contexts.ts";
import type { ConfigNode } from "../tree/node.ts";

interface HeldAddress {
  section: ConfigNode;
  node: ConfigNode;
}

const SUBNET = /(\d+\.\d+\.\d+\.\d+)(?:\/(\d+)| (\d+\.\d+\.\d+\.\d+))/;

const bitsOf = (address: string): string =>
  address.replace(/(\d+)\.?/g, (_, part: string) => Number(part).toString(2).padStart(8, "0"));

/** The IPv4 addresses that one config has and another lacks, by the leading bits of their subnets. */
export class LeavingAddresses {
  readonly #at = new Map<string, HeldAddress[]>();
  readonly #within = new Map<string, HeldAddress[]>();

  constructor(
    private readonly lines: RegExp[],
    from: ConfigNode,
    to: ConfigNode,
  ) {
    for (const section of from.sections) {
      const kept = to.same(section);
      for (const node of kept?.hasSameLines(section) ? [] : section.items) {
        const subnet = kept?.same(node) ? undefined : this.#subnetOf(node.line);
        if (subnet === undefined) continue;
        append(this.#at, subnet, { section, node });
        for (const wider of widerThan(subnet)) append(this.#within, wider, { section, node });
      }
    }
  }

  /** Those of other sections that overlap this line's. */
  inTheWayOf(section: ConfigNode, line: string): HeldAddress[] {
    const subnet = this.#at.size === 0 ? undefined : this.#subnetOf(line);
    if (subnet === undefined) return [];
    const around = [subnet, ...widerThan(subnet)].flatMap((each) => this.#at.get(each) ?? []);
    return [...around, ...(this.#within.get(subnet) ?? [])].filter(
      (held) =>
        held.section !== section && held.section.same(held.node) && vrfOf(held.section) === vrfOf(section),
    );
  }

  #subnetOf(line: string): string | undefined {
    const [, address, length, mask] = (matches(this.lines, line) && SUBNET.exec(line)) || [];
    return address && bitsOf(address).slice(0, mask ? bitsOf(mask).lastIndexOf("1") + 1 : Number(length));
  }
}

const widerThan = (subnet: string): string[] => [...subnet].map((_, length) => subnet.slice(0, length));

const vrfOf = ({ items }: ConfigNode): string | undefined =>
  items
    .find(({ line }) => /^(?:ip )?vrf /.test(line))
    ?.line.split(" ")
    .at(-1);
