import { report, send } from "./bundled.js";

send(report("/node_modules/blanketops-contract/lib/engine.wasm", new Worker("/out/worker.js")));
