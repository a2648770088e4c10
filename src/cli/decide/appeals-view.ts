import { Option } from "commander";
import type { Appeal, Explanation } from "../../actions/appeal-view.ts";
import { shownState } from "../../actions/state.ts";
import { type Locale, locales } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import { card, type Row } from "../card.ts";
import { localTime } from "./action-view.ts";

export function localeOption(): Option {
  return new Option("--locale <name>", "the language of the explanation").choices(locales);
}

export function appealView(appeal: Appeal, locale: Locale = "en"): string {
  const { action, state, overdue, answer, explanation } = appeal;
  const late = state === "open" ? ", overdue" : ", answered late";
  const heading = card(`${action.id}  ${state}${overdue ? late : ""}`, [
    ["Summary", action.summary],
    ["Decision", explanation?.decision],
    ["Why", explanation?.why],
    ["Agent", action.agent],
    ["Action", shownState(action.state, action.decision === "observe")],
    ["Requester", appeal.requester],
    ["They say", appeal.reason?.split("\n")],
    ["Filed", localTime(appeal.filedAt)],
    ["Answer by", `${localTime(appeal.answerBy)} (${appeal.role})`],
    ["Answered", answer && `${localTime(answer.at)} by ${answer.by}`],
    ["Answer", answer?.reason?.split("\n")],
    ["Link", appeal.url],
  ]);
  return [heading, ...explanationView(explanation ?? {}, locale)].join("\n");
}

export function explanationView(
  { rules = [], inputs = [] }: Partial<Explanation>,
  locale: Locale,
): string[] {
  const { labels } = words[locale].pack;
  const sections: [string, Row[]][] = [
    [labels.inputs, inputs.map(({ name, value }) => [name, value.split("\n")])],
    [labels.rules, rules.map(({ text, decided }) => [decided ? labels.decided : "-", text])],
  ];
  return sections.filter(([, rows]) => rows.length > 0).map(([title, rows]) => card(title, rows));
}
