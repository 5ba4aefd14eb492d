//! Compiles the macros that bind a variable.

use ::cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue},
};

use super::{
    compile::{Compiler, LIBRARIES, TYPE_NAMES, Typed},
    fields::Fields,
    term::{Loop, LoopKind, Term},
    types::{BOOL, INT, Type},
};

/// The words that CEL keeps for itself, and the libraries of an API server.
const RESERVED: &str = "as break const continue else for function if import let loop package namespace return var void while \
    bytes cel format ip math";

struct Written<'p> {
    kind: LoopKind,
    range: &'p IdedExpr,
    names: Vec<&'p str>,
    test: Option<&'p IdedExpr>,
    result: Option<&'p IdedExpr>,
}

fn argument(parsed: &IdedExpr, position: usize) -> Option<&IdedExpr> {
    if let Expr::Call(call) = &parsed.expr { call.args.get(position) } else { None }
}

/// The entry of `accumulator + [entry]`.
fn appended(parsed: &IdedExpr) -> Option<&IdedExpr> {
    if let Expr::List(list) = &argument(parsed, 1)?.expr { list.elements.first() } else { None }
}

impl Compiler {
    /// The parser has turned the macros with one variable into folds, which would cost the square of a list's length.
    pub fn expanded_loop(&mut self, each: &ComprehensionExpr) -> Result<Typed, String> {
        let step = &each.loop_step;
        let (kind, test, result) = match &each.accu_init.expr {
            Expr::Literal(LiteralValue::Boolean(start)) if **start => {
                (LoopKind::All, argument(step, 1), None)
            }
            Expr::Literal(LiteralValue::Boolean(_)) => (LoopKind::Exists, argument(step, 1), None),
            Expr::Literal(_) => (LoopKind::ExistsOne, argument(step, 0), None),
            _ if argument(step, 2).is_some() => {
                (LoopKind::Collect, argument(step, 0), argument(step, 1).and_then(appended))
            }
            _ => (LoopKind::Collect, None, appended(step)),
        };
        self.compile_loop(Written {
            kind,
            range: &each.iter_range,
            names: vec![&each.iter_var],
            test,
            result,
        })
    }

    /// Returns nothing for a call that is no macro.
    pub fn written_loop(&mut self, call: &CallExpr) -> Result<Option<Typed>, String> {
        let Some(range) = call.target.as_deref() else { return Ok(None) };
        let (kind, variables, test, result) = match (&*call.func_name, &call.args[..]) {
            ("all", [_, _, test]) => (LoopKind::All, 2, Some(test), None),
            ("exists", [_, _, test]) => (LoopKind::Exists, 2, Some(test), None),
            ("exists_one" | "existsOne", [_, _, test]) => (LoopKind::ExistsOne, 2, Some(test), None),
            ("transformList", [_, _, result]) => (LoopKind::Collect, 2, None, Some(result)),
            ("transformList", [_, _, test, result]) => (LoopKind::Collect, 2, Some(test), Some(result)),
            ("transformMap", [_, _, result]) => (LoopKind::CollectValues, 2, None, Some(result)),
            ("transformMap", [_, _, test, result]) => (LoopKind::CollectValues, 2, Some(test), Some(result)),
            ("transformMapEntry", [_, _, result]) => (LoopKind::CollectEntries, 2, None, Some(result)),
            ("transformMapEntry", [_, _, test, result]) => {
                (LoopKind::CollectEntries, 2, Some(test), Some(result))
            }
            ("optMap", [_, result]) => (LoopKind::OptMap, 1, None, Some(result)),
            ("optFlatMap", [_, result]) => (LoopKind::OptFlatMap, 1, None, Some(result)),
            _ => return Ok(None),
        };
        let mut names = Vec::new();
        for variable in &call.args[..variables] {
            match &variable.expr {
                Expr::Ident(name) if !names.contains(&&**name) => names.push(name),
                _ => return Err(format!("each variable of `{}` needs a name of its own", call.func_name)),
            }
        }
        self.compile_loop(Written { kind, range, names, test, result }).map(Some)
    }

