// Reads a JSON list of BPMN files, and prints what bpmnlint's recommended rules flag in each.
const fs = require("node:fs");
const { BpmnModdle } = require("bpmn-moddle");
const { Linter } = require("bpmnlint");
const NodeResolver = require("bpmnlint/lib/resolver/node-resolver");
const { rules } = require("bpmnlint/config/recommended");

// bpmnlint sees a flow only if <incoming> and <outgoing> repeat it. Those are optional, and a
// modeller fills them in as it opens a file, so that is done here too.
function connect(definitions) {
  const within = (holder) => (holder.flowElements ?? []).flatMap((each) => [each, ...within(each)]);
  const all = (definitions.rootElements ?? []).flatMap(within);
  for (const node of all.filter((each) => each.$instanceOf("bpmn:FlowNode"))) {
    node.incoming = [];
    node.outgoing = [];
  }
  for (const flow of all.filter((each) => each.$type === "bpmn:SequenceFlow")) {
    flow.sourceRef?.outgoing?.push(flow);
    flow.targetRef?.incoming?.push(flow);
  }
}

async function lint(file) {
  const read = await new BpmnModdle().fromXML(fs.readFileSync(file, "utf8"));
  connect(read.rootElement);
  const linter = new Linter({ config: { rules }, resolver: new NodeResolver({ require }) });
  const reports = await linter.lint(read.rootElement);
  const flagged = Object.entries(reports).flatMap(([rule, each]) =>
    each.map(({ id, message, category }) => ({ rule, id: id ?? "", message, category })),
  );
  return { flagged, dropped: read.warnings.map((each) => each.message) };
}

(async () => {
  const files = {};
  for (const file of JSON.parse(fs.readFileSync(0, "utf8"))) {
    files[file] = await lint(file).catch(() => null);
  }
  console.log(JSON.stringify({ rules: Object.keys(rules), files }));
})();
