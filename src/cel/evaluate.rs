//! Evaluates a term within a budget.

use serde_json::Value as Json;

use super::{
    functions,
    term::{Literal, Loop, LoopKind, Step, Term},
    value::{Budget, Outcome, Value},
};
use crate::diagnostic::text::quoted;

#[derive(Default)]
struct Evaluation<'d> {
    variables: Vec<Value<'d>>,
    budget: Budget,
}

pub fn condition(term: &Term, object: &Json, environment: &Json) -> Outcome<bool> {
    let mut budget = Budget::default();
    let variables = vec![Value::of(object, &mut budget)?, Value::of(environment, &mut budget)?];
    Evaluation { variables, budget }.test(term)
}

/// Fails if a term without variables does.
pub fn constant(term: &Term) -> Outcome<()> {
    Evaluation::default().value(term).map(drop)
}

impl<'d> Evaluation<'d> {
    fn test(&mut self, term: &Term) -> Outcome<bool> {
        match self.value(term)? {
            Value::Bool(holds) => Ok(holds),
            other => {
                Err(format!("a value of type {} stands where true or false is needed", other.type_name()))
            }
        }
    }

    fn value(&mut self, term: &Term) -> Outcome<Value<'d>> {
        self.budget.spend(1)?;
        match term {
            Term::Literal(literal) => self.literal(literal),
            Term::Variable(position) => Ok(self.variables[*position].clone()),
            Term::List(entries) => {
                let mut list = Vec::new();
                for (entry, is_optional) in entries {
                    list.extend(self.entry(entry, *is_optional)?);
                }
                Ok(Value::List(list.into()))
            }
            Term::Map(entries) => {
                let mut map = Vec::new();
                for (key, value, is_optional) in entries {
                    let key = self.value(key)?;
                    let value = self.entry(value, *is_optional)?;
                    // Of two equal keys, the later counts.
                    if let Some(position) = self.position_of(&key, &map)? {
                        map.remove(position);
                    }
                    map.extend(value.map(|value| (key, value)));
                }
                Ok(Value::Map(map.into()))
            }
            Term::Step(operand, key, step) => self.step(operand, key, *step),
            Term::Logic(sides, deciding) => self.any_is(*deciding, 2, |this, side| this.test(&sides[side])),
            Term::Choice(parts) => {
                let [test, then, otherwise] = &**parts;
                let chosen = if self.test(test)? { then } else { otherwise };
                self.value(chosen)
            }
            Term::Or(sides, unwraps) => match self.entry(&sides[0], true)? {
                Some(value) if *unwraps => Ok(value),
                None if *unwraps => self.value(&sides[1]),
                None => self.entry(&sides[1], true).map(Value::optional),
                some => Ok(Value::optional(some)),
            },
            Term::Call(name, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.value(argument)).collect::<Outcome<Vec<_>>>()?;
                functions::call(name, &arguments, &mut self.budget)
            }
            Term::Match(name, arguments, pattern) => {
                let arguments =
                    arguments.iter().map(|argument| self.value(argument)).collect::<Outcome<Vec<_>>>()?;
                functions::search(name, &arguments, pattern, &mut self.budget)
            }
            Term::Loop(each) => self.run(each),
        }
    }

    fn position_of(&mut self, key: &Value<'d>, map: &[(Value<'d>, Value<'d>)]) -> Outcome<Option<usize>> {
        if !matches!(key, Value::Text(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Bool(_))
        {
            return Err(format!("a value of type {} is no key", key.type_name()));
        }
        key.position_among(map.iter().map(|(key, _)| key), &mut self.budget)
    }

    /// Joins maps that have no key in common.
    fn joined(&mut self, maps: Vec<Value<'d>>) -> Outcome<Value<'d>> {
        let mut entries = Vec::new();
        for map in maps {
            for key in map.keys(&mut self.budget)? {
                if self.position_of(&key, &entries)?.is_some() {
                    return Err("`transformMapEntry` gives a key twice".to_owned());
                }
                let value = map.under(&key, &mut self.budget)?.unwrap_or(Value::Null);
                entries.push((key, value));
            }
        }
        Ok(Value::Map(entries.into()))
    }

    fn literal(&mut self, literal: &Literal) -> Outcome<Value<'d>> {
        Ok(match literal {
            Literal::Null => Value::Null,
            Literal::Bool(flag) => Value::Bool(*flag),
            Literal::Int(number) => Value::Int(*number),
            Literal::Uint(number) => Value::Uint(*number),
            Literal::Double(number) => Value::Double(number.as_f64().unwrap_or_default()),
            Literal::Text(text) => Value::text(text, &mut self.budget)?,
            Literal::Type(name) => Value::Type(name),
        })
    }

    /// The value of a term, or what it holds if it is to be optional.
    fn entry(&mut self, term: &Term, is_optional: bool) -> Outcome<Option<Value<'d>>> {
        match self.value(term)? {
            Value::Optional(inner) if is_optional => Ok(inner.as_deref().cloned()),
            other if is_optional => Err(format!("a value of type {} is not optional", other.type_name())),
            value => Ok(Some(value)),
        }
    }

    fn step(&mut self, operand: &Term, key_term: &Term, step: Step) -> Outcome<Value<'d>> {
        let (container, is_optional) = match self.value(operand)? {
            Value::Optional(None) if step == Step::Has => return Ok(Value::Bool(false)),
            Value::Optional(None) => return Ok(Value::Optional(None)),
            Value::Optional(Some(inner)) => ((*inner).clone(), true),
            plain => (plain, step == Step::Optional),
        };
        let key = self.value(key_term)?;
        let found = match (&container, &key) {
            (Value::List(entries), Value::Double(index)) if index.fract() == 0.0 => {
                entries.get(*index as usize).filter(|_| *index >= 0.0).cloned()
            }
            (Value::List(entries), index) => {
                let index = index
                    .whole()
                    .ok_or_else(|| format!("a list has no key of type {}", index.type_name()))?;
                usize::try_from(index).ok().and_then(|index| entries.get(index)).cloned()
            }
            (_, Value::Text(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Bool(_)) => {
                container.under(&key, &mut self.budget)?
            }
            _ => return Err(format!("a value of type {} is no key", key.type_name())),
        };
        match (found, key_term) {
            (found, _) if step == Step::Has => Ok(Value::Bool(found.is_some())),
            (found, _) if is_optional => Ok(Value::optional(found)),
            (Some(value), _) => Ok(value),
            (None, Term::Literal(Literal::Text(key))) => Err(format!("there is no key {}", quoted(key))),
            (None, _) => Err("there is no such key or index".to_owned()),
        }
    }

    /// Gives `deciding` if any test does, even if others fail.
    fn any_is(
        &mut self,
        deciding: bool,
        count: usize,
        test: impl Fn(&mut Self, usize) -> Outcome<bool>,
    ) -> Outcome<Value<'d>> {
        let mut outcome = Ok(Value::Bool(!deciding));
        for position in 0..count {
            match test(self, position) {
                Ok(holds) if holds == deciding => return Ok(Value::Bool(deciding)),
                Err(reason) if self.budget.is_spent() => return Err(reason),
                Err(reason) if outcome.is_ok() => outcome = Err(reason),
                _ => {}
            }
        }
        outcome
    }

    fn run(&mut self, each: &Loop) -> Outcome<Value<'d>> {
        if let (LoopKind::OptMap | LoopKind::OptFlatMap, Some(result)) = (each.kind, &each.result) {
            let Some(value) = self.entry(&each.range, true)? else { return Ok(Value::Optional(None)) };
            let mapped = self.with(&[value], |this| this.value(result))?;
            return Ok(if each.kind == LoopKind::OptMap { Value::optional(Some(mapped)) } else { mapped });
        }
        let range = self.value(&each.range)?;
        let firsts = if let Value::List(entries) = &range {
            entries.clone()
        } else {
            range.keys(&mut self.budget)?.into()
        };
        let bind = |this: &mut Self, position: usize| -> Outcome<Vec<Value<'d>>> {
            let first = firsts[position].clone();
            Ok(match &range {
                _ if !each.has_two_variables => vec![first],
                Value::List(_) => vec![Value::Int(position as i64), first],
                map => vec![first.clone(), map.under(&first, &mut this.budget)?.unwrap_or(Value::Null)],
            })
        };
        let passes = |this: &mut Self, position| {
            let bound = bind(this, position)?;
            this.with(&bound, |this| each.test.as_ref().map_or(Ok(true), |test| this.test(test)))
        };
        if matches!(each.kind, LoopKind::All | LoopKind::Exists) {
            return self.any_is(each.kind == LoopKind::Exists, firsts.len(), passes);
        }
        let mut keys = Vec::new();
        let mut results = Vec::new();
        for position in 0..firsts.len() {
            if passes(self, position)? {
                let bound = bind(self, position)?;
                keys.push(bound[0].clone());
                results.push(self.with(&bound, |this| {
                    each.result.as_ref().map_or(Ok(Value::Null), |result| this.value(result))
                })?);
            }
        }
        match each.kind {
            LoopKind::ExistsOne => Ok(Value::Bool(results.len() == 1)),
            LoopKind::CollectValues => Ok(Value::Map(keys.into_iter().zip(results).collect())),
            LoopKind::CollectEntries => self.joined(results),
            _ => Ok(Value::List(results.into())),
        }
    }

    fn with<T>(&mut self, bound: &[Value<'d>], work: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.extend_from_slice(bound);
        let result = work(self);
        self.variables.truncate(self.variables.len() - bound.len());
        result
    }
}
