import { events } from "../../../../src/words/pt-BR/events.ts";
import type { Words } from "../index.ts";
import { access } from "./access.ts";
import { action } from "./action.ts";
import { administration } from "./administration.ts";
import { appeals } from "./appeals.ts";
import { common } from "./common.ts";
import { deadLetters } from "./dead-letters.ts";
import { deciding } from "./deciding.ts";
import { groups } from "./groups.ts";
import { incident } from "./incident.ts";
import { lists } from "./lists.ts";
import { oversight } from "./oversight.ts";
import { passkeys } from "./passkeys.ts";
import { standing } from "./standing.ts";

export const words: Words = {
  access,
  action,
  administration,
  appeals,
  common,
  deadLetters,
  deciding,
  events,
  groups,
  incident,
  lists,
  oversight,
  passkeys,
  standing,
};
