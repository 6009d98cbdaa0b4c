// Reads [expression, contexts] pairs as JSON, and writes whether feelin finds each true in each.
import { readFileSync } from "node:fs";
import { evaluate } from "feelin";

const cases = JSON.parse(readFileSync(0, "utf8"));
const results = cases.map(([text, contexts]) =>
  contexts.map((context) => evaluate(text, context).value === true),
);
console.log(JSON.stringify(results));
