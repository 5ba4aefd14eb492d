// Prints the violations of each line of its input as a line of JSON.
// With a number as its argument, it prints the mean microseconds of a validation over so many rounds instead.
import { readFileSync } from "node:fs";
import { validate } from "blanketops-contract";

/** A number would round a large integer, and the command would then judge another value. */
const keepDigits = (_key, value, { source }) =>
	typeof value === "number" && /^-?\d{16,}$/.test(source) ? BigInt(source) : value;

const resources = readFileSync(0, "utf8")
	.trim()
	.split("\n")
	.map((line) => JSON.parse(line, keepDigits));
const rounds = Number(process.argv[2] ?? 0);

if (rounds === 0) {
	console.log(resources.map((resource) => JSON.stringify(validate(resource))).join("\n"));
} else {
	const started = performance.now();
	for (let round = 0; round < rounds; round++) {
		if (resources.some((resource) => validate(resource).length > 0)) {
			throw new Error("a valid resource was refused");
		}
	}
	console.log(((performance.now() - started) * 1e3) / (rounds * resources.length));
}
