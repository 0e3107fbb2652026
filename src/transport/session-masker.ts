import { currentOwners, lineMasker, MASK, maskSecrets, setSecretRules } from "../base/secrets/masker.ts";
import type { SecretRules } from "../base/secrets/masker.ts";

/** The masker for one session. A device's bytes arrive outside any job, so it remembers whose session that is. */
export class SessionMasker {
  readonly #owners = currentOwners();
  /** Few sessions have a transcript. */
  readonly #lines: Partial<Record<">" | "<", (line: string) => string>> = {};

  /** `logins` are hidden wherever they stand, however ordinary: a device may echo what it was asked for. */
  constructor(private readonly logins: readonly string[]) {}

  /** From now on, all text about this minion is masked by its platform's own patterns too. */
  follow(rules: SecretRules): void {
    setSecretRules([rules], this.#owners);
  }

  command(text: string): string {
    return maskSecrets(text, this.#owners);
  }

  reply(text: string): string {
    return this.#withoutLogins(this.command(text));
  }

  /** The next line of a transcript, which may be in a section that an earlier one opened. */
  next(kind: ">" | "<", line: string): string {
    return this.#withoutLogins((this.#lines[kind] ??= lineMasker(this.#owners))(line));
  }

  #withoutLogins(text: string): string {
    return this.logins.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }
}
