import { log } from "../../../base/log.ts";
import { ALL } from "./channel.ts";
import type { PeerChannel } from "./channel.ts";

/** Longer than a master takes to notice a dead NATS server and find another. */
const MISSED_HEARTBEATS = 8;
const LIST_SECONDS = 3;

/** Another master that is running. */
export interface ClusterMember {
  readonly token: string;
  readonly name: string;
  /** The ids whose links it holds, each with the stamp of its sign-in. */
  links: Map<string, number>;
  /** Of its last update. */
  serial: number;
  /** False from a gap in its updates until it has listed all its links again. */
  isWhole: boolean;
  missedHeartbeats: number;
}

interface LinkUpdate {
  name: string;
  serial: number;
  /** A stamp of null says that the link has ended. */
  links: [id: string, stamp: number | null][];
  isWhole?: boolean;
  isLast?: boolean;
}

/**
 * Which master holds each minion's link. Each announces its own changes, numbered, and at least once a second; one
 * that finds a gap asks for the whole list. It is in memory only, so it works while the store chooses a leader.
 */
export class LinkDirectory {
  readonly members = new Map<string, ClusterMember>();
  /** Told when an id that has a link here has since signed in on another master. */
  onMoved: (id: string) => void = () => {};
  /** Told of the ids whose links were on a master that has gone. */
  onLost: (ids: string[]) => void = () => {};
  /** With the serial of the update that first told of each. */
  private readonly own = new Map<string, { stamp: number; serial: number }>();
  private readonly changes = new Map<string, number | null>();
  private serial = 0;
  private hasLeft = false;

  constructor(
    private readonly channel: PeerChannel,
    private readonly name: string,
  ) {
    channel.serve<LinkUpdate>("links", (update, from) => this.onUpdate(update, from));
    channel.serve("list", () => this.announce({ isWhole: true }));
  }

  /** Those whose links are here. */
  ids(): string[] {
    return [...this.own.keys()];
  }

  /** Resolves once each of these masters has listed its links, or is found not to answer. */
  async greet(tokens: string[]): Promise<void> {
    this.announce({ isWhole: true });
    await Promise.allSettled(tokens.map((token) => this.channel.call(token, "list", null, LIST_SECONDS)));
  }

  /** Of several that claim an id, the one where it signed in last. */
  holderOf(id: string): ClusterMember | undefined {
    let [holder, latest]: [ClusterMember | undefined, number] = [undefined, 0];
    for (const member of this.members.values()) {
      const stamp = member.links.get(id) ?? 0;
      if (stamp > latest) [holder, latest] = [member, stamp];
    }
    return holder;
  }

  /** Whether the link that `id` has here is one that our updates up to `serial` told of. */
  heldSince(id: string, serial: number): boolean {
    return (this.own.get(id)?.serial ?? Infinity) <= serial;
  }

  arrived(id: string): void {
    // Later than the claim that it replaces, even if this machine's clock is behind.
    const stamp = Math.max(Date.now(), (this.holderOf(id)?.links.get(id) ?? 0) + 1);
    this.own.set(id, { stamp, serial: this.serial + 1 });
    this.note(id, stamp);
  }

  left(id: string): void {
    if (this.own.delete(id)) this.note(id, null);
  }

  /** Once a second, while NATS is connected. */
  heartbeat(): void {
    this.announce();
    for (const member of this.members.values())
      if (++member.missedHeartbeats > MISSED_HEARTBEATS)
        this.drop(member, `has been silent for ${MISSED_HEARTBEATS} s`);
  }

  /** If it is running after all, its next update brings it back. */
  drop(member: ClusterMember, why: string): void {
    if (this.members.get(member.token) !== member) return;
    this.members.delete(member.token);
    this.channel.forget(member.token);
    log.warning(`The master ${member.name} ${why}.`);
    this.onLost([...member.links.keys()]);
  }

  leave(): void {
    this.announce({ isLast: true });
    this.hasLeft = true;
  }

  private note(id: string, stamp: number | null): void {
    if (this.changes.size === 0) setImmediate(() => this.changes.size > 0 && this.announce());
    this.changes.set(id, stamp);
  }

  private announce(marks: Pick<LinkUpdate, "isWhole" | "isLast"> = {}): void {
    if (this.hasLeft) return;
    const links = marks.isWhole ? [...this.own].map(([id, { stamp }]) => [id, stamp]) : [...this.changes];
    this.changes.clear();
    this.channel.tell(ALL, "links", { name: this.name, serial: ++this.serial, links, ...marks });
    this.channel.flush();
  }

  private onUpdate({ name, serial, links, isWhole, isLast }: LinkUpdate, token: string): void {
    let member = this.members.get(token);
    if (isLast) return member && this.drop(member, "has stopped");
    if (!member) {
      member = { token, name, links: new Map(), serial, isWhole: false, missedHeartbeats: 0 };
      this.members.set(token, member);
      log.info(`The master ${name} is in the cluster.`);
    }
    member.isWhole = isWhole === true || (member.isWhole && serial === member.serial + 1);
    [member.serial, member.missedHeartbeats] = [serial, 0];
    if (isWhole) member.links = new Map();
    if (!member.isWhole) this.channel.tell(token, "list", null);
    for (const [id, stamp] of links) {
      if (stamp === null) member.links.delete(id);
      else member.links.set(id, stamp);
      const mine = this.own.get(id)?.stamp ?? Infinity;
      if (stamp !== null && (stamp > mine || (stamp === mine && token > this.channel.token)))
        this.onMoved(id);
    }
  }
}
