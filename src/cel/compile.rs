//! From the parser's tree to a term, if an API server would take it too.

use ::cel::{
    IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, MapExpr, operators},
};
use serde_json::Number;

use super::{
    evaluate,
    fields::Fields,
    format, pattern, signatures,
    term::{Literal, Step, Term},
    types::{BOOL, INT, STRING, Type},
};
use crate::{diagnostic::text::quoted, model::resource::Kind};

pub const TYPE_NAMES: [&str; 9] =
    ["bool", "int", "uint", "double", "string", "list", "map", "null_type", "type"];
/// What stands before the dot in the name of a function.
pub const LIBRARIES: [&str; 3] = ["sets", "optional", "strings"];
/// The server converts a literal when it takes the policy, and refuses that if it fails.
const CONVERSIONS: [&str; 7] = ["bool", "int", "uint", "double", "string", "duration", "timestamp"];

pub struct Compiled {
    pub term: Term,
    pub inputs: Vec<Vec<String>>,
    pub needs_environment: bool,
}

pub struct Typed {
    pub term: Term,
    pub of_type: Type,
    pub fields: Fields,
    /// If it is a field of `object`, its position among the inputs.
    input: Option<usize>,
}

pub struct Compiler {
    pub variables: Vec<(String, Type, Fields)>,
    /// For each variable of an `optMap` that may be a list, its position and how often it has been read.
    pub growing_lists: Vec<(usize, usize)>,
    inputs: Vec<Vec<String>>,
    needs_environment: bool,
}

pub fn condition(parsed: &IdedExpr, kinds: &[Kind]) -> Result<Compiled, String> {
    let variables = vec![
        ("object".to_owned(), Type::Dyn, Fields::of(kinds)),
        ("environment".to_owned(), Type::Dyn, Fields::of(&[Kind::Environment])),
    ];
    let mut compiler =
        Compiler { variables, growing_lists: Vec::new(), inputs: Vec::new(), needs_environment: false };
    let term = compiler.test(parsed)?;
    Ok(Compiled { term, inputs: compiler.inputs, needs_environment: compiler.needs_environment })
}

impl Typed {
    pub fn new(term: Term, of_type: Type) -> Self {
        Self { term, of_type, fields: Fields::default(), input: None }
    }

    pub fn with_fields(self, fields: Fields) -> Self {
        Self { fields, ..self }
    }

    fn text(&self) -> Option<&str> {
        if let Term::Literal(Literal::Text(text)) = &self.term { Some(text) } else { None }
    }
}

impl Compiler {
    pub fn test(&mut self, parsed: &IdedExpr) -> Result<Term, String> {
        let Typed { term, of_type, .. } = self.typed(parsed)?;
        if of_type != BOOL && of_type != Type::Dyn {
            return Err(format!("a value of type {of_type} stands where true or false is needed"));
        }
        Ok(term)
    }

