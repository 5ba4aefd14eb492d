import { initSync } from "blanketops-contract/init";

self.onmessage = ({ data }) => self.postMessage(initSync(data.engine).validate(data.resource));
