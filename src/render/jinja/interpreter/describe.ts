// How messages name an expression.
import type { Expression } from "../syntax/ast.ts";

/** How a message names the variable that is printed, filters aside. */
export function nameOf(node: Expression): string | undefined {
  if (node.type === "filter") return nameOf(node.target);
  return sourceOf(node) === "(...)" ? undefined : describe(node);
}

export function describe(node: Expression): string {
  return `'${sourceOf(node)}'`;
}

/** An expression by its names and literal keys alone, since any value may be a secret. */
function sourceOf(node: Expression): string {
  if (node.type === "name") return node.name;
  if (node.type === "attribute") return `${sourceOf(node.target)}.${node.name}`;
  if (node.type === "call") return `${sourceOf(node.target)}(...)`;
  if (node.type !== "item") return "(...)";
  const key = node.key.type === "literal" ? node.key.value : null;
  if (typeof key === "number") return `${sourceOf(node.target)}[${key}]`;
  if (typeof key === "string" && /^[\w./:-]{1,60}$/.test(key)) return `${sourceOf(node.target)}["${key}"]`;
  return `${sourceOf(node.target)}[${sourceOf(node.key)}]`;
}