    pub fn typed(&mut self, parsed: &IdedExpr) -> Result<Typed, String> {
        match &parsed.expr {
            Expr::Literal(value) => literal(value),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) => {
                let operand = self.typed(&select.operand)?;
                self.step(operand, text(&select.field), if select.test { Step::Has } else { Step::Get })
            }
            Expr::List(list) => {
                let entries = list
                    .elements
                    .iter()
                    .enumerate()
                    .map(|(index, entry)| (entry, list.optional_indices.contains(&index)));
                let (entries, of_type) = self.entries(entries)?;
                Ok(Typed::new(Term::List(entries), Type::List(of_type.into())))
            }
            Expr::Map(map) => self.map(map),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(each) => self.expanded_loop(each),
            Expr::Struct(_) | Expr::Unspecified => {
                Err("a rule may not have the literal of a message".to_owned())
            }
        }
    }

    fn variable(&mut self, name: &str) -> Result<Typed, String> {
        let Some(position) = self.variables.iter().rposition(|(own, ..)| own == name) else {
            let of_type = TYPE_NAMES.into_iter().find(|own| *own == name);
            let unknown = || {
                format!(
                    "{} is no variable or library that a rule may use: it has `object` and `environment`",
                    quoted(name)
                )
            };
            return Ok(Typed::new(
                Term::Literal(Literal::Type(of_type.ok_or_else(unknown)?)),
                Type::Named("type"),
            ));
        };
        self.growing_lists.iter_mut().filter(|(own, _)| *own == position).for_each(|(_, reads)| *reads += 1);
        self.needs_environment |= position == 1;
        let input = (position == 0).then_some(self.inputs.len());
        self.inputs.extend(input.map(|_| Vec::new()));
        let (_, of_type, fields) = self.variables[position].clone();
        Ok(Typed { term: Term::Variable(position), of_type, fields, input })
    }

    fn step(&mut self, operand: Typed, key: Typed, step: Step) -> Result<Typed, String> {
        let (container, is_optional) = match &operand.of_type {
            Type::Optional(inner) => (&**inner, true),
            plain => (plain, step == Step::Optional),
        };
        let value = match container {
            Type::Dyn => Type::Dyn,
            Type::List(entry) if key.of_type.joined(&INT).is_some() && !entry.is_open() => (**entry).clone(),
            Type::Map(keys, value) if key.of_type.joined(keys).is_some() && !value.is_open() => {
                (**value).clone()
            }
            _ => {
                return Err(format!(
                    "a value of type {container} has nothing under a key of type {}",
                    key.of_type
                ));
            }
        };
        if !matches!(key.of_type, Type::Dyn | Type::Named("string" | "int")) {
            return Err(format!("a key is a string or an int, and not of type {}", key.of_type));
        }
        let fields =
            key.text().map_or_else(|| Ok(operand.fields.entries()), |key| operand.fields.under(key))?;
        let input = operand.input.zip(key.text()).map(|(input, key)| {
            self.inputs[input].push(key.to_owned());
            input
        });
        let term = Term::Step(operand.term.into(), key.term.into(), step);
        Ok(match step {
            Step::Has => Typed::new(term, BOOL),
            _ if is_optional => Typed { term, of_type: Type::Optional(value.into()), fields, input },
            _ => Typed { term, of_type: value, fields, input },
        })
    }

    /// The server wants all the entries of a literal to have one type.
    fn entries<'p>(
        &mut self,
        parsed: impl Iterator<Item = (&'p IdedExpr, bool)>,
    ) -> Result<(Vec<(Term, bool)>, Type), String> {
        let mut entries = Vec::new();
        let mut common = None;
        for (entry, is_optional) in parsed {
            let Typed { term, of_type, .. } = self.typed(entry)?;
            let of_type = match of_type {
                Type::Optional(inner) if is_optional => *inner,
                other if is_optional => {
                    return Err(format!("`?` needs an optional value, and not one of type {other}"));
                }
                other => other,
            };
            match common.replace(of_type.clone()) {
                Some(earlier) if earlier != of_type || earlier.is_open() => {
                    return Err(format!(
                        "a literal has entries of the types {earlier} and {of_type}: write `dyn(…)` around each"
                    ));
                }
                _ => entries.push((term, is_optional)),
            }
        }
        Ok((entries, common.unwrap_or(Type::Open)))
    }

    fn map(&mut self, map: &MapExpr) -> Result<Typed, String> {
        let mut keys = Vec::new();
        let mut values = Vec::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
            keys.push((&entry.key, false));
            values.push((&entry.value, entry.optional));
        }
        let (keys, of_keys) = self.entries(keys.into_iter())?;
        if !matches!(of_keys, Type::Dyn | Type::Open | Type::Named("string" | "int")) {
            return Err(format!("a key is a string or an int, and not of type {of_keys}"));
        }
        let (values, of_values) = self.entries(values.into_iter())?;
        let entries =
            keys.into_iter().zip(values).map(|((key, _), (value, is_optional))| (key, value, is_optional));
        Ok(Typed::new(Term::Map(entries.collect()), Type::Map(of_keys.into(), of_values.into())))
    }

    /// As a side of `:`, the server's `has()` gives an optional and no boolean if it looks into one.
    fn branch(&mut self, parsed: &IdedExpr) -> Result<Typed, String> {
        let branch = self.typed(parsed)?;
        if matches!(&branch.term, Term::Step(operand, _, Step::Has) if may_be_optional(operand)) {
            return Err("an API server fails on this `has(…)` beside `:`: write `has(…) == true`".to_owned());
        }
        Ok(branch)
    }

    /// On the server, adding to the variable of an `optMap` changes that variable if it is an empty list.
    fn sum(&mut self, left: &IdedExpr, right: &IdedExpr) -> Result<Typed, String> {
        let reads_before = self.growing_lists.clone();
        let left = self.typed(left)?;
        let reads_one = self.growing_lists != reads_before;
        let right = self.typed(right)?;
        if reads_one && left.of_type.may_be_list() && right.of_type.may_be_list() {
            return Err(
                "an API server may change the variable of `optMap` when a list is added to it: use `orValue`"
                    .to_owned(),
            );
        }
        function(operators::ADD, vec![left, right])
    }

    /// Only here may the entries of a list have different types.
    fn format(&mut self, template: &IdedExpr, values: &[IdedExpr]) -> Result<Typed, String> {
        let template = self.typed(template)?;
        let values = values.iter().map(|value| self.typed(value)).collect::<Result<Vec<_>, _>>()?;
        let types: Vec<_> = values.iter().map(|value| value.of_type.clone()).collect();
        format::check(template.text().ok_or("the template of `format` must be a string in quotes")?, &types)?;
        let values = Term::List(values.into_iter().map(|value| (value.term, false)).collect());
        Ok(Typed::new(Term::Call("format", vec![template.term, values]), STRING))
    }

    fn call(&mut self, call: &CallExpr) -> Result<Typed, String> {
        if let Some(each) = self.written_loop(call)? {
            return Ok(each);
        }
        let (name, receiver) = match call.target.as_deref() {
            Some(IdedExpr { expr: Expr::Ident(library), .. }) if LIBRARIES.contains(&&**library) => {
                (format!("{library}.{}", call.func_name), None)
            }
            Some(receiver) => (format!(".{}", call.func_name), Some(receiver)),
            None => (call.func_name.clone(), None),
        };
        match (&*name, &call.args[..]) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, [left, right]) => {
                let sides = [self.test(left)?, self.test(right)?];
                Ok(Typed::new(Term::Logic(sides.into(), name == operators::LOGICAL_OR), BOOL))
            }
            (operators::ADD, [left, right]) => self.sum(left, right),
            (".format", [IdedExpr { expr: Expr::List(list), .. }])
                if let Some(template) = receiver
                    && list.optional_indices.is_empty() =>
            {
                self.format(template, &list.elements)
            }
            (".format", _) => Err("the values of `format` must be a list in brackets".to_owned()),
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                let test = self.test(test)?;
                let then = self.branch(then)?;
                let otherwise = self.branch(otherwise)?;
                let differ = || {
                    format!("the two sides of `:` have the types {} and {}", then.of_type, otherwise.of_type)
                };
                let of_type = then.of_type.joined(&otherwise.of_type).ok_or_else(differ)?;
                Ok(Typed::new(Term::Choice([test, then.term, otherwise.term].into()), of_type))
            }
            (operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT, [operand, key]) => {
                let operand = self.typed(operand)?;
                let key = self.typed(key)?;
                // To the server this could be the index of several types, and so its result has none.
                let is_ambiguous = name != operators::OPT_SELECT
                    && (operand.of_type == Type::Dyn
                        || (operand.of_type == Type::Optional(Type::Dyn.into()) && key.of_type != STRING));
                let value = self.step(
                    operand,
                    key,
                    if name == operators::INDEX { Step::Get } else { Step::Optional },
                )?;
                Ok(if is_ambiguous { Typed { of_type: Type::Dyn, ..value } } else { value })
            }
            _ => {
                let arguments = receiver.into_iter().chain(&call.args).map(|argument| self.typed(argument));
                function(&name, arguments.collect::<Result<_, _>>()?)
            }
        }
    }
}

