const { validate } = await import("/node_modules/blanketops-contract/lib/browser.js");

const resource = await (await fetch("/resource")).json();
fetch("/result", { method: "POST", body: JSON.stringify([validate(resource)]) });
