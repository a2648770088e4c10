import { gate } from "./001-gate.ts";
import { outbox } from "./002-outbox.ts";
import { oversight } from "./003-oversight.ts";
import { retention } from "./004-retention.ts";
import { appeals } from "./005-appeals.ts";
import { decisions } from "./006-decisions.ts";
import { machine } from "./007-machine.ts";
import { origins } from "./008-origins.ts";
import { standing } from "./009-standing.ts";
import { administration } from "./010-administration.ts";
import type { Migration } from "./migration.ts";

/** A store's version is how many of these it has run. A released one is never edited. */
export const migrations: readonly Migration[] = [
  gate,
  outbox,
  oversight,
  retention,
  appeals,
  decisions,
  machine,
  origins,
  standing,
  administration,
];