fn function(name: &str, arguments: Vec<Typed>) -> Result<Typed, String> {
    let types: Vec<_> = arguments.iter().map(|argument| argument.of_type.clone()).collect();
    let (name, of_type) = signatures::resolve(name, &types)?;
    if let ("@in", [key, Type::Map(keys, _)]) = (name, &types[..])
        && key.joined(keys).is_none()
    {
        return Err(format!("the keys of the map are of type {keys}, and not {key}"));
    }
    check_literals(name, &arguments)?;
    let fields = match name {
        "dyn" | "value" | "or" | "orValue" => arguments[0].fields.clone(),
        "first" | "last" => arguments[0].fields.entries(),
        _ => Fields::default(),
    };
    let is_constant = arguments.iter().all(|argument| is_constant(&argument.term));
    let terms: Vec<_> = arguments.into_iter().map(|argument| argument.term).collect();
    let term = match (name, &terms[..]) {
        ("matches" | "find" | "findAll", [text, Term::Literal(Literal::Text(written)), limit @ ..]) => {
            Term::Match(name, [text].into_iter().chain(limit).cloned().collect(), pattern::compile(written)?)
        }
        // The server picks the zero of an empty list by the first overload that fits its type.
        ("sum", [list]) => Term::Call(name, vec![list.clone(), zero_of(&of_type)]),
        ("matches" | "find" | "findAll", _) => {
            return Err(format!("the pattern of `{name}` must be a string in quotes"));
        }
        ("or" | "orValue", [first, second]) => {
            Term::Or([first.clone(), second.clone()].into(), name == "orValue")
        }
        _ => Term::Call(name, terms),
    };
    if is_constant && CONVERSIONS.contains(&name) {
        evaluate::constant(&term)?;
    }
    Ok(Typed::new(term, of_type).with_fields(fields))
}

