import { EventEmitter } from "eventemitter3";
import type { Mapping } from "../data/value.ts";

/** The reactions that an event or a job follows from. */
export interface Cause {
  /** Names the event that began the chain. */
  root: string;
  steps: string[];
  /** How often a step has come round again. */
  repeats: number;
}

export interface BusEvent {
  tag: string;
  data: Mapping;
  cause?: Cause;
}

/** The master's events. Nothing is kept: a listener hears what is published while it listens. */
export interface Bus {
  publish(tag: string, data: Mapping, cause?: Cause): void;
  /** Returns the way to stop listening. */
  subscribe(listener: (event: BusEvent) => void): () => void;
}

export function localBus(): Bus {
  const emitter = new EventEmitter<{ event: [BusEvent] }>();
  return {
    publish: (tag, data, cause) =>
      void emitter.emit("event", { tag, data: { ...data, _stamp: stamp() }, cause }),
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
