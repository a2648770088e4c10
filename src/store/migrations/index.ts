import { gate } from "./001-gate.ts";
import { outbox } from "./003-outbox.ts";
import { oversight } from "./004-oversight.ts";
import { retention } from "./005-retention.ts";
import { appeals } from "./006-appeals.ts";
import type { Migration } from "./migration.ts";

/** A store's version is how many of these it has run. A released one is never edited. */
export const migrations: readonly Migration[] = [gate, outbox, oversight, retention, appeals];
