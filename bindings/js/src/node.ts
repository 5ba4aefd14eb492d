import { readFileSync } from "node:fs";
import { initSync } from "./init.js";

export type * from "./types.js";

const bytes = readFileSync(new URL("engine.wasm", import.meta.url));

export const { validate, check, convert } = initSync(bytes);
