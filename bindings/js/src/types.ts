export type * from "./manifests.js";

/** One thing that is wrong with a resource. */
export interface Violation {
	/** The name that `blanketops explain` takes. */
	rule: string;
	/** The way to the field, such as `spec.contract.serviceUnits[1]`. It is empty for the whole resource. */
	path: string;
	severity: "error" | "warning";
	message: string;
	help?: string;
}

/** A place in a text. Lines and columns count from 1. */
export interface Position {
	line: number;
	column: number;
}

/** A violation, with its place. */
export interface Diagnostic extends Omit<Violation, "path">, Position {
	file: string;
	path?: string;
	resource?: { kind: string; namespace?: string; name?: string };
	related?: Position & { file: string };
	fix?: {
		title: string;
		safe: boolean;
		edits: { start: Position; end: Position; replacement: string }[];
	};
}

/** What `blanketops check --format json` prints. */
export interface Report {
	summary: {
		files: number;
		valid: number;
		invalid: number;
		skipped: number;
		errors: number;
		warnings: number;
	};
	diagnostics: Diagnostic[];
}

export interface PlatformOption {
	/** One or more releases of the platform, such as `"0.8"`. `"none"` is the documented contract alone. */
	platform?: string | string[];
}

export interface ValidateOptions extends PlatformOption {
	/** The runtimes that Deployments and Routes may name, in place of the platform's. */
	runtimes?: string[];
}

export interface CheckOptions extends ValidateOptions {
	/** Whether the files hold everything in their namespaces, so that a missing reference is an error. */
	complete?: boolean;
	/** The namespace of the resources that have none. */
	namespace?: string;
	/**
	 * The text of a `blanketops.toml`, which the other options override. File names count from its folder.
	 * It throws for a key that needs a repository, such as `baseline`.
	 */
	settings?: string;
}

export interface ConvertOptions extends PlatformOption {
	/** The API version. Without one, each resource keeps its own. */
	to?: "v1alpha1" | "v1beta1" | "v1";
	/** The encoding to write, which is YAML unless it is named. */
	format?: "yaml" | "json" | "proto-json" | "proto";
	/** The proto encoding to read, in place of a manifest. */
	from?: "proto-json" | "proto";
	/** The message that `from` reads, such as `blanketops.environments.v1.Deployment`. */
	type?: string;
	/** Whether to drop what the version or the encoding has no place for. */
	lossy?: boolean;
}

export interface Contract {
	/**
	 * Returns the errors and warnings of one parsed resource, by the documented contract unless a release is named.
	 * Anything that is not a resource gives an error among them.
	 */
	validate(resource: unknown, options?: ValidateOptions): Violation[];
	/** Checks texts by their file names, with the rules between resources, as the command does. */
	check(files: Record<string, string>, options?: CheckOptions): Report;
	/** Changes the version, the spelling or the encoding. It throws if it cannot, or if something would be lost. */
	convert(input: string | Uint8Array, options: ConvertOptions & { format: "proto" }): Uint8Array;
	convert(input: string | Uint8Array, options?: ConvertOptions): string;
}
