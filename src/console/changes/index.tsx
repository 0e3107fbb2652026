import "./changes.css";
import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";
import { NewPlan } from "./create.tsx";
import { DriftPage } from "./drift.tsx";
import { PlanList } from "./list.tsx";
import { PlanPage } from "./plan.tsx";

export function ChangesArea({ path }: { path: string[] }): VNode {
  const [first, id] = path;
  if (path.length === 0) return <PlanList />;
  if (path.length === 1 && first === "new") return <NewPlan />;
  if (path.length === 1 && first === "drift") return <DriftPage />;
  if (path.length === 2 && first === "plans") return <PlanPage key={id} id={id!} />;
  return <NotFound />;
}
