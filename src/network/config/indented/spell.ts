// Each command in the one spelling by which it is compared.
import { fullInterfaceType } from "../../../base/addresses/interface-name.ts";
import { IpAddress, asIp } from "../../../base/addresses/ip.ts";
import { describes, firstMatch, matches, meaningOf } from "../tree/contexts.ts";
import type { ConfigContext, Meaning } from "../tree/contexts.ts";
import { listLine } from "../tree/list.ts";
import type { ListLine } from "../tree/list.ts";
import type { Member } from "../tree/node.ts";
import { numbersOf } from "../tree/numbers.ts";
import type { IndentedRules } from "./rules.ts";

/** `no` stands for the platform's own word. */
type Verb = "" | "no" | "default";

/** A command, with what the rules of its context say about it. Each step of reading a line asks that again. */
export class SpeltCommand {
  /** The verb and the command together. */
  readonly line: string;
  #meaning: Meaning | undefined;
  #listed: ListLine | false | undefined;
  #isDescribed: boolean | undefined;
  #elsewhere: SpeltCommand | undefined;

  constructor(
    readonly context: ConfigContext,
    readonly verb: Verb,
    readonly command: string,
    readonly member?: Member,
  ) {
    this.line = verb ? `${verb} ${command}` : command;
  }

  get meaning(): Meaning {
    return (this.#meaning ??= meaningOf(this.context, this.command));
  }

  get listed(): ListLine | undefined {
    return (this.#listed ??= listLine(this.context.lists, this.command) ?? false) || undefined;
  }

  get isDescribed(): boolean {
    return (this.#isDescribed ??=
      this.listed !== undefined || describes(this.context, this.command, this.meaning));
  }

  /** The same words in another context. */
  in(context: ConfigContext): SpeltCommand {
    if (context === this.context) return this;
    if (this.#elsewhere?.context !== context)
      this.#elsewhere = new SpeltCommand(context, this.verb, this.command, this.member);
    return this.#elsewhere;
  }
}

/** Spells each line once, for one config and the loads on it. Its sections are alike, and a load repeats its lines. */
export class Speller {
  readonly #known = new Map<ConfigContext, Map<string, readonly SpeltCommand[]>>();

  constructor(private readonly rules: IndentedRules) {}

  commandsIn(text: string, context: ConfigContext): readonly SpeltCommand[] {
    let known = this.#known.get(context);
    if (!known) this.#known.set(context, (known = new Map<string, readonly SpeltCommand[]>()));
    let commands = known.get(text);
    if (!commands) known.set(text, (commands = commandsIn(text, context, this.rules)));
    return commands;
  }
}

const MOST_INTERFACES = 4096;
const NETWORK =
  /(?<!\d)(\d+(?:\.\d+){3}|(?<= )[\da-f]*:[\da-f:]+(?=\/))(?:\/| mask | )(\d+(?:\.\d+){3}|(?<=\/)\d+)/;

export function spell(text: string, context: ConfigContext, rules: IndentedRules): SpeltCommand {
  const free = rules.freeText?.exec(text);
  const cut = free ? free.index + free[0].length : text.length;
  let head = text.slice(0, cut);
  if (head.includes("  ")) head = head.replace(/ {2,}/g, " ");
  const first = head.slice(0, Math.max(0, head.indexOf(" "))).toLowerCase();
  const verb = first === rules.negation ? "no" : first === "no" || first === "default" ? first : "";
  if (verb) head = head.slice(first.length + 1);
  if (head.includes(":")) head = head.replace(/(?<=^| )[\da-f]*:[\da-f:]+(?=[ /]|$)/gi, shortIpv6);
  if (matches(context.rewrites, head))
    for (const { match, alone, to } of context.rewrites)
      if (matches(alone, head))
        head = typeof to === "string" ? head.replace(match, to) : head.replace(match, to);
  if (matches(rules.networks, head)) head = head.replace(NETWORK, asNetwork);
  if (rules.interfaces) head = withFullName(head, rules.interfaces);
  return new SpeltCommand(context, verb, free ? head + text.slice(cut).trimStart() : head);
}

/** A line that names several things, such as `vlan 10,20` or a range of ports, as one command for each. */
export function commandsIn(text: string, context: ConfigContext, rules: IndentedRules): SpeltCommand[] {
  const whole = spell(text, context, rules);
  const { verb, command } = whole;
  const places = firstMatch(context.sets, command)?.indices?.groups;
  if (!places) return [whole];
  const [kind, place] = Object.entries(places).find(([, found]) => found) ?? [];
  if (!place) return [whole];
  const [head, named, rest] = [command.slice(0, place[0]), command.slice(...place), command.slice(place[1])];
  if (kind === "interfaces")
    return interfacesOf(named).map(
      (name) => new SpeltCommand(context, verb, spell(head + name + rest, context, rules).command),
    );
  if (kind === "words")
    return named.split(" ").map((word) => new SpeltCommand(context, verb, head + word + rest));
  const isSpan = kind === "span";
  return (
    numbersOf(isSpan ? named.replace(" ", "-") : named)?.map(
      (number) =>
        new SpeltCommand(context, verb, head + number + rest, {
          head: verb ? `${verb} ${head}` : head,
          number,
          rest,
          isSpan,
        }),
    ) ?? [whole]
  );
}

/** As in `Gi1/0/1 - 4, Gi1/0/7` and `Ethernet1/1-Ethernet1/4`. */
export function interfacesOf(text: string): string[] {
  if (!/[,-]/.test(text)) return [text];
  return text.split(/ ?, ?/).flatMap((part) => {
    const [, stem, first, last] = /^(.*?)(\d+) ?- ?(?:[A-Za-z-]*(?:\d+[/.])*)(\d+)$/.exec(part) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (!(count > 0 && count <= MOST_INTERFACES)) return [part];
    return Array.from({ length: count }, (_, at) => `${stem}${Number(first) + at}`);
  });
}

function shortIpv6(word: string): string {
  return asIp(word) ?? word;
}

function asNetwork(typed: string, address: string, mask: string): string {
  return IpAddress.parse(`${address}/${mask}`, { wildcard: false })?.toNetwork().toString() ?? typed;
}

function withFullName(command: string, { place, names }: NonNullable<IndentedRules["interfaces"]>): string {
  const found = place.exec(command);
  if (!found) return command;
  const { lead = "", type = "" } = found.groups!;
  const name = names.includes(type) ? type : fullInterfaceType(type, names);
  if (name === undefined) return command;
  return `${command.slice(0, found.index)}${lead} ${name}${command.slice(found.index + found[0].length)}`;
}
