let lastMicros = 0;

/** A job id is its start time in UTC, to the microsecond. No two from one process are the same. */
export function newJid(): string {
  lastMicros = Math.max(lastMicros + 1, Date.now() * 1000);
  return jidAt(Math.floor(lastMicros / 1000), lastMicros % 1000);
}

export function jidAt(millis: number, micros = 0): string {
  return new Date(millis).toISOString().replace(/\D/g, "") + String(micros).padStart(3, "0");
}

export function startOf(jid: string): Date {
  return new Date(jid.replace(/^(....)(..)(..)(..)(..)(..)(...).*/, "$1-$2-$3T$4:$5:$6.$7Z"));
}
