// Panning and zooming the map, by pointer, wheel, pinch and keys.
import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { MapLayout, MapPoint } from "./layout.ts";

/** The map's point that is in the middle. */
type Camera = MapPoint & { scale: number };

const MARGIN = 28;
const [MAX_FIT, MAX_SCALE, READABLE] = [1.15, 2.5, 0.5];
const [ZOOM_STEP, PAN_STEP, DRAG_FROM] = [1.4, 60, 5];

export interface Viewport {
  transform: string;
  isFitted: boolean;
  zoomIn: () => void;
  zoomOut: () => void;
  fit: () => void;
  /** Brings a point into sight, large enough to read. */
  reveal: (point: MapPoint) => void;
  handlers: Record<string, (event: never) => void>;
}

export function useViewport(frame: RefObject<HTMLElement | null>, { width, height }: MapLayout): Viewport {
  const size = useSignal({ x: 0, y: 0 });
  const moved = useSignal<Camera | undefined>();
  const pointers = useRef(new Map<number, MapPoint>()).current;
  const travel = useRef(0);
  useLayoutEffect(() => {
    const element = frame.current!;
    const measure = (): void => void (size.value = { x: element.clientWidth, y: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const fitted = (): Camera => {
    const scales = [(size.value.x - 2 * MARGIN) / width, (size.value.y - 2 * MARGIN) / height];
    return { x: width / 2, y: height / 2, scale: Math.max(0.01, Math.min(MAX_FIT, ...scales)) };
  };
  const camera = (): Camera => moved.value ?? fitted();
  const fit = (): void => void (moved.value = undefined);
  /** No further than until the map's edge is well inside the frame. */
  const moveTo = (x: number, y: number, scale: number): void => {
    const within = (wanted: number, length: number, room: number): number => {
      const edge = Math.min(length / 4, room / scale / 3);
      return Math.min(length - edge, Math.max(edge, wanted));
    };
    moved.value = { x: within(x, width, size.value.x), y: within(y, height, size.value.y), scale };
  };
  const pan = (dx: number, dy: number): void => {
    const { x, y, scale } = camera();
    moveTo(x - dx / scale, y - dy / scale, scale);
  };
  /** What is under `at`, a point of the window, stays there. */
  const zoom = (factor: number, at?: MapPoint): void => {
    const { x, y, scale } = camera();
    const next = Math.min(MAX_SCALE, scale * factor);
    if (next <= fitted().scale && factor < 1) return fit();
    const area = frame.current!.getBoundingClientRect();
    const [dx, dy] = at ? [at.x - area.x - area.width / 2, at.y - area.y - area.height / 2] : [0, 0];
    moveTo(x + dx / scale - dx / next, y + dy / scale - dy / next, next);
  };
  const reveal = (point: MapPoint): void => {
    const { x, y, scale } = camera();
    const isInSight =
      2 * scale * Math.abs(point.x - x) < size.value.x && 2 * scale * Math.abs(point.y - y) < size.value.y;
    if (!isInSight || scale < READABLE) moveTo(point.x, point.y, Math.max(scale, 0.9));
  };
  const [zoomIn, zoomOut] = [() => zoom(ZOOM_STEP), () => zoom(1 / ZOOM_STEP)];
  const keys: Record<string, () => void> = {
    ...{ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit },
    ArrowLeft: () => pan(PAN_STEP, 0),
    ArrowRight: () => pan(-PAN_STEP, 0),
    ArrowUp: () => pan(0, PAN_STEP),
    ArrowDown: () => pan(0, -PAN_STEP),
  };
  const release = ({ pointerId }: PointerEvent): void => void pointers.delete(pointerId);

  const handlers = {
    onKeyDown(event: KeyboardEvent) {
      const act = keys[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    },
    onWheel(event: WheelEvent) {
      // With all of the map in sight, the wheel scrolls on down the page, and back up.
      if (!moved.value && !event.ctrlKey && (event.deltaY >= 0 || scrollY > 0)) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
      zoom(Math.exp(-Math.max(-150, Math.min(150, pixels)) / 400), event);
    },
    onPointerDown({ pointerId, button, isPrimary, x, y }: PointerEvent) {
      if (isPrimary) [travel.current] = [0, pointers.clear()];
      if (button === 0) pointers.set(pointerId, { x, y });
    },
    onPointerMove({ pointerId, buttons, x, y }: PointerEvent) {
      const last = pointers.get(pointerId);
      if (!last || buttons === 0) return;
      pointers.set(pointerId, { x, y });
      if ((travel.current += Math.hypot(x - last.x, y - last.y)) < DRAG_FROM) return;
      frame.current!.setPointerCapture(pointerId);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (!other) return pan(x - last.x, y - last.y);
      zoom(
        Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1),
        other,
      );
    },
    onPointerUp: release,
    onPointerCancel: release,
    onDragStart: (event: Event) => event.preventDefault(),
    onClick(event: MouseEvent) {
      // A drag chooses nothing, nor does a second click, which may land on what the first has opened.
      if (event.detail > 1 || (event.detail > 0 && travel.current >= DRAG_FROM)) event.preventDefault();
    },
  };
  const { x, y, scale } = camera();
  const transform = `translate(${size.value.x / 2 - x * scale} ${size.value.y / 2 - y * scale}) scale(${scale})`;
  return { transform, isFitted: !moved.value, zoomIn, zoomOut, fit, reveal, handlers };
}
