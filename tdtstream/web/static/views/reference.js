// The API's reference, drawn from its OpenAPI schema.

import * as api from "../api.js";
import { h } from "../dom.js";
import { section } from "../parts/pieces.js";

let schema;

export const load = async () => (schema ??= await api.get("openapi.json"));
export const title = () => "API";

export function draw({ paths, components }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  const groups = [...Map.groupBy(operations, ({ tags }) => tags[0])];
  const shape = ([name, { description, ...rest }]) =>
    entry(h("code", null, name), description, table("Fields", fieldsOf(rest)));
  return h(
    "div.reference",
    null,
    h(
      "p",
      null,
      "The OpenAPI schema is at ",
      h("code", null, "/api/openapi.json"),
      ". Send a token as ",
      h("code", null, "Authorization: Bearer TOKEN"),
      ".",
    ),
    groups.map(([name, members]) => section(name, null, members.map(operationEntry))),
    section("Shapes", null, Object.entries(components.schemas).map(shape)),
  );
}

function operationEntry({ method, path, description, parameters = [], requestBody, responses }) {
  const shapeOf = (message) => resolve(message?.content?.["application/json"]?.schema);
  const fields = parameters.map(({ name, required, schema: type }) => ({ name, required, type }));
  const [summary, ...more] = description.split("\n\n");
  return entry(
    h("code", null, h("b", null, method.toUpperCase()), ` ${path}`),
    summary,
    more.map((paragraph) => h("p", null, prose(paragraph))),
    table("Parameters", fields),
    table("Body", fieldsOf(shapeOf(requestBody))),
    table("Answer", fieldsOf(shapeOf(responses[200]))),
  );
}

const nameIn = (reference) => reference.split("/").at(-1);
const resolve = (type = {}) =>
  type.$ref
    ? schema.components.schemas[nameIn(type.$ref)]
    : type.items
      ? resolve(type.items)
      : type;
const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));
const entry = (name, summary, ...content) =>
  h("details", null, h("summary.item", null, name, h("span", null, prose(summary))), content);

function fieldsOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, type]) => ({
    name,
    type,
    required: required.includes(name),
  }));
}

function describe(type) {
  if (type.$ref) return nameIn(type.$ref);
  if (type.anyOf) return type.anyOf.map(describe).join(" | ");
  if (type.enum) return type.enum.join(" | ");
  return type.items ? `${describe(type.items)}[]` : (type.format ?? type.type);
}

function table(caption, fields) {
  const row = ({ name, type, required }) =>
    h(
      "tr",
      null,
      h("th", null, h("code", null, required ? name : `${name}?`)),
      h(
        "td",
        null,
        h("code", null, describe(type), "default" in type && ` = ${JSON.stringify(type.default)}`),
      ),
      h("td", null, prose(type.description)),
    );
  return fields.length > 0 && h("table", null, h("caption", null, caption), fields.map(row));
}
