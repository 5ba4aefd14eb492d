import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { check, convert, validate } from "blanketops-contract";

const unit = (contract) => ({
	apiVersion: "environments.blanketops.dev/v1alpha1",
	kind: "ServiceUnit",
	metadata: { name: "api" },
	spec: { contract: { type: "static", image: "api:1", containerPort: 80, size: 1, ...contract } },
});

test("what is no resource gives an error, and the module still works", () => {
	const cycle = {};
	cycle.self = cycle;
	let deep = {};
	for (let level = 0; level < 1000; level++) {
		deep = { deep };
	}
	const others = [
		{ apiVersion: "v1", kind: "Pod" },
		{ apiVersion: "v1", kind: "List", items: [unit()] },
	];
	const carriers = [{ items: [unit()] }, { apiVersion: "a/v1", kind: "Carrier", items: [unit()] }, [unit()]];
	const odd = [undefined, null, 1, "text", () => {}, Symbol("a"), {}, new Map(), new Date(), cycle, deep];
	for (const [index, value] of [...others, ...carriers, ...odd, unit({ image: "\ud800" })].entries()) {
		assert.ok(
			validate(value).some((violation) => violation.severity === "error"),
			`value ${index}`,
		);
		assert.deepEqual(validate(unit()), []);
	}
});

test("a number that JSON lacks is not taken for unset", () => {
	assert.equal(validate(unit({ appType: Number.NaN, size: Number.NaN }))[0].rule, "wrong-type");
	assert.deepEqual(validate(unit({ size: 2n })), []);
});

test("a bigint is not rounded", () => {
	const withGeneration = (generation) => ({ ...unit({}), metadata: { name: "a", generation } });
	assert.deepEqual(validate(withGeneration(2n ** 63n - 1n)), []);
	assert.equal(validate(withGeneration(2n ** 63n))[0].rule, "out-of-range");
});

test("the options name a release, and a wrong one throws", () => {
	assert.equal(validate(unit(), { platform: "0.8" })[0].rule, "environment-label");
	assert.throws(() => validate(unit(), { platform: "9" }), /`9` is no known release/);
	assert.throws(() => validate(unit(), { plattform: "0.8" }), /unknown field `plattform`/);
	assert.throws(() => check([]), TypeError);
});

test("convert goes through every encoding, and refuses a loss", () => {
	const text = JSON.stringify(unit());
	const type = "blanketops.environments.v1.ServiceUnit";
	for (const format of ["proto", "proto-json"]) {
		const back = convert(convert(text, { to: "v1", format }), {
			from: format,
			type,
			to: "v1alpha1",
			format: "json",
		});
		assert.deepEqual(JSON.parse(back), unit());
	}
	const unknown = JSON.stringify(unit({ later: 1 }));
	assert.throws(() => convert(unknown, { format: "proto" }), /would drop spec.contract.later/);
	assert.ok(convert(unknown, { format: "proto", lossy: true }) instanceof Uint8Array);
});

test("the protobuf messages read what convert writes", async () => {
	const { fromBinary } = await import("@bufbuild/protobuf");
	const { ServiceUnitSchema } = await import(
		"blanketops-contract/proto/blanketops/environments/v1alpha1/service_unit_pb"
	);
	assert.equal(
		fromBinary(ServiceUnitSchema, convert(JSON.stringify(unit()), { format: "proto" })).spec.contract.image,
		"api:1",
	);
});

test("CommonJS can require it", () => {
	assert.deepEqual(createRequire(import.meta.url)("blanketops-contract").validate(unit()), []);
});

test("a subpath may have its extension", async () => {
	const path = "blanketops-contract/proto/blanketops/networks/v1/route_pb";
	assert.equal(await import(`${path}.js`), await import(path));
});

test("the entry for bundlers takes bytes, at once or later", async () => {
	const { init, initSync } = await import("blanketops-contract/init");
	const bytes = readFileSync(new URL(import.meta.resolve("blanketops-contract/engine.wasm")));
	for (const contract of [initSync(bytes), await init(bytes), await init(new WebAssembly.Module(bytes))]) {
		assert.equal(contract.validate(unit({ size: 0 }))[0].rule, "out-of-range");
	}
});

test("check honours the settings, or says why it cannot", () => {
	const rule = "[[rule]]\nname = 'two'\nkinds = ['ServiceUnit']\nrequire = 'object.spec.contract.size > 1'";
	const settings = `platform = 'none'\nper-path-ignores = { dev = ['two'] }\n${rule}\nmessage = 'too few'`;
	const found = (name, options) =>
		check({ [name]: JSON.stringify(unit()) }, options).diagnostics.map((diagnostic) => diagnostic.rule);
	assert.deepEqual(found("prod/unit.json", { settings }), ["two"]);
	assert.deepEqual(found("dev/unit.json", { settings }), []);
	assert.deepEqual(found("dev/unit.json", { settings, platform: "0.8" }), ["environment-label"]);
	assert.throws(() => found("a.json", { settings: "baseline = 'a'" }), /`baseline` .* needs a repository/);
	assert.throws(() => found("a.json", { settings: "platfrom = '0.8'" }), /blanketops.toml:1:1/);
	assert.throws(() => check({ "blanketops.toml": settings }), /the option `settings`/);
});