    fn compile_loop(&mut self, written: Written<'_>) -> Result<Typed, String> {
        let Written { kind, range, names, test, result } = written;
        let range = self.typed(range)?;
        let bound = variables_of(&range, kind, names.len())?;
        let outer = self.variables.len();
        let of_first = bound[0].0.clone();
        if matches!(kind, LoopKind::OptMap | LoopKind::OptFlatMap) && of_first.may_be_list() {
            self.growing_lists.push((outer, 0));
        }
        for (name, (of_type, fields)) in names.iter().zip(bound) {
            let mut taken = RESERVED.split(' ').chain(TYPE_NAMES).chain(LIBRARIES);
            if !name.starts_with(char::is_alphabetic) || taken.any(|word| word == *name) {
                return Err(format!("`{name}` cannot name a variable"));
            }
            self.variables.push(((*name).to_owned(), of_type, fields));
        }
        let test = test.map(|test| self.test(test)).transpose()?;
        let result = result.map(|result| self.typed(result)).transpose()?;
        self.variables.truncate(outer);
        self.growing_lists.retain(|(position, _)| *position < outer);

        let of_type = match (kind, result.as_ref().map(|result| result.of_type.clone())) {
            (_, None) => BOOL,
            (LoopKind::OptFlatMap, Some(optional @ (Type::Optional(_) | Type::Dyn))) => optional,
            (LoopKind::OptFlatMap, _) => return Err("`optFlatMap` needs an optional result".to_owned()),
            (LoopKind::OptMap, Some(value)) => Type::Optional(value.into()),
            (LoopKind::CollectValues, Some(value)) => Type::Map(of_first.into(), value.into()),
            (LoopKind::CollectEntries, Some(map @ Type::Map(..))) => map,
            (LoopKind::CollectEntries, Some(Type::Dyn)) => Type::Map(Type::Dyn.into(), Type::Dyn.into()),
            (LoopKind::CollectEntries, _) => {
                return Err("`transformMapEntry` needs a map as its result".to_owned());
            }
            (_, Some(entry)) => Type::List(entry.into()),
        };
        let result = result.map(|result| result.term);
        let is_filter = kind == LoopKind::Collect
            && matches!(result, Some(Term::Variable(position)) if position == outer)
            && names.len() == 1;
        // Of a mapping, a filter leaves the keys.
        let fields =
            if is_filter && range.fields.entries().is_known() { range.fields } else { Fields::default() };
        let each = Loop { kind, range: range.term, has_two_variables: names.len() == 2, test, result };
        Ok(Typed::new(Term::Loop(each.into()), of_type).with_fields(fields))
    }
}

/// What is known of each variable of a loop.
fn variables_of(range: &Typed, kind: LoopKind, count: usize) -> Result<Vec<(Type, Fields)>, String> {
    let unknown = |of_type| (of_type, Fields::default());
    let entry = |of_type: &Type| (of_type.clone(), range.fields.entries());
    let is_optional = matches!(kind, LoopKind::OptMap | LoopKind::OptFlatMap);
    Ok(match (&range.of_type, count) {
        (of_type, _) if of_type.is_open() => {
            return Err("there is nothing to go through in an empty literal".to_owned());
        }
        (Type::Optional(value), _) if is_optional => vec![((**value).clone(), range.fields.clone())],
        (Type::Dyn, _) if is_optional => vec![(Type::Dyn, range.fields.clone())],
        (other, _) if is_optional => return Err(format!("a value of type {other} is not optional")),
        (Type::List(of_type), 1) => vec![entry(of_type)],
        (Type::List(of_type), _) => vec![unknown(INT), entry(of_type)],
        (Type::Map(key, value), _) => vec![unknown((**key).clone()), unknown((**value).clone())],
        (Type::Dyn, 1) => vec![entry(&Type::Dyn)],
        (Type::Dyn, _) => vec![unknown(Type::Dyn), entry(&Type::Dyn)],
        (other, _) => return Err(format!("a value of type {other} is neither a list nor a map")),
    })
}
