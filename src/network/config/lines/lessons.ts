// What a device has been seen to make of typed lines. A lesson holds only while the config shows what it showed then.
import { createHmac, randomBytes } from "node:crypto";
import { getOrCreate } from "../../../base/maps.ts";
import type { Lessons } from "../applier.ts";
import type { KnownForms } from "../indented/predict.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";

const MOST_LESSONS = 20_000;
const UNSHOWN = "\0unshown\0";

const negationOf = (line: string): string => `no ${line.replace(/^no /, "")}`;

export const wholeText = ({ line, free }: ConfigNode): string => [line, ...(free?.lines ?? [])].join("\n");

export class LearnedForms implements KnownForms {
  #knownSalt: string | undefined;
  readonly #forms: Map<string, string>;
  readonly #byDigest = new Map<ConfigNode, Map<string, ConfigNode>>();
  readonly #kin = new Map<ConfigNode | undefined, Map<string, string>>();
  #hasLearned = false;

  constructor(
    private readonly config: ConfigNode,
    lessons: Lessons | undefined,
  ) {
    this.#knownSalt = lessons?.salt;
    this.#forms = new Map(lessons?.forms);
  }

  get #salt(): string {
    return (this.#knownSalt ??= randomBytes(16).toString("base64"));
  }

  /** Undefined unless there is something new. */
  get lessons(): Lessons | undefined {
    return this.#hasLearned ? { salt: this.#salt, forms: [...this.#forms].slice(-MOST_LESSONS) } : undefined;
  }

  storedForm(path: ConfigNode[], line: string): ConfigNode | undefined {
    const stored = this.#lessonOn(path, line);
    const section = stored === undefined ? undefined : sectionAt(this.config, path);
    if (!section) return undefined;
    const byDigest = (): Map<string, ConfigNode> =>
      new Map(section.items.map((node) => [this.#digest(wholeText(node)), node]));
    return getOrCreate(this.#byDigest, section, byDigest).get(stored!);
  }

  leavesNothing(path: ConfigNode[], line: string): boolean {
    const stored = this.#lessonOn(path, line);
    return stored !== undefined && stored === this.#kinOf(sectionAt(this.config, path), line);
  }

  learnStoredForm(path: ConfigNode[], line: string, stored: ConfigNode): void {
    this.#learn(path, line, this.#digest(wholeText(stored)));
  }

  /** `section` is what the device showed after this negation. */
  learnLeftNothing(path: ConfigNode[], line: string, section: ConfigNode | undefined): void {
    this.#learn(path, line, this.#kinOf(section, line));
  }

  /** Whether the device took this line before, and showed nothing for it. That does not say that it is in effect. */
  didNotShow(path: ConfigNode[], line: string): boolean {
    const stored = this.#lessonOn(path, UNSHOWN + line);
    return stored !== undefined && stored === this.#kinOf(sectionAt(this.config, path), negationOf(line));
  }

  learnDidNotShow(path: ConfigNode[], line: string, section: ConfigNode | undefined): void {
    this.#learn(path, UNSHOWN + line, this.#kinOf(section, negationOf(line)));
  }

  learnShowed(path: ConfigNode[], line: string): void {
    if (this.#lessonOn(path, UNSHOWN + line) === undefined) return;
    this.#forms.delete(this.#nameOf(path, UNSHOWN + line));
    this.#hasLearned = true;
  }

  #lessonOn(path: ConfigNode[], line: string): string | undefined {
    return this.#forms.size === 0 ? undefined : this.#forms.get(this.#nameOf(path, line));
  }

  #learn(path: ConfigNode[], line: string, stored: string): void {
    const name = this.#nameOf(path, line);
    if (this.#forms.get(name) === stored) return;
    this.#forms.delete(name);
    this.#forms.set(name, stored);
    this.#hasLearned = true;
  }

  #nameOf(path: ConfigNode[], line: string): string {
    return this.#digest([...path.map((node) => node.key), line].join("\0"));
  }

  /** All that a negation could be about: what begins as it does, however abbreviated. */
  #kinOf(section: ConfigNode | undefined, negation: string): string {
    const [, first = "", second = ""] = negation.toLowerCase().split(/[ -]/);
    const lead = `${first} ${/^[a-z]*/.exec(second)![0]}`;
    return getOrCreate(
      getOrCreate(this.#kin, section, () => new Map<string, string>()),
      lead,
      () => {
        const pattern = new RegExp(
          `^(?:no )?${lead.replace(/[^\w ]/g, "\\$&").replace(" ", "\\w*(?:$|[ -]")})`,
          "i",
        );
        const kin =
          section?.items.filter((node) => !node.isHidden && (node.line === "" || pattern.test(node.line))) ??
          [];
        const textOf = (node: ConfigNode): string[] =>
          node.isGroup ? node.items.map(({ shown }) => shown) : [node.line];
        return this.#digest(["\0", ...kin.flatMap(textOf)].join("\n"));
      },
    );
  }

  #digest(text: string): string {
    return createHmac("sha256", this.#salt).update(text).digest("base64").slice(0, 22);
  }
}
