// The entry for bundlers and workers. It loads nothing by itself, so it needs no top-level `await`.
import { contractOf } from "./contract.js";
import type { Contract } from "./types.js";

export type * from "./types.js";

/** The contents of `blanketops-contract/engine.wasm`, or the module that was compiled from them. */
export type Engine = BufferSource | WebAssembly.Module;

/** Makes the package's functions from the engine, or from the URL that it is fetched from. */
export async function init(source: Engine | URL | string): Promise<Contract> {
	const engine = typeof source === "string" || source instanceof URL ? await download(source) : source;
	return contractOf(engine instanceof WebAssembly.Module ? engine : await WebAssembly.compile(engine));
}

/** Like `init`, for an engine that is already at hand. */
export function initSync(engine: Engine): Contract {
	return contractOf(engine instanceof WebAssembly.Module ? engine : new WebAssembly.Module(engine));
}

async function download(url: URL | string): Promise<ArrayBuffer> {
	const response = await fetch(url);
	if (!response.ok) {
		throw new Error(`${response.url} could not be loaded: the server answered ${response.status}`);
	}
	return response.arrayBuffer();
}
