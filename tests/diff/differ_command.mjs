// bpmn-js-differ as a whole command, for benchmarks: node differ_command.mjs OLD NEW
import { readFileSync } from "node:fs";
import { diff } from "bpmn-js-differ";
import { BpmnModdle } from "bpmn-moddle";

const moddle = new BpmnModdle();
const read = async (file) => (await moddle.fromXML(readFileSync(file, "utf8"))).rootElement;
const found = diff(await read(process.argv[2]), await read(process.argv[3]));
console.log([found._added, found._removed, found._changed].map(Object.keys));
