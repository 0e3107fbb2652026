import ssh2 from "ssh2";

/** A new ed25519 key pair in OpenSSH's format. */
export function generateKey(): { private: string; public: string } {
  for (;;) {
    // ssh2 drops a key's leading zero bytes, and then cannot read what it wrote.
    const pair = ssh2.utils.generateKeyPairSync("ed25519");
    const halves = [pair.private, pair.public];
    if (halves.every((half) => !(ssh2.utils.parseKey(half) instanceof Error))) return pair;
  }
}

let shared: string | undefined;

/** One key for all the routers of a process, so that starting thousands is cheap. */
export function sharedHostKey(): string {
  return (shared ??= generateKey().private);
}
