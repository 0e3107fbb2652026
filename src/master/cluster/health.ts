import { log } from "../../support/log.ts";
import { why } from "../store/nats/connection.ts";
import type { Nats } from "../store/nats/connection.ts";

const DISCONNECTED_BEATS = 4;
/** Every master sees an election alike, and moving proxies for one would gain nothing. */
const STORELESS_BEATS = 15;

/** Decides when this master is cut off. It counts beats, not seconds, so that its own pauses do not count. */
export class Health {
  readonly listeners: ((reason: string) => void)[] = [];
  private disconnected = 0;
  private storeless = 0;
  private trouble = "it does not answer";
  private isProbing = false;

  constructor(
    private readonly nats: Nats,
    private readonly probe: () => Promise<void>,
  ) {}

  beat(): void {
    const { nats } = this;
    this.disconnected = nats.outage ? this.disconnected + 1 : 0;
    if (++this.storeless > STORELESS_BEATS || this.disconnected > DISCONNECTED_BEATS) {
      const wasCutOff = nats.cutOff !== undefined;
      const reason = `the master ${nats.config.name} is cut off from its cluster (${nats.outage ?? this.trouble})`;
      nats.cutOff = reason;
      if (!wasCutOff) {
        log.error(`T${reason.slice(1)}. It takes no jobs and no proxies until that is mended.`);
        for (const listener of this.listeners) listener(reason);
      }
    }
    if (!this.isProbing) void this.check();
  }

  private async check(): Promise<void> {
    this.isProbing = true;
    try {
      await this.probe();
      if (this.nats.cutOff && !this.nats.core.isClosed()) log.info("This master is back in its cluster.");
      [this.storeless, this.nats.cutOff] = [0, undefined];
    } catch (error) {
      this.trouble = why(error);
    } finally {
      this.isProbing = false;
    }
  }
}
