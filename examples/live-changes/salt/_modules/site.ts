import { __opts__, __pillar__ } from "brine";

export function label() {
  return `${__opts__.id} in ${__pillar__.site}`;
}
