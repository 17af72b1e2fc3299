// Runs DMN files on their cases, for dmn_engine.py. The modeller's own library reads the XML, and
// feelin evaluates every expression and entry. Only the hit policies are applied here.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(`${process.argv[2]}/`);
const load = (name) => import(pathToFileURL(resolve(name)));
const [{ DmnModdle }, feelin] = await Promise.all(["dmn-moddle", "feelin"].map(load));
const evaluate = (text, scope) => feelin.evaluate(text, scope).value;
const AGGREGATIONS = { SUM: "a + b", MIN: "if a < b then a else b", MAX: "if a > b then a else b" };

function applyTable(table, scope) {
  const inputs = table.input.map((input) => evaluate(input.inputExpression.text, scope));
  const meets = (entry, at) => feelin.unaryTest(entry.text, { ...scope, "?": inputs[at] }).value;
  const result = (entries) => {
    const values = entries.map((entry) => evaluate(entry.text, scope));
    const named = table.output.map((output, at) => [output.name, values[at]]);
    return values.length === 1 ? values[0] : Object.fromEntries(named);
  };
  const rules = (table.rule ?? []).filter((rule) => rule.inputEntry.every(meets));
  let hits = rules.map((rule) => result(rule.outputEntry));
  if (!hits.length && table.output[0].defaultOutputEntry) {
    hits = [result(table.output.map((output) => output.defaultOutputEntry))];
  }
  switch (table.hitPolicy) {
    case "RULE ORDER":
      return hits;
    case "COLLECT":
      if (!hits.length || hits.includes(null)) return null;
      return hits.reduce((a, b) => evaluate(AGGREGATIONS[table.aggregation], { a, b }));
    case "PRIORITY": {
      const order = evaluate(`[${table.output[0].outputValues.text}]`, {});
      return order.find((value) => hits.includes(value)) ?? null;
    }
    case "UNIQUE":
      if (hits.length > 1) throw new Error("two rules of a UNIQUE table are true");
  }
  return hits[0] ?? null;
}

const answers = [];
for (const { xml, cases } of JSON.parse(readFileSync(0, "utf8"))) {
  const { rootElement, warnings } = await new DmnModdle().fromXML(xml);
  if (warnings.length) throw new Error(warnings[0].message);
  const decisions = rootElement.drgElement.filter((element) => element.decisionLogic);
  const run = (given) => {
    const scope = Object.fromEntries(given.map(([name, feel]) => [name, evaluate(feel, {})]));
    for (const { name, decisionLogic: logic } of decisions) {
      scope[name] = logic.text ? evaluate(logic.text, scope) : applyTable(logic, scope);
    }
    return scope;
  };
  answers.push(cases.map((given) => {
    try {
      return run(given);
    } catch (error) {
      return error.message;
    }
  }));
}
console.log(JSON.stringify(answers));
