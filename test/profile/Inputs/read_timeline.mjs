// Prints what the trace engine of Chrome's DevTools makes of a timeline: read_timeline.mjs ENGINE FILE

import { readFileSync } from "node:fs";

const [engine, file] = process.argv.slice(2);
await import(`${engine}/analyze-trace.mjs`); // It gives Node what the engine needs of a browser.
const { TraceModel } = await import(`${engine}/models/trace/trace.js`);

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(file, "utf8")).traceEvents);
const { data, traceEvents } = model.parsedTrace();

const spans = [];
for (const { threads } of data.Renderer.processes.values()) {
  for (const thread of threads.values()) {
    spans.push(...thread.entries);
    for (const span of thread.entries)
      console.log(`span [${thread.name}] ${span.name} ${JSON.stringify(span.args)}`);
  }
}

// The engine joins spans only within one category. The format ties each end to the span around it.
const around = ({ tid, ts }) => spans.findLast((s) => s.tid === tid && s.ts <= ts && ts <= s.ts + s.dur).name;
for (const event of traceEvents) {
  if (event.ph === "C") console.log(`counter ${event.name}: ${event.args.bytes}`);
  const end = event.ph === "s" && traceEvents.find(({ ph, id }) => ph === "f" && id === event.id);
  if (end) console.log(`arrow ${around(event)} -> ${around(end)}`);
}
