import { EventEmitter } from "eventemitter3";
import type { Mapping } from "../data/value.ts";

export interface BusEvent {
  tag: string;
  data: Mapping;
}

/** The master's events. Nothing is kept: a listener hears what is published while it listens. */
export interface Bus {
  publish(tag: string, data: Mapping): void;
  /** Returns the way to stop listening. */
  subscribe(listener: (event: BusEvent) => void): () => void;
}

export function localBus(): Bus {
  const emitter = new EventEmitter<{ event: [BusEvent] }>();
  return {
    publish: (tag, data) => void emitter.emit("event", { tag, data: { ...data, _stamp: stamp() } }),
    subscribe(listener) {
      emitter.on("event", listener);
      return () => void emitter.off("event", listener);
    },
  };
}

/** UTC, in Salt's form. */
export function stamp(): string {
  return new Date().toISOString().replace("Z", "000");
}
