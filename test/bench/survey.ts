// All that is measured of a fleet of one size. Each size is run once, whichever measurements ask for it.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Fleet } from "./fleet.ts";
import { busySeconds, mebibytes, median, milliseconds } from "./support.ts";

const RUNS = 5;
const SETTLE_SECONDS = 30;
/** Two rounds of the check that each proxy makes of its device. */
const IDLE_SECONDS = 120;
const SPAN_SECONDS = 10;

const surveys = new Map();

export function survey(size) {
  if (!surveys.has(size)) surveys.set(size, Fleet.with(size, measure));
  return surveys.get(size);
}

async function measure(fleet) {
  // The first start makes and accepts the keys.
  await fleet.start();
  const start = await fleet.start();
  const logins = await fleet.logins();
  const each = (read) => ({ master: read(fleet.pids.master), proxy: read(fleet.pids.proxy) });
  let peak = 0;
  const repeat = async (work) => {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      times.push(await work());
      peak = Math.max(peak, sum(each(mebibytes)));
    }
    return median(times);
  };
  const ping = await repeat(() => fleet.ping());
  const command = await repeat(() => fleet.showVersion());
  const refresh = await repeat(() => fleet.refresh());
  const answers = [];
  const bystander = await fleet.site.startProxy("bystander");
  await fleet.refresh((work) => probing(fleet, work, answers));
  await bystander.stop();
  await pause(SETTLE_SECONDS * 1000);
  const memory = each(mebibytes);
  const idle = fleet.ids.length < 10_000 ? undefined : await idleLoad(() => each(busySeconds));
  assert.equal(await fleet.logins(), logins, "a device was logged in to again");
  return { start, ping, command, refresh, answers, memory, peak, idle };
}

export const sum = ({ master, proxy }) => master + proxy;

/** For as long as `work` takes, times a whole job on a proxy of its own, again and again. */
async function probing(fleet, work, answers) {
  let isDone = false;
  void work.catch(() => {}).then(() => (isDone = true));
  while (!isDone) {
    answers.push(await milliseconds(() => fleet.site.call("bystander", "test.ping")));
    await pause(20);
  }
  return work;
}

/** `median` is that of both together over shorter spans, and so leaves out a collection of the whole heap. */
async function idleLoad(read) {
  const readings = [read()];
  while (readings.length <= IDLE_SECONDS / SPAN_SECONDS)
    readings.push(await pause(SPAN_SECONDS * 1000).then(read));
  const percent = (name) => (100 * (readings.at(-1)[name] - readings[0][name])) / IDLE_SECONDS;
  const spans = readings.slice(1).map((now, at) => (100 * (sum(now) - sum(readings[at]))) / SPAN_SECONDS);
  return { master: percent("master"), proxy: percent("proxy"), seconds: IDLE_SECONDS, median: median(spans) };
}
