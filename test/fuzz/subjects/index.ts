import type { Subject } from "../subject.ts";
import { config } from "./config.ts";
import { link, localSocket, netconf, saltLink, terminal } from "./frames.ts";
import { jinja } from "./jinja.ts";
import { regex, target, textfsm } from "./patterns.ts";
import { json, xml, yaml } from "./values.ts";

export const SUBJECTS: Record<string, Subject> = {
  jinja,
  yaml,
  json,
  xml,
  regex,
  target,
  textfsm,
  config,
  netconf,
  terminal,
  link,
  "salt-link": saltLink,
  "local-socket": localSocket,
};