fn may_be_optional(term: &Term) -> bool {
    match term {
        Term::Step(operand, _, step) => *step == Step::Optional || may_be_optional(operand),
        Term::Variable(_) | Term::Map(_) | Term::List(_) => false,
        _ => true,
    }
}

fn zero_of(of_type: &Type) -> Term {
    let name = if let Type::Named(name) = of_type { name } else { "int" };
    Term::Call(name, vec![Term::Literal(Literal::Text("0".to_owned()))])
}

fn is_constant(term: &Term) -> bool {
    match term {
        Term::Literal(_) => true,
        Term::List(entries) => entries.iter().all(|(entry, _)| is_constant(entry)),
        Term::Map(entries) => entries.iter().all(|(key, value, _)| is_constant(key) && is_constant(value)),
        Term::Call(name, arguments) => {
            (CONVERSIONS.contains(name) || ["dyn", "type"].contains(name))
                && arguments.iter().all(is_constant)
        }
        _ => false,
    }
}

/// A comparison with a value that a field cannot have is a slip, and would make the rule pass or fail always.
fn check_literals(name: &str, arguments: &[Typed]) -> Result<(), String> {
    match (name, arguments) {
        ("_==_" | "_!=_", [one, other]) => {
            one.text().map_or(Ok(()), |text| other.fields.may_be(text))?;
            other.text().map_or(Ok(()), |text| one.fields.may_be(text))
        }
        ("@in", [_, Typed { term: Term::List(entries), .. }]) if entries.is_empty() => {
            Err("nothing is `in []`".to_owned())
        }
        ("@in", [value, Typed { term: Term::List(entries), .. }]) => {
            entries.iter().try_for_each(|(entry, _)| match entry {
                Term::Literal(Literal::Text(text)) => value.fields.may_be(text),
                _ => Ok(()),
            })
        }
        ("@in", [value, holder]) => value.text().map_or(Ok(()), |text| holder.fields.may_hold(text)),
        _ => Ok(()),
    }
}

fn text(text: &str) -> Typed {
    Typed::new(Term::Literal(Literal::Text(text.to_owned())), STRING)
}

fn literal(value: &LiteralValue) -> Result<Typed, String> {
    let (literal, name) = match value {
        LiteralValue::Null => (Literal::Null, "null"),
        LiteralValue::Boolean(flag) => (Literal::Bool(**flag), "bool"),
        LiteralValue::Int(number) => (Literal::Int(**number), "int"),
        LiteralValue::UInt(number) => (Literal::Uint(**number), "uint"),
        LiteralValue::Double(number) => {
            (Literal::Double(Number::from_f64(**number).ok_or("a number is too large")?), "double")
        }
        LiteralValue::String(written) => return Ok(text(written)),
        LiteralValue::Bytes(_) => return Err("a rule may not have bytes".to_owned()),
    };
    Ok(Typed::new(Term::Literal(literal), Type::Named(name)))
}
