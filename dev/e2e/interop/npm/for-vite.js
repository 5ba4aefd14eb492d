import url from "blanketops-contract/engine.wasm?url";
import { report, send } from "./bundled.js";

send(report(url, new Worker(new URL("./worker.js", import.meta.url))));
