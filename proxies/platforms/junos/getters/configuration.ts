// The committed configuration, as XML.
import { CommandError } from "brine";
import type { XmlElement } from "brine";
import type { DeviceReader } from "brine/platform";
import { askXml, within } from "../xml.ts";

/** Lists, which the command line shows only as part of their parent. */
const LISTS = /\/(user|group|instance|policy-statement)$/;

interface Options {
  /** False leaves out what comes from groups, and shows the `apply-groups` statements. */
  inherits?: boolean;
  keepsInactive?: boolean;
}

/** Parses the elements at a path such as `system/ntp`. */
export function askConfig<T>(
  device: DeviceReader,
  path: string,
  parse: (found: XmlElement[]) => T,
  { inherits = true, keepsInactive = false }: Options = {},
): Promise<T> {
  const filter = path
    .split("/")
    .reduceRight((inner, name) => (inner ? `<${name}>${inner}</${name}>` : `<${name}/>`), "");
  const attributes = `database="committed"${inherits ? ' inherit="inherit"' : ""}`;
  const words = path.replace(LISTS, "").replaceAll("/", " ");
  const request = {
    rpc: `<get-configuration ${attributes}><configuration>${filter}</configuration></get-configuration>`,
    cli: `show configuration ${words}${inherits ? " | display inheritance" : ""}`,
  };
  return askXml(device, request, ["configuration"], (roots) => {
    if (roots.some(isDenied))
      throw new CommandError(
        `permission denied for "${words}": the login needs the permission view-configuration`,
      );
    return parse(within(keepsInactive ? roots : roots.map(onlyActive), path));
  });
}

/** Junos puts a mark in place of what the login may not see, and reports no error. */
const isDenied = ({ text, children }: XmlElement): boolean =>
  text.trim() === "/* ACCESS-DENIED */" || children.some(isDenied);

const hasInactive = ({ children }: XmlElement): boolean =>
  children.some((child) => child.attributes.inactive || hasInactive(child));

function onlyActive(element: XmlElement): XmlElement {
  if (!hasInactive(element)) return element;
  return {
    ...element,
    children: element.children.filter((child) => !child.attributes.inactive).map(onlyActive),
  };
}
