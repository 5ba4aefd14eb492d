//! The keys of a document as its indentation shows them. No parser takes YAML that is half typed.
//!
//! A patch in a block of text is indented like the rest, so its keys simply appear below the key that holds it.

/// Stands in the text for the word that is being typed.
pub const CURSOR: &str = "\u{1}";
/// The key of a list's entry.
pub const ENTRY: &str = "-";

/// A position among the nodes. The document itself is the first.
pub type NodeId = usize;

#[derive(Default)]
pub struct Sketch<'t> {
    nodes: Vec<Node<'t>>,
    /// The nodes that a later line may be indented below, each with its column.
    open: Vec<(NodeId, usize)>,
    /// The brackets that are open, each with whether it is a list's.
    brackets: Vec<(NodeId, bool)>,
}

#[derive(Default)]
pub struct Node<'t> {
    pub parent: NodeId,
    pub key: &'t str,
    /// It is `None` for a word without a colon, which may be a value or the start of a key.
    pub value: Option<&'t str>,
}

impl<'t> Sketch<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut sketch = Self { nodes: vec![Node::default()], ..Self::default() };
        for line in text.split(['\n', '\r']).filter(|line| !line.starts_with("---")) {
            let is_comment = line.trim_start().starts_with('#');
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            if !is_comment && !line.is_empty() {
                sketch.add_line(line);
            }
        }
        sketch
    }

    pub fn node(&self, id: NodeId) -> &Node<'t> {
        &self.nodes[id]
    }

    /// The node whose key or value is being typed. In a comment or in the middle of a text there is none.
    pub fn cursor(&self) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.key == CURSOR || node.value == Some(CURSOR))
    }

    /// The nodes from the document down to this one.
    pub fn way_to(&self, id: NodeId) -> Vec<NodeId> {
        let upwards = std::iter::successors(Some(id), |&id| (id > 0).then(|| self.nodes[id].parent));
        let mut way: Vec<_> = upwards.collect();
        way.reverse();
        way
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &Node<'t>)> {
        self.nodes.iter().enumerate().skip(id + 1).filter(move |(_, node)| node.parent == id)
    }

    /// The text at some keys below a node. It is empty if there is none, or it is being typed.
    pub fn text(&self, id: NodeId, keys: &[&str]) -> &'t str {
        let child = |id, key: &&str| Some(self.children(id).find(|(_, node)| node.key == *key)?.0);
        let value = keys.iter().try_fold(id, child).and_then(|id| self.nodes[id].value);
        value.filter(|value| *value != CURSOR).unwrap_or_default()
    }

    fn add_line(&mut self, line: &'t str) {
        let mut rest = line.trim_start();
        let column = |rest: &str| line.len() - rest.len();
        // A bracket that was left open ends where the indentation does.
        let is_inside = self.open.last().is_none_or(|(_, outer)| column(rest) > *outer);
        if !self.brackets.is_empty() && (is_inside || rest.starts_with(['}', ']'])) {
            return self.add_bracketed(rest, 0);
        }
        self.brackets.clear();
        while rest == "-" || rest.starts_with("- ") {
            // A list may stand in the column of its key.
            let own = column(rest);
            self.close(|node, outer| outer > own || (outer == own && node.key == ENTRY));
            let entry = self.add(self.innermost(), ENTRY, None);
            self.open.push((entry, own));
            rest = rest[1..].trim_start();
        }
        if rest.is_empty() {
            return;
        }
        let own = column(rest);
        self.close(|_, outer| outer >= own);
        if rest.starts_with(['{', '[']) {
            return self.add_bracketed(rest, self.innermost());
        }
        let node = self.add_pair(self.innermost(), rest);
        if let Some(value) = self.nodes[node].value {
            self.open.push((node, own));
            if value.starts_with(['{', '[']) {
                self.add_bracketed(value, node);
            }
        }
    }

    /// `holder` is the node that a bracket at the start of the text belongs to.
    fn add_bracketed(&mut self, text: &'t str, mut holder: NodeId) {
        const MARKS: [char; 5] = ['{', '}', '[', ']', ','];
        for piece in text.split_inclusive(MARKS) {
            let content = piece.trim_end_matches(MARKS).trim();
            let opens = piece.ends_with(['{', '[']);
            if let Some(&(outer, is_list)) = self.brackets.last().filter(|_| opens || !content.is_empty()) {
                holder = if is_list { self.add(outer, ENTRY, None) } else { outer };
                if !content.is_empty() {
                    holder = self.add_pair(holder, content);
                }
            }
            if opens {
                self.brackets.push((holder, piece.ends_with('[')));
            } else if piece.ends_with(['}', ']']) {
                self.brackets.pop();
            }
        }
    }

    fn add_pair(&mut self, parent: NodeId, text: &'t str) -> NodeId {
        let unquoted = |text: &'t str| text.trim().trim_matches(['"', '\'']);
        let pair = text
            .split_once(": ")
            .or_else(|| text.split_once("\":"))
            .or_else(|| Some((text.strip_suffix(':')?, "")));
        let (key, value) = pair.map_or((text, None), |(key, value)| (key, Some(unquoted(value))));
        self.add(parent, unquoted(key), value)
    }

    fn add(&mut self, parent: NodeId, key: &'t str, value: Option<&'t str>) -> NodeId {
        self.nodes.push(Node { parent, key, value });
        self.nodes.len() - 1
    }

    fn close(&mut self, is_over: impl Fn(&Node<'_>, usize) -> bool) {
        while self.open.pop_if(|(id, column)| is_over(&self.nodes[*id], *column)).is_some() {}
    }

    fn innermost(&self) -> NodeId {
        self.open.last().map_or(0, |(id, _)| *id)
    }
}
