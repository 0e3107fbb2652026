// Parsed XML, and what is done with it. The parser itself is in xml.ts, which loads on first use.
import { ArgumentError } from "../base/errors.ts";

export interface XmlElement {
  /** Without its prefix. */
  name: string;
  /** "" for none. */
  namespace: string;
  /** By name as written (`nc:operation`), with the `xmlns` declarations. */
  attributes: Record<string, string>;
  children: XmlElement[];
  /** All the text directly inside it, untrimmed. */
  text: string;
}

const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\r": "&#13;",
};

/** For an element's text, or an attribute in double quotes. */
export function escapeXml(text: string): string {
  const bad = NOT_XML.exec(text);
  if (!bad) return text.replace(/[&<>"\r]/g, (character) => ESCAPES[character]!);
  const code = bad[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const line = text.slice(0, bad.index).split("\n").length;
  throw new ArgumentError(`line ${line} has the character U+${code}, which XML cannot carry`);
}

/** The elements at a path of names, such as `a/b`, below `from`. A step `**` stands for any depth, none included. */
export function findXml(from: XmlElement | undefined, path: string): XmlElement[] {
  let found = from ? [from] : [];
  let atAnyDepth = false;
  for (const step of path.split("/")) {
    if (step !== "**") {
      const next: XmlElement[] = [];
      for (const each of found) addChildren(each, step, atAnyDepth, next);
      found = next;
    }
    atAnyDepth = step === "**";
  }
  if (atAnyDepth) return found.flatMap((each) => withDescendants(each, []));
  return found;
}

/** The trimmed text of the first element at that path. */
export function xmlText(from: XmlElement | undefined, path: string): string | undefined {
  return findXml(from, path)[0]?.text.trim();
}

function addChildren({ children }: XmlElement, name: string, atAnyDepth: boolean, found: XmlElement[]): void {
  for (const child of children) if (child.name === name) found.push(child);
  if (atAnyDepth) for (const child of children) addChildren(child, name, true, found);
}

function withDescendants(element: XmlElement, found: XmlElement[]): XmlElement[] {
  found.push(element);
  for (const child of element.children) withDescendants(child, found);
  return found;
}
