import assert from "node:assert/strict";
import { addSecret, MASK, maskSecrets } from "../../src/base/secrets/masker.ts";
import { median, milliseconds } from "./support.ts";

const SECRETS = 10_000;
/** They all begin alike, which is the hardest case for the index. */
const secret = (at) => `Secret-${at}-${(at * 2654435761) % 1e6}!`;

/** A config in which one line in a hundred has a secret. */
function config(lines) {
  return Array.from({ length: lines }, (_, at) =>
    at % 100
      ? ` ip address 10.${at % 256}.${at % 199}.1 255.255.255.0`
      : `tacacs-server key ${secret(at % SECRETS)}`,
  ).join("\n");
}

/** Each line is under a menu that may hold secrets, so none can be passed over. */
function routerOs(lines) {
  return Array.from({ length: lines }, (_, at) =>
    at % 100
      ? `add action=accept chain=forward comment="rule ${at}" dst-address=10.${at % 256}.0.0/24 protocol=tcp`
      : `/ppp secret\nadd name=user${at} password=${secret(at % SECRETS)}\n/ip firewall filter`,
  ).join("\n");
}

export async function measure() {
  const learning = await milliseconds(() => {
    for (let at = 0; at < SECRETS; at++) addSecret(secret(at));
  });
  const perMegabyte = async (lines, write = config) => {
    const [text, runs] = [write(lines), []];
    assert.equal(maskSecrets(text).split(MASK).length - 1, lines / 100);
    for (let run = 0; run < 5; run++) runs.push(await milliseconds(() => maskSecrets(text)));
    return median(runs) / (text.length / 1e6);
  };
  return [
    { what: "learning 10,000 secrets", value: learning, unit: "ms", target: 500 },
    { what: "masking them in 25,000 lines", value: await perMegabyte(25_000), unit: "ms/MB", target: 50 },
    { what: "masking them in 250,000 lines", value: await perMegabyte(250_000), unit: "ms/MB", target: 50 },
    {
      what: "masking them in 25,000 lines of RouterOS",
      value: await perMegabyte(25_000, routerOs),
      unit: "ms/MB",
      target: 50,
    },
  ];
}
