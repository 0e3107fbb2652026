import { UNKNOWN } from "./contexts.ts";
import type { ConfigContext } from "./contexts.ts";
import { HolderIndex } from "./holder-index.ts";
import { WordIndex } from "./word-index.ts";

/** What follows a command and is not commands: a banner between two marks, or a block up to the line `until`. */
export interface FreeText {
  lines: string[];
  until?: string;
}

/** Of a line that the device prints together with its like, as `vlan 10,20`: the text around its number. */
export interface Member {
  head: string;
  number: number;
  rest: string;
  /** Written as a first and a last number, and not as a list. */
  isSpan: boolean;
}

const NONE = new Map<string, ConfigNode>();
const NO_ITEMS: readonly ConfigNode[] = [];

/** A line of config, with the lines under it. */
export class ConfigNode {
  /** Lines of one section that have the same key replace each other. */
  key = "";
  free: FreeText | undefined;
  member: Member | undefined;
  /** The line that closes it in print, such as `}`. */
  tail: string | undefined;
  /** `printed`: by the device. `guessed`: a negation that is predicted only so that it is sent. */
  source: "printed" | "typed" | "guessed" = "printed";
  /** `outer`: it is written in the section around its own, as flat BGP is. `nowhere`: it is implied. */
  written: "outer" | "nowhere" | undefined;
  /** For `diffTrees`: where it stood in its section when that was last compared. It spares a map of all lines. */
  position = -1;
  /** The children, in up to three forms. Each is made when it is first needed; one at least is always there. */
  #toCopy: readonly ConfigNode[] | undefined;
  #items: readonly ConfigNode[] | undefined = NO_ITEMS;
  #byPlace: Map<string, ConfigNode> | undefined = NONE;
  /** So that a negation does not search the whole section. */
  #index: WordIndex | undefined;
  #sections: Set<ConfigNode> | undefined;
  #holders: HolderIndex | undefined;
  /** The indexes of sections that it is in, which are told of each line that it gets. */
  #listedIn: { index: HolderIndex; place: string }[] | undefined;
  /** How often each line has been added, where one has been added twice. */
  #repeats: Map<string, number> | undefined;

  constructor(
    /** In the spelling by which lines are compared. */
    public line: string,
    readonly context: ConfigContext = UNKNOWN,
    /** As the device printed it. */
    public shown = line,
  ) {}

  /** What is under it, in order. A later change makes a new array. */
  get items(): readonly ConfigNode[] {
    this.#items ??= this.#toCopy?.map((child) => child.clone()) ?? [...this.#children.values()];
    this.#toCopy = undefined;
    return this.#items;
  }

