// Controls that change what a list shows. Each is a link, so that every state has an address.

import { dayOf } from "../calendar.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { go, linkWith, route } from "../state.js";
import { button } from "./pieces.js";

/** Links that each set one parameter of the address. The first is the default. */
export function choices(label, parameter, options) {
  const current = route().query[parameter] ?? "";
  const option = ([value, text]) =>
    h(
      "a",
      { href: linkWith({ [parameter]: value }), "aria-current": value === current && "true" },
      text,
    );
  return h("nav.choices", { "data-key": label, "aria-label": label }, options.map(option));
}

/** A date field for one parameter of the address. `timeOf(day)` gives the parameter's value. */
export function dayField(label, parameter, timeOf, time = route().query[parameter]) {
  const onchange = ({ target }) => {
    // A year that is still being typed is below the minimum.
    if (target.validity.valid) go(linkWith({ [parameter]: target.value && timeOf(target.value) }));
  };
  const value = Number.isNaN(Date.parse(time)) ? "" : dayOf(time);
  const input = h("input", { type: "date", min: "1901-01-01", max: "2499-01-01", value, onchange });
  return h("label.day", { "data-key": label }, label, input);
}

/** A list has one above it, which the keyboard reaches at once, and one below. */
export function pager(next, place) {
  const link = (text, rel, query) => h("a", { href: linkWith(query), rel, "data-key": rel }, text);
  const links = [
    route().query.cursor && link("First page", "first", {}),
    next && link("Next page", "next", { cursor: next }),
  ];
  const attributes = { "data-key": place, "aria-label": `Pages, ${place} the list` };
  return links.some(Boolean) && h(`nav.choices.pager.${place}`, attributes, links);
}

/** A total of `{ count, exact }`, where `exact` is false if counting stopped there. */
export const figure = ({ count, exact }) => `${number(count)}${exact === false ? "+" : ""}`;

/**
 * The line under a list that is cut: how many there are, and the way to them all.
 * `total` is a number or a `figure`, and `all` an address or a function.
 */
export function rest(shown, total, all) {
  const whole = typeof total === "number" ? { count: total } : total;
  if (shown >= whole.count) return null;
  const way = typeof all === "string" ? h("a", { href: all }, "See all") : button("Show all", all);
  return h("p.rest", { "data-key": "rest" }, `${number(shown)} of ${figure(whole)} · `, way);
}
