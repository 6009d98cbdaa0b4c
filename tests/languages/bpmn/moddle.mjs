// Reads the files named on standard input with bpmn-moddle. Prints its warnings, tasks and flows,
// and a digest of all that it understood.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { BpmnModdle } from "bpmn-moddle";

function decode(bytes) {
  const declared = /^<\?xml[^>]*encoding=["']([^"']+)/.exec(bytes.toString("latin1", 0, 200));
  return new TextDecoder(declared ? declared[1] : "utf-8").decode(bytes);
}

function contents(container) {
  return (container.flowElements ?? []).flatMap((element) => [element, ...contents(element)]);
}

const results = {};
const moddle = new BpmnModdle();
for (const path of readFileSync(0, "utf8").split("\n")) {
  const { rootElement, warnings } = await moddle.fromXML(decode(readFileSync(path)));
  const elements = (rootElement.rootElements ?? []).flatMap(contents);
  const having = (type) => elements.filter((element) => element.$instanceOf(type));
  // It cannot write some files that it reads. Those have no digest.
  const { xml } = await moddle.toXML(rootElement).catch(() => ({}));
  results[path] = {
    digest: xml && createHash("sha256").update(xml).digest("hex"),
    warnings: warnings.map((warning) => warning.message),
    activities: having("bpmn:Activity").map((activity) => [activity.id, activity.name ?? ""]),
    flows: having("bpmn:SequenceFlow").map((flow) => [flow.sourceRef?.id, flow.targetRef?.id]),
  };
}
console.log(JSON.stringify(results));
