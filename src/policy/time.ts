import { memoized } from "../memo.ts";

/** A date or time as someone wrote it. */
export interface Moment {
  /** Epoch milliseconds. With no zone, it is in UTC. */
  at: number;
  /** The day as written, as YYYY-MM-DD. Absent for an epoch number. */
  day?: string | undefined;
  hasClock: boolean;
}

/** `cause` ends the sentence that starts with the value. Without one, it looks like no date. */
export interface Unread {
  cause?: string | undefined;
}

type Day = readonly [year: number, month: number, day: number];

const LONGEST = 100;
/** 1973 to 2286. Seconds and milliseconds in that span cannot be taken for each other. */
const [firstSecond, lastSecond] = [1e8, 1e10];

const monthNames = [
  "january february march april may june july august september october november december",
  "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
].map((names) => names.split(" "));
const weekdayNames = [
  "sunday monday tuesday wednesday thursday friday saturday",
  "domingo segunda terca quarta quinta sexta sabado",
].map((names) => names.split(" "));
const fillers = new Set(["of", "the", "at", "de", "as", "feira"]);

/** Hours from UTC. Most other abbreviations, such as CST, IST and BST, name several zones. */
const zones = new Map(
  Object.entries({ z: 0, ut: 0, utc: 0, gmt: 0, brt: -3, cet: 1, cest: 2, edt: -4, pdt: -7 }),
);

const clockForm =
  /(?:(?<=\d)[t_]|(?<![\d:]))(?<hour>\d\d?)(?:[:h](?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?|h\b|(?= ?[ap]\.?m\b))(?: ?(?<half>[ap])\.?m\b\.?)?(?: ?(?<zone>z|utc?|(?!oct|out|sept?|set|sat)[a-z]{2,3}t)\b)?(?: ?(?<sign>[+-])(?<hours>\d\d?)(?::?(?<minutes>\d\d))?(?: utc| \(.*\)|\[.*\])?)?/;

/** A file of calls names the same day thousands of times. */
const dayIn = memoized(readDay);

/**
 * Reads a date or time that has one meaning: ISO 8601, epoch seconds or milliseconds, numbers in
 * any order that fits only one day, or a month's name in English or Portuguese.
 */
export function readTime(written: string | number): Moment | Unread {
  if (String(written).length > LONGEST) return {};
  const text = plain(String(written));
  if (/^\d+(?:\.\d+)?$/.test(text)) return readEpoch(Number(text));
  const clock = clockForm.exec(text);
  const day = dayIn(clock ? text.replace(clock[0], " ") : text);
  if (typeof day !== "string") return day;
  const intoDay = clock ? readClock(clock.groups ?? {}) : 0;
  if (typeof intoDay !== "number") return intoDay;
  return { at: Date.parse(day) + intoDay, day, hasClock: clock !== null };
}

/** Lower case, with no accents or ordinal endings, and with separators in ISO 8601's basic form. */
function plain(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?<=\d)(?:st|nd|rd|th|o|°)(?![a-z\d])/g, "")
    .replace(/[年月日]/g, " ")
    .replace(/^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|[t ])/, "$1-$2-$3")
    .replace(/(?<=\dt)(\d\d)(\d\d)(\d\d)?/, (_, h, m, s = "00") => `${h}:${m}:${s}`);
}

function readEpoch(number: number): Moment | Unread {
  const seconds = number < lastSecond ? number : number / 1000;
  if (seconds < firstSecond || seconds >= lastSecond) return {};
  return { at: Math.round(seconds * 1000), hasClock: true };
}

function positionIn(languages: readonly string[][], word: string): number | undefined {
  if (word.length < 3) return undefined;
  return languages
    .map((names) => names.findIndex((name) => name.startsWith(word)))
    .find((index) => index >= 0);
}

function readDay(text: string): string | Unread {
  if (/[^a-z\d ,./-]/.test(text)) return {};
  const numbers = text.match(/\d+/g) ?? [];
  const words = (text.match(/[a-z]+/g) ?? []).filter((word) => !fillers.has(word));
  const months = words.flatMap((word) => positionIn(monthNames, word) ?? []);
  const weekdays = words.flatMap((word) => positionIn(weekdayNames, word) ?? []);
  const [month] = months;
  if (months.length + weekdays.length !== words.length || months.length > 1) return {};
  if (numbers.length !== (month === undefined ? 3 : 2)) {
    return month === undefined ? {} : { cause: "needs a day, a month and a year" };
  }
  if (!numbers.every((number) => /^(?:\d\d?|[1-9]\d{3})$/.test(number))) return {};

  const possible = readingsOf(numbers, month, /^[a-z]/.test(text) && weekdays.length === 0)
    .map((day) => ({ day, date: new Date(Date.UTC(day[0], day[1] - 1, day[2])) }))
    // Date turns 30 February into a day in March.
    .filter(({ day, date }) => date.getUTCMonth() + 1 === day[1] && date.getUTCDate() === day[2])
    .map(({ date }) => date);
  if (possible.length === 0) return { cause: "is no day of the calendar" };
  const fitting = possible.filter((date) => weekdays.every((each) => each === date.getUTCDay()));
  const [only, ...others] = new Set(fitting.map((date) => date.toISOString().slice(0, 10)));
  if (only === undefined) return { cause: "names the wrong day of the week" };
  return others.length === 0 ? only : { cause: `could be ${[only, ...others].join(" or ")}` };
}

/** Every order in which people write these parts. Nobody writes year, day, month. */
function readingsOf(numbers: string[], month: number | undefined, monthFirst: boolean): Day[] {
  const [a = "", b = "", c = ""] = numbers;
  const named = String((month ?? 0) + 1);
  const orders =
    month === undefined
      ? [`${a} ${b} ${c}`, `${c} ${b} ${a}`, `${c} ${a} ${b}`]
      : [`${b} ${named} ${a}`, ...(monthFirst && a.length < 4 ? [] : [`${a} ${named} ${b}`])];
  return orders.flatMap((order): Day[] => {
    const [year = "", month, day] = order.split(" ");
    // Two digits are 1969 to 2068, as in POSIX.
    const century = year.length === 4 ? 0 : Number(year) < 69 ? 2000 : 1900;
    return year.length === 1 ? [] : [[century + Number(year), Number(month), Number(day)]];
  });
}

/** Milliseconds from the day's midnight in UTC. */
function readClock(parts: Record<string, string | undefined>): number | Unread {
  const { hour = "", minute = "0", second = "0", half, zone = "z", sign } = parts;
  const { hours = "0", minutes = "0" } = parts;
  const seconds = Number(minute) * 60 + Number(second.replace(",", "."));
  const onTheClock = half
    ? Number(hour) >= 1 && Number(hour) <= 12
    : Number(hour) < 24 || (hour === "24" && seconds === 0);
  const fits = [minute, second, minutes].every((each) => Number.parseInt(each, 10) < 60);
  if (!onTheClock || !fits || Number(hours) > 14) return { cause: "has no such time of day" };
  const named = zones.get(zone);
  const offset = sign ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60) : named;
  if (offset === undefined) {
    return { cause: `has the zone ${zone.toUpperCase()}, which needs an offset such as -05:00` };
  }
  const ofDay = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  return Math.round((ofDay - offset) * 3_600_000) + Math.floor(seconds * 1000 + 1e-6);
}
