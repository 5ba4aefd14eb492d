import { init } from "./init.js";

export type * from "./types.js";

// Bundlers copy a file that is named in this way.
export const { validate, check, convert } = await init(new URL("./engine.wasm", import.meta.url));
