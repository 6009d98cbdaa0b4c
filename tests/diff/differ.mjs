// Reads [[old, new], ...] as JSON. For each pair, writes what bpmn-js-differ finds outside layout,
// and the old file as bpmn-moddle saves it. A finding lists the ids that can stand for it.
import { readFileSync } from "node:fs";
import { diff } from "bpmn-js-differ";
import { BpmnModdle } from "bpmn-moddle";

const moddle = new BpmnModdle();
const UNTRACKED = /^(processRef\.)?(artifacts|laneSets|flowElements)\[/;
const within = (part) =>
  part ? [part.id, ...[...(part.lanes ?? []), part.childLaneSet].flatMap(within)] : [];
const results = [];
for (const pair of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    const [old, edited] = await Promise.all(pair.map((text) => moddle.fromXML(text)));
    const found = diff(old.rootElement, edited.rootElement);
    const findings = ["_added", "_removed", "_changed"].flatMap((kind) =>
      Object.entries(found[kind]).flatMap(([id, each]) => {
        const element = old.elementsById[id] ?? edited.elementsById[id];
        const holder = element?.$instanceOf("bpmn:DataAssociation") ? element.$parent : null;
        const ids = [id, holder?.id, element?.processRef?.id].filter(Boolean);
        const attributes = Object.keys(each.attrs ?? {});
        // It tells an annotation, a set of lanes or a data object as a change of what holds it.
        const artifacts = attributes.filter((name) => UNTRACKED.test(name));
        const told = artifacts.map((name) => each.attrs[name].newValue ?? each.attrs[name].oldValue);
        const own = attributes.filter((name) => !artifacts.includes(name));
        return [
          ...told.map((part) => ({ kind, ids: within(part), attributes: artifacts })),
          ...(own.length || !told.length ? [{ kind, ids, attributes: own }] : []),
        ];
      }),
    );
    const saved = old.warnings.length ? null : await moddle.toXML(old.rootElement, { format: true });
    results.push({ findings, saved: saved?.xml });
  } catch (fault) {
    results.push({ fault: String(fault) });
  }
}
process.stdout.write(JSON.stringify(results));
