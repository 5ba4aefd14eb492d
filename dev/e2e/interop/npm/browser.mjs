// Runs a script of a folder in a headless Chromium, with the resource of the input, and prints what it posts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const [chromium, folder, script] = process.argv.slice(2);
const resource = readFileSync(0);
const result = Promise.withResolvers();

const server = createServer(async (request, response) => {
	if (request.url === "/result") {
		result.resolve(await text(request));
		response.end();
	} else if (request.url === "/resource") {
		response.end(resource);
	} else if (/\.(js|wasm)$/.test(request.url)) {
		response.setHeader("content-type", request.url.endsWith(".js") ? "text/javascript" : "application/wasm");
		response.end(readFileSync(join(folder, request.url)));
	} else {
		response.setHeader("content-type", "text/html");
		response.end(`<script type="module" src="/${script}"></script>`);
	}
});
await once(server.listen(0, "127.0.0.1"), "listening");

const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"].map(
	(what) => `--disable-${what}`,
);
// Chromium does not start as root with its sandbox.
const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
const flags = [
	"--headless",
	"--no-first-run",
	"--no-proxy-server",
	"--user-data-dir=profile",
	...quiet,
	...sandbox,
];
const browser = spawn(chromium, [...flags, `http://127.0.0.1:${server.address().port}/`], {
	stdio: "ignore",
});
const ended = once(browser, "exit");
ended.then(() => result.resolve("Chromium ended without an answer"));
setTimeout(() => result.resolve("Chromium gave no answer"), 120_000).unref();

console.log(await result.promise);
browser.kill();
await ended;
server.closeAllConnections();
server.close();
