// Random YAML in every style, most of it valid, and some of it damaged.
import type { Random } from "../../support/random.ts";

const SCALARS = ["a", "b", "k", "x y", "a:b", "-a", "a#b", "'q r'", "'i''s'", '"d\\n e"', "*x0"];
const MARKS = [..."-?:,[]{}#&*|>'\" \n", ": ", "- ", " #", "\n  ", "\n...\n"];

export function yamlText(random: Random): string {
  let [anchors, keys] = [0, 0];
  const scalar = (): string => random.pick(SCALARS);
  const key = (): string => random.pick([`k${keys++}`, `'k ${keys++}'`]);
  const anchor = (): string => (random.chance(0.15) ? ` &x${anchors++}` : "");

  const flow = (depth: number, indent: string): string => {
    const some = (entry: () => string): string =>
      random.many(0, 3, () => random.pick([" ", "", `\n${indent} `, ` # c\n${indent} `]) + entry()).join(",");
    const item = (): string => flow(depth - 1, indent);
    const pair = (): string => `${key()}${random.pick([": ", " : "])}${item()}`;
    if (depth === 0 || random.chance(0.4)) return scalar();
    return random.chance(0.5) ? `[${some(random.pick([item, item, pair]))}]` : `{${some(pair)}}`;
  };

  const node = (depth: number, indent: string): string => {
    const inner = (): string => node(depth - 1, indent + random.pick([" ", "  ", "   "]));
    const lines = (line: () => string): string =>
      random.many(1, 3, () => `${random.pick(["", "", "", "\n"])}\n${indent}${line()}`).join("");
    const leaves = [
      () => ` ${scalar()}${random.pick(["", " # c"])}`,
      () => ` a${lines(() => random.pick(["b", "- c", "d  e "]))}`,
      () => ` 'a ${lines(() => random.pick(["b ", "", " c''"]))} '`,
      () => ` "a ${lines(() => random.pick(["b", "\\ c", "\\t "]))} "`,
      () => ` ${flow(2, indent)}`,
      () =>
        ` ${random.pick(["|", ">", "|-", ">+"])}\n${indent}a${lines(() => random.pick([" a", "b c", "# d"]))}`,
    ];
    const branches = [
      () => lines(() => `${key()}:${inner()}`),
      () => lines(() => `-${inner()}`),
      () => lines(() => `${key()}:${lines(() => `-${inner()}`)}`),
      () => lines(() => `- ${key()}:${node(depth - 1, `${indent}   `)}\n${indent}  z: a`),
      () => lines(() => `? ${key()}\n${indent}:${inner()}`),
    ];
    return anchor() + random.oneOf(...(depth === 0 ? leaves : branches));
  };

  const text = `top:${node(random.below(3), " ")}\nend: a`;
  const at = random.below(text.length - 6);
  return `${random.chance(0.5) ? text : text.slice(0, at) + random.pick(MARKS) + text.slice(at + random.below(2))}\n`;
}
