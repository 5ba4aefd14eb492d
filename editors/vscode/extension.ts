import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const HOW_TO_INSTALL =
	"Unpack the archive of a release into a folder on your PATH, or run `cargo install --locked --path crates/cli` in a clone. " +
	"If it is installed elsewhere, set `blanketops.path`.";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
	context.subscriptions.push(
		commands.registerCommand("blanketops.restart", restart),
		commands.registerTextEditorCommand("blanketops.showDeliveredHere", ({ document }) => {
			void commands.executeCommand("blanketops.showDelivered", document.uri.toString());
		}),
		workspace.onDidChangeConfiguration(async (change) => {
			if (change.affectsConfiguration("blanketops.path")) {
				await restart();
			}
		}),
	);
	await restart();
}

export async function deactivate(): Promise<void> {
	const running = client;
	client = undefined;
	await running?.dispose();
}

async function restart(): Promise<void> {
	await deactivate();
	const path = workspace.getConfiguration("blanketops").get<string>("path") || "blanketops";
	// No shell starts the command, so nothing else expands a `~`.
	const command = path.replace(/^~(?=[/\\])/, homedir);
	try {
		// The client would only say that the server has crashed, and try four times more.
		await promisify(execFile)(command, ["--version"]);
	} catch {
		void window.showErrorMessage(`The command \`${command}\` cannot be run. ${HOW_TO_INSTALL}`);
		return;
	}
	const documentSelector = ["yaml", "json", "helm"].map((language) => ({
		scheme: "file",
		language,
	}));
	client = new LanguageClient(
		"blanketops",
		"BlanketOps",
		{ command, args: ["server"] },
		{ documentSelector },
	);
	await client.start();
}
