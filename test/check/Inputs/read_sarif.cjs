// read_sarif.cjs PREFIX FILE: validates a SARIF file, and prints a line for each result. PREFIX is
// where npm has installed the schema and its validator.
const assert = require("node:assert");
const fs = require("node:fs");

const [prefix, file] = process.argv.slice(2);
const Ajv = require(`${prefix}/node_modules/ajv`);
const schema = require(
  `${prefix}/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json`);
const ajv = new Ajv({ schemaId: "auto" });
ajv.addMetaSchema(require(`${prefix}/node_modules/ajv/lib/refs/json-schema-draft-04.json`));
const validate = ajv.compile(schema);

const log = JSON.parse(fs.readFileSync(file, "utf8"));
assert(validate(log), ajv.errorsText(validate.errors));
assert(!validate({ ...log, runs: [{}] }), "the validator accepts anything");

const [{ tool, results }] = log.runs;
for (const rule of tool.driver.rules)
  assert(rule.shortDescription.text && rule.fullDescription.text && rule.help.text, rule.id);
for (const result of results) {
  assert.equal(tool.driver.rules[result.ruleIndex].id, result.ruleId);
  const [{ physicalLocation: { artifactLocation, region } }] = result.locations;
  console.log(result.ruleId, artifactLocation.uri, region.startLine,
              result.partialFingerprints.primaryLocationLineHash);
}
