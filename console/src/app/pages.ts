import {
  ChartColumn,
  History as Clock,
  Gauge,
  KeyRound,
  type LucideIcon,
  MailX,
  MessageSquareWarning,
  Radio,
  Repeat,
  Scale,
  ScrollText,
  Snowflake,
  Inbox as Tray,
  Users,
} from "lucide-react";
import type { ComponentType } from "react";
import { Inbox } from "../inbox/page.tsx";
import { Insights } from "../insights/lazy.tsx";
import { Appeals } from "../pages/appeals.tsx";
import { Audit } from "../pages/audit.tsx";
import { Budgets } from "../pages/budgets.tsx";
import { DeadLetters } from "../pages/dead-letters.tsx";
import { History, Live } from "../pages/history.tsx";
import { Holds } from "../pages/holds.tsx";
import { Keys } from "../pages/keys.tsx";
import { People } from "../pages/people.tsx";
import { Policy } from "../pages/policy.tsx";
import { Standing } from "../pages/standing.tsx";
import type { Words } from "../words/index.ts";

export interface PageEntry {
  /** One segment, such as `/audit`. */
  path: string;
  name: keyof Words["common"]["pages"];
  icon: LucideIcon;
  component: ComponentType;
  group: keyof Words["common"]["groups"];
  /** Listed only for admins and auditors. The server decides who may read it. */
  wholeTenant?: true;
}

/** Every page in the menu. The first three are also a phone's tabs. */
export const pages: readonly PageEntry[] = [
  { path: "/", name: "inbox", icon: Tray, component: Inbox, group: "review" },
  { path: "/live", name: "live", icon: Radio, component: Live, group: "review" },
  { path: "/history", name: "history", icon: Clock, component: History, group: "review" },
  { path: "/standing", name: "standing", icon: Repeat, component: Standing, group: "review" },
  { path: "/holds", name: "holds", icon: Snowflake, component: Holds, group: "review" },
  {
    path: "/appeals",
    name: "appeals",
    icon: MessageSquareWarning,
    component: Appeals,
    group: "review",
  },
  { path: "/policy", name: "policy", icon: Scale, component: Policy, group: "oversee" },
  { path: "/budgets", name: "budgets", icon: Gauge, component: Budgets, group: "oversee" },
  {
    path: "/insights",
    name: "insights",
    icon: ChartColumn,
    component: Insights,
    group: "oversee",
    wholeTenant: true,
  },
  {
    path: "/audit",
    name: "audit",
    icon: ScrollText,
    component: Audit,
    group: "oversee",
    wholeTenant: true,
  },
  {
    path: "/dead-letters",
    name: "deadLetters",
    icon: MailX,
    component: DeadLetters,
    group: "oversee",
    wholeTenant: true,
  },
  {
    path: "/people",
    name: "people",
    icon: Users,
    component: People,
    group: "access",
    wholeTenant: true,
  },
  {
    path: "/keys",
    name: "keys",
    icon: KeyRound,
    component: Keys,
    group: "access",
    wholeTenant: true,
  },
];
