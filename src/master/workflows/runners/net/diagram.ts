// Links as a drawing, for Graphviz or Mermaid. Nodes have ids of our own, so devices' text is only ever a label.
import { getOrCreate } from "../../../../base/maps.ts";
import type { CableStatus, LinkRow } from "../../../../client/results/topology.ts";
import { pair } from "./links.ts";
import type { Survey } from "./survey.ts";

type Row = LinkRow & { status?: CableStatus };
type NodeKind = "managed" | "unmanaged" | "unknown";

interface Graph {
  nodes: { id: string; label: string; kind: NodeKind }[];
  edges: { from: string; to: string; label: string; isDoubtful: boolean; isWrong: boolean }[];
}

/** Graphviz refuses a quoted text of more than 16 KiB. */
const LONGEST_LABEL = 300;

/** Harmless signs too, where they would begin a list, a block of code or a link, or make the line a `direction`. */
const MERMAID_SIGN = /[^\p{L}\p{N} ./(),-]|^[ -]|(?<=^\d+)[.)](?= |$)|(?<=www)\.|(?<=direction) /giu;

export const DIAGRAMS = { dot, mermaid };

export function graphOf(rows: Row[], { asked, unknown, names }: Survey): Graph {
  const nodes = new Map<string, Graph["nodes"][number]>();
  const idOf = (name: string, isManaged: boolean): string =>
    getOrCreate(nodes, pair(name, String(isManaged)), () => {
      const kind: NodeKind = !isManaged ? "unmanaged" : unknown.has(name) ? "unknown" : "managed";
      return { id: `n${nodes.size + 1}`, label: kind === "managed" ? name : `${name} (${kind})`, kind };
    }).id;
  for (const id of asked) idOf(id, true);
  const edges = rows.map((row) => {
    const marks = [row.status !== "ok" && row.status, row.one_sided && "one-sided"]
      .filter(Boolean)
      .join(", ");
    return {
      from: idOf(row.device, names.written(row.device) === row.device),
      to: idOf(row.neighbor, row.managed),
      label: `${row.interface} - ${row.neighbor_interface}${marks && ` (${marks})`}`,
      isDoubtful: row.one_sided === true || row.status === "missing" || row.status === "unknown",
      isWrong: row.status !== undefined && row.status !== "ok",
    };
  });
  return { nodes: [...nodes.values()], edges };
}

function dot({ nodes, edges }: Graph): string {
  // Graphviz reads entities and backslashes even between quotes.
  const quoted = (text: string): string =>
    `"${plain(text).replace(/[\\"]/g, "\\$&").replaceAll("&", "&amp;")}"`;
  const looks = { managed: "", unmanaged: ", style=dashed", unknown: ", color=red" };
  return [
    "graph topology {",
    "  node [shape=box];",
    ...nodes.map(({ id, label, kind }) => `  ${id} [label=${quoted(label)}${looks[kind]}];`),
    ...edges.map(
      ({ from, to, label, isDoubtful, isWrong }) =>
        `  ${from} -- ${to} [label=${quoted(label)}${isDoubtful ? ", style=dashed" : ""}${isWrong ? ", color=red" : ""}];`,
    ),
    "}",
  ].join("\n");
}

function mermaid({ nodes, edges }: Graph): string {
  // A label may hold HTML, Markdown, icons and directives, so all but harmless signs become entities.
  const quoted = (text: string): string =>
    `"${plain(text).replace(MERMAID_SIGN, (sign) => `#${sign.codePointAt(0)};`)}"`;
  const wrong = edges.flatMap(({ isWrong }, at) => (isWrong ? at : []));
  return [
    "graph LR",
    ...nodes.map(
      ({ id, label, kind }) => `  ${id}${kind === "unmanaged" ? `(${quoted(label)})` : `[${quoted(label)}]`}`,
    ),
    ...edges.map(
      ({ from, to, label, isDoubtful }) => `  ${from} ${isDoubtful ? "-.-" : "---"}|${quoted(label)}| ${to}`,
    ),
    ...(wrong.length > 0 ? [`  linkStyle ${wrong.join()} stroke:red`] : []),
  ].join("\n");
}

function plain(text: string): string {
  return [...text.replace(/[\p{Cc}\u2028\u2029\ufffe\uffff]/gu, " ")].slice(0, LONGEST_LABEL).join("");
}