  /** The sections under it that have rules of their own. */
  get sections(): ConfigNode[] {
    const children = this.#children;
    if (!this.#sections) return [];
    return [...this.#sections].filter((section) =>
      this.#repeats ? this.same(section) === section : children.get(section.key) === section,
    );
  }

  get isEmpty(): boolean {
    return this.#byPlace?.size === 0;
  }

  /** A group has no line of its own: what is under it is printed in its place. */
  get isGroup(): boolean {
    return this.shown === "";
  }

  /** Whether the device would print nothing for it. */
  get isHidden(): boolean {
    if (!this.context.hiddenIfEmpty && !this.isGroup) return false;
    for (const child of this.#toCopy ?? this.#items ?? this.#children.values())
      if (!child.isHidden) return false;
    return true;
  }

  isSameLine({ line, free }: ConfigNode): boolean {
    return (
      this.line === line && (this.free === free || this.free?.lines.join("\n") === free?.lines.join("\n"))
    );
  }

  /** Whether both have the same lines under them, in print and in order. Most sections do, and this is quick to tell. */
  hasSameLines(other: ConfigNode): boolean {
    const mine = this.#toCopy ?? this.items;
    const theirs = other.#toCopy ?? other.items;
    if (mine === theirs) return true;
    if (mine.length !== theirs.length) return false;
    for (let at = 0; at < mine.length; at++) {
      const node = mine[at]!;
      const like = theirs[at]!;
      if (node.shown !== like.shown || !node.isSameLine(like) || !node.hasSameLines(like)) return false;
    }
    return true;
  }

  get(key: string): ConfigNode | undefined {
    return this.#children.get(key);
  }

  /** The child that has this node's line. The child `likely` is tried first. */
  same(node: ConfigNode, likely?: ConfigNode): ConfigNode | undefined {
    if (likely?.key === node.key && !this.#repeats && likely.isSameLine(node)) return likely;
    const child = this.#children.get(node.key);
    if (child?.isSameLine(node)) return child;
    const twin = child || this.#repeats ? this.#children.get(twinPlace(node)) : undefined;
    return twin?.isSameLine(node) ? twin : undefined;
  }

  /** Takes the place of the child that has this key. */
  set<T extends ConfigNode>(key: string, child: T): T {
    child.key = key;
    return this.#put(key, child);
  }

  /** Keeps the child that has this key too: the rules took two lines for one setting, and the device shows both. */
  setBeside<T extends ConfigNode>(key: string, child: T): T {
    if (!this.#children.has(key)) return this.set(key, child);
    child.key = key;
    this.#repeats ??= new Map();
    return this.#put(twinPlace(child), child);
  }

  /** For a syntax with no rules, in which a line is its own key. A line may come twice. */
  add<T extends ConfigNode>(child: T, key = child.line): T {
    if (!this.#children.has(key)) return this.set(key, child);
    const count = ((this.#repeats ??= new Map<string, number>()).get(key) ?? 1) + 1;
    this.#repeats.set(key, count);
    return this.set(`${key}\n${count}`, child);
  }

  /** Says whether it was a child. */
  delete(child: ConfigNode): boolean {
    const place = this.#children.get(child.key) === child ? child.key : twinPlace(child);
    if (this.#children.get(place) !== child) return false;
    this.#items = undefined;
    return this.#children.delete(place);
  }

  /** The children whose line begins with these whole words. With a space after them, more words must follow. */
  startingWith(words: string): ConfigNode[] {
    if (!this.#index) {
      this.#index = new WordIndex();
      for (const [place, { line }] of this.#children) this.#index.add(place, line);
    }
    const places = this.#index.find(words.trimEnd());
    if (places.length === 0) return [];
    const lead = words.endsWith(" ") ? words : `${words} `;
    const found = new Set<ConfigNode>();
    for (const place of places) {
      const child = this.#children.get(place);
      if (child && (child.line === words || child.line.startsWith(lead))) found.add(child);
    }
    return [...found];
  }

  /** The children that may have, at any depth, a line which begins with one of `leads`. No other has one. */
  holding(leads: readonly string[]): ConfigNode[] {
    const children = this.#children;
    if (!this.#holders) {
      this.#holders = new HolderIndex();
      for (const [place, child] of children) child.#listIn(this.#holders, place);
    }
    return this.#holders.find(leads).flatMap((place) => children.get(place) ?? []);
  }

  /** Those of them that are `sections`. */
  sectionsHolding(leads: readonly string[]): ConfigNode[] {
    if (this.#children.size === 0 || !this.#sections) return [];
    return this.holding(leads).filter(({ context }) => context !== UNKNOWN);
  }

  /** The same line, with these children in place of its own. */
  with(children: readonly ConfigNode[] = NO_ITEMS): ConfigNode {
    const copy = this.blank();
    copy.key = this.key;
    copy.free = this.free;
    copy.member = this.member;
    copy.tail = this.tail;
    copy.source = this.source;
    copy.written = this.written;
    for (const child of children) copy.adopt(child);
    return copy;
  }

  /** Its sections are copied only when they are reached, so the original must stay as it is from now on. */
  clone(): ConfigNode {
    const copy = this.with();
    if (this.isEmpty) return copy;
    copy.#toCopy = this.#toCopy ?? this.items;
    copy.#items = copy.#byPlace = undefined;
    copy.#repeats = this.#repeats && new Map();
    return copy;
  }

  /** Adds a child that has its key already. */
  adopt(child: ConfigNode): void {
    this.setBeside(child.key, child);
  }

  protected blank(): ConfigNode {
    return new ConfigNode(this.line, this.context, this.shown);
  }

  get #children(): Map<string, ConfigNode> {
    if (this.#byPlace) return this.#byPlace;
    const { items } = this;
    this.#byPlace = NONE;
    for (const child of items) this.adopt(child);
    return this.#byPlace;
  }

  #listIn(index: HolderIndex, place: string): void {
    (this.#listedIn ??= []).push({ index, place });
    index.addPlace(place, this.isGroup);
    for (const { line, context } of this.#toCopy ?? this.items) index.add(place, line, context !== UNKNOWN);
  }

  #put<T extends ConfigNode>(place: string, child: T): T {
    if (this.#children === NONE) this.#byPlace = new Map();
    this.#children.set(place, child);
    this.#items = undefined;
    if (child.context !== UNKNOWN) (this.#sections ??= new Set()).add(child);
    this.#index?.add(place, child.line);
    if (this.#holders) child.#listIn(this.#holders, place);
    if (this.#listedIn)
      for (const each of this.#listedIn) each.index.add(each.place, child.line, child.context !== UNKNOWN);
    return child;
  }
}

const twinPlace = ({ line }: ConfigNode): string => `${line}\n`;

/** The section of `root` that stands where the last of `path` does in its own tree. `path` begins with a root. */
export function sectionAt(root: ConfigNode | undefined, path: readonly ConfigNode[]): ConfigNode | undefined {
  let section = root;
  for (let depth = 1; section && depth < path.length; depth++)
    section = section.same(path[depth]!) ?? section.get(path[depth]!.key);
  return section;
}
