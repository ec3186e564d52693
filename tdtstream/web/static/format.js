// Numbers and times in words.

import { isDateOnly, wall, wallOf, wholeDays } from "./calendar.js";

const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

const format = (options) => new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
const TIME = { hour: "2-digit", minute: "2-digit" };
const DATE = { day: "numeric", month: "short" };
export const formats = {
  time: format(TIME),
  date: format(DATE),
  month: format({ month: "short", year: "numeric" }),
  dateTime: format({ ...DATE, ...TIME }),
  year: format({ ...DATE, year: "numeric" }),
  full: format({ ...DATE, ...TIME, year: "numeric" }),
};

export const number = (value) => value.toLocaleString();
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const fullTime = (time) => formats[isDateOnly(time) ? "year" : "full"].format(wallOf(time));

/** From one article's time to another's. Nothing, where they have no dates. */
export function period(from, to) {
  const style = from && (isDateOnly(from) || isDateOnly(to) ? "year" : "full");
  return from && formats[style].formatRange(wallOf(from), wallOf(to));
}

/** The time that a chart covers. One that ends with a day begins a second before another. */
export function coverage(since, until) {
  return formats[wholeDays() ? "year" : "full"].formatRange(wall(since + 1000), wall(until));
}

/** A time, with only as much of its date as differs from the stream's clock. */
export function shortTime(time, clock) {
  const [date, now] = [wallOf(time), wallOf(clock ?? Date.now())];
  if (date.getFullYear() !== now.getFullYear()) return formats.year.format(date);
  if (isDateOnly(time)) return formats.date.format(date);
  return formats[date.toDateString() === now.toDateString() ? "time" : "dateTime"].format(date);
}

export function duration(milliseconds) {
  if (milliseconds >= 2 * DAY) return count(Math.round(milliseconds / DAY), "day");
  if (milliseconds >= HOUR) return count(Math.round(milliseconds / HOUR), "hour");
  return count(Math.round(milliseconds / 60_000), "minute");
}
