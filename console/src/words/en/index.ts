import { events } from "../../../../src/words/en/events.ts";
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

// `insights.ts` is loaded with its page.
export const words = {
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
