import { extname } from "node:path";
import { fileURLToPath } from "node:url";

/** This program, for the settings of another that is to start it. */
export const mainProgram = fileURLToPath(
  new URL(`main${extname(import.meta.url)}`, import.meta.url),
);
