// What each bundler builds. It starts the package in the page and in a worker, and reports what both find.
import { init } from "blanketops-contract/init";

export async function report(engineUrl, worker) {
	const resource = await (await fetch("/resource")).json();
	const { validate } = await init(engineUrl);
	const inWorker = new Promise((resolve, reject) => {
		worker.onmessage = (event) => resolve(event.data);
		worker.onerror = (event) => reject(event.message);
	});
	worker.postMessage({ resource, engine: await (await fetch(engineUrl)).arrayBuffer() });
	return [validate(resource), await inWorker];
}

export function send(result) {
	result.then(JSON.stringify, String).then((body) => fetch("/result", { method: "POST", body }));
}
