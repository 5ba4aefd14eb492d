//! As much of a language client as the tests and the benchmark need.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{BufRead, BufReader, Write},
    ops::Range,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use serde_json::{Value, json};

/// A running language server, and what it has said.
pub struct Editor {
    server: Child,
    inbox: Receiver<Value>,
    folder: PathBuf,
    /// What it answers when the server asks for a section of the settings.
    settings: Value,
    next_number: u64,
    /// The latest diagnostics of each URI, with their version.
    published: HashMap<String, Value>,
    /// The URIs of the files that it has open.
    open: HashSet<String>,
    /// Our server says for which version of a file its diagnostics are, and the YAML language server does not.
    gives_versions: bool,
    /// Whether a whole check is pending.
    is_checking: bool,
    /// The texts that the server wanted shown.
    pub shown: Vec<String>,
}

impl Editor {
    /// Starts a server on a folder.
    pub fn start(command: &mut Command, folder: &Path, settings: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("a server");
        let mut output = BufReader::new(server.stdout.take().expect("a pipe"));
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let folder = folder.to_owned();
        let mut editor = Self {
            server,
            inbox,
            folder,
            settings,
            next_number: 0,
            published: HashMap::new(),
            open: HashSet::new(),
            gives_versions: false,
            is_checking: false,
            shown: Vec::new(),
        };
        let capabilities = json!({
            "workspace": {"configuration": true, "workspaceEdit": {"documentChanges": true}},
            "window": {"workDoneProgress": true},
        });
        let described = editor.call(
            "initialize",
            json!({"processId": null, "rootUri": editor.uri(""), "capabilities": capabilities}),
        );
        editor.gives_versions = described["serverInfo"]["name"] == "blanketops";
        editor.notify("initialized", json!({}));
        editor
    }

    /// Returns the URI of a file in the folder.
    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.join(name).display()).replace(' ', "%20")
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request, and returns its result.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut answer = self.try_call(method, params);
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }

    /// Returns the server's process id.
    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// Sends a request, and returns the whole answer.
    pub fn try_call(&mut self, method: &str, params: Value) -> Value {
        self.next_number += 1;
        self.send(json!({"id": self.next_number, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == self.next_number && message["method"].is_null() {
                return message;
            }
        }
    }

    /// Opens a file, or gives an open one another text, and returns its first diagnostics.
    pub fn write(&mut self, name: &str, text: &str) -> Vec<Value> {
        if !self.open.insert(self.uri(name)) {
            return self.change(name, json!({"text": text}));
        }
        self.next_number += 1;
        let document =
            json!({"uri": self.uri(name), "version": self.next_number, "languageId": "yaml", "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.for_this_version(name)
    }

    /// Replaces some characters of a line in an open file, and returns its first diagnostics.
    pub fn type_over(&mut self, name: &str, line: usize, columns: Range<usize>, text: &str) -> Vec<Value> {
        let [start, end] =
            [columns.start, columns.end].map(|column| json!({"line": line, "character": column}));
        self.change(name, json!({"range": {"start": start, "end": end}, "text": text}))
    }

    fn change(&mut self, name: &str, change: Value) -> Vec<Value> {
        self.next_number += 1;
        let document = json!({"uri": self.uri(name), "version": self.next_number});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self.for_this_version(name)
    }

    /// Waits for the whole check, and returns the diagnostics of all files, each with its file's name under `file`.
    pub fn settled(&mut self) -> Vec<Value> {
        self.diagnostics("");
        while self.is_checking {
            self.receive();
        }
        let mut all = Vec::new();
        for (uri, params) in BTreeMap::from_iter(&self.published) {
            for mut diagnostic in params["diagnostics"].as_array().cloned().unwrap_or_default() {
                diagnostic["file"] = uri.replace(&self.uri(""), "").replace("%20", " ").into();
                all.push(diagnostic);
            }
        }
        all
    }

    /// Returns a file's diagnostics, once the server has dealt with all that was sent.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server may publish after an answer, but not after the next one.
        for _ in 0..2 {
            self.ask("hover", name, "");
        }
        self.latest(name)
    }

    /// Asks about the place in a file that follows a text, which is all that comes before the cursor.
    pub fn ask(&mut self, what: &str, name: &str, before: &str) -> Value {
        let context = match what {
            "codeAction" => json!({"diagnostics": []}),
            "references" => json!({"includeDeclaration": true}),
            _ => Value::Null,
        };
        let params = self.place(name, before, json!({"context": context}));
        self.call(&format!("textDocument/{what}"), params)
    }

    /// Adds to the parameters of a request the place in a file that follows a text.
    pub fn place(&self, name: &str, before: &str, mut params: Value) -> Value {
        let character = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        params["textDocument"] = json!({"uri": self.uri(name)});
        params["range"] = json!({"start": position, "end": position});
        params["position"] = position;
        params
    }

    /// Ends the session as the protocol has it, and returns the server's exit status.
    pub fn quit(mut self) -> Option<i32> {
        self.call("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().expect("a child").code()
    }

    fn for_this_version(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        self.published.remove(&uri);
        loop {
            self.receive();
            let Some(params) = self.published.get(&uri) else { continue };
            if params["version"] == self.next_number || !self.gives_versions {
                return self.latest(name);
            }
        }
    }

    fn latest(&self, name: &str) -> Vec<Value> {
        let params = self.published.get(&self.uri(name));
        params.and_then(|params| params["diagnostics"].as_array().cloned()).unwrap_or_default()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let input = self.server.stdin.as_mut().expect("a pipe");
        input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .expect("a running server");
    }

    fn receive(&mut self) -> Value {
        let message =
            self.inbox.recv_timeout(Duration::from_secs(180)).expect("the server has ended or fallen silent");
        let params = &message["params"];
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => {
                self.published.insert(params["uri"].as_str().unwrap_or_default().to_owned(), params.clone());
            }
            Some("$/progress") => self.is_checking = params["value"]["kind"] != "end",
            Some("window/showMessage") => self.shown.extend(params["message"].as_str().map(str::to_owned)),
            Some(_) if !message["id"].is_null() => {
                let section = |item: &Value| {
                    self.settings
                        .get(item["section"].as_str().unwrap_or_default())
                        .cloned()
                        .unwrap_or(json!({}))
                };
                let result: Option<Value> =
                    params["items"].as_array().map(|items| items.iter().map(section).collect());
                self.send(json!({"id": message["id"], "result": result}));
            }
            _ => {}
        }
        message
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body =
        vec![0; headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok())?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
