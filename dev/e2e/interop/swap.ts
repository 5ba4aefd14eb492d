// Reads each TYPE.binpb and TYPE.protojson in one folder with the generated TypeScript, and writes it to
// another folder in the other encoding.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import {
	createRegistry,
	type DescMessage,
	fromBinary,
	fromJsonString,
	type Registry,
	toBinary,
	toJsonString,
} from "@bufbuild/protobuf";

async function generatedMessages(): Promise<Registry> {
	const folder: string = join(import.meta.dirname, "../../../gen/ts");
	const messages: DescMessage[] = [];
	for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
		if (file.endsWith("_pb.js")) {
			const exports: Record<string, DescMessage> = await import(join(folder, file));
			messages.push(...Object.values(exports).filter((value) => value.kind === "message"));
		}
	}
	return createRegistry(...messages);
}

function swap(registry: Registry, from: string, to: string, file: string): void {
	const { name, ext } = parse(file);
	const schema: DescMessage | undefined = registry.getMessage(name);
	if (schema === undefined) {
		throw new Error(`no message ${name} is generated`);
	}
	const data: Buffer = readFileSync(join(from, file));
	if (ext === ".binpb") {
		writeFileSync(join(to, `${name}.protojson`), toJsonString(schema, fromBinary(schema, data)));
	} else {
		writeFileSync(join(to, `${name}.binpb`), toBinary(schema, fromJsonString(schema, data.toString())));
	}
}

const [from, to]: string[] = process.argv.slice(2);
const registry: Registry = await generatedMessages();
for (const file of readdirSync(from)) {
	swap(registry, from, to, file);
}
