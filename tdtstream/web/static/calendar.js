// Which day and hour a time is shown as.
//
// Times are in the reader's zone. But an article with only a date is stored as a midnight in the
// server's `date_zone`, and read anywhere west of there it would fall on the day before. A *wall*
// date is one whose local fields are those to show.

import { state } from "./state.js";

const readers = new Map();

function inDateZone(time) {
  const timeZone = state.status?.date_zone ?? "UTC";
  if (!readers.has(timeZone)) {
    const fields = ["year", "month", "day", "hour", "minute", "second"];
    const options = Object.fromEntries(fields.map((field) => [field, "numeric"]));
    readers.set(
      timeZone,
      new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", ...options }),
    );
  }
  const parts = readers.get(timeZone).formatToParts(new Date(time));
  const { year, month, day, hour, minute, second } = Object.fromEntries(
    parts.map(({ type, value }) => [type, Number(value)]),
  );
  const date = new Date(year, month - 1, day, hour, minute, second);
  return { date, isMidnight: hour + minute + second === 0 };
}

export const wholeDays = () => Boolean(state.status?.whole_days);
export const isDateOnly = (time) => wholeDays() || inDateZone(time).isMidnight;

/** The wall date of a place on an axis. */
export const wall = (time) => (wholeDays() ? inDateZone(time).date : new Date(time));

/** The wall date of an article or a topic. */
export const wallOf = (time) => (isDateOnly(time) ? inDateZone(time).date : new Date(time));

/** The inverse of `wall`. The second step is for a change of the clocks between the two. */
export function instant(date) {
  const closer = (guess) => guess + (date - wall(guess));
  return new Date(closer(closer(date.getTime())));
}

/** A time's day, as a date field has it. */
export function dayOf(time) {
  const date = wall(time);
  const fields = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return fields.map((field) => String(field).padStart(2, "0")).join("-");
}

export const startOf = (day) => instant(new Date(`${day}T00:00:00`)).toISOString();
export const endOf = (day) => instant(new Date(`${day}T23:59:59`)).toISOString();
