import { Engine, Trap } from "./engine.js";
import type { Contract, ConvertOptions, PlatformOption, Report, Violation } from "./types.js";

/** Makes the package's functions for a compiled module. */
export function contractOf(module: WebAssembly.Module): Contract {
	const engine = new Engine(module);

	const validate: Contract["validate"] = (resource, options = {}) => {
		const json = asJson(resource);
		if (json === undefined) {
			return [refusal("wrong-type", "expected one resource, which is a mapping that JSON can hold")];
		}
		try {
			const found = engine.ask({ validate: { json, options: listed(options) } }) as Violation[];
			return found.map((violation) => ({ ...violation, path: violation.path ?? "" }));
		} catch (error) {
			if (error instanceof Trap) {
				return [refusal("limit", error.message)];
			}
			throw error;
		}
	};

	const check: Contract["check"] = (files, options = {}) => {
		const texts = isMapping(files) ? Object.entries(files) : [];
		if (texts.length === 0 || texts.some(([, text]) => typeof text !== "string")) {
			throw new TypeError("check takes an object with at least one file name, each with its text");
		}
		return engine.ask({ check: { files: texts, options: listed(options) } }) as Report;
	};

	const convert = (given: string | Uint8Array, options: ConvertOptions = {}): string | Uint8Array => {
		if (typeof given !== "string" && !(given instanceof Uint8Array)) {
			throw new TypeError("convert takes a text or a Uint8Array");
		}
		const input = typeof given === "string" ? given : Array.from(given);
		const written = engine.ask({ convert: { input, options: listed(options) } }) as string | number[];
		return typeof written === "string" ? written : Uint8Array.from(written);
	};

	return { validate, check, convert: convert as Contract["convert"] };
}

function isMapping(value: unknown): value is Record<string, unknown> {
	return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A number would round a large bigint, so it passes JSON.stringify as a string with this mark, which no user's text has. */
const BIGINT_MARK = `bigint-${Math.random().toString(36).slice(2)}:`;
const MARKED_BIGINT = new RegExp(`"${BIGINT_MARK}(-?\\d+)"`, "g");

/** Returns nothing for a list, which to kubectl is anything with `items`, for what is no mapping, and for what has a cycle. */
function asJson(resource: unknown): string | undefined {
	try {
		if (!isMapping(resource) || "items" in resource) {
			return undefined;
		}
		return JSON.stringify(resource, keepNumbers).replace(MARKED_BIGINT, "$1");
	} catch {
		return undefined;
	}
}

/** On its own, JSON.stringify throws at a bigint, and turns NaN into null, which would mean unset. */
function keepNumbers(_key: string, value: unknown): unknown {
	if (typeof value === "bigint") {
		return `${BIGINT_MARK}${value}`;
	}
	return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

function listed(options: PlatformOption): object {
	return { ...options, platform: [options.platform ?? []].flat() };
}

function refusal(rule: string, message: string): Violation {
	return { rule, path: "", severity: "error", message };
}
