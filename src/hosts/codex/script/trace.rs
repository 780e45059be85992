//! Follows a script as far as its own text decides: constants, functions and loops over lists.

use std::collections::HashMap;

use super::tokens::Token::{self, End, Group, Sign, Template, Text, Word};
use super::value::{Field, Value};

type Tokens<'a> = &'a [Token<'a>];

/// Limits on the steps taken for each byte of a script, and on nesting.
const STEPS_PER_BYTE: usize = 100;
const DEEPEST: usize = 48;

/// A call's input, or a printed value.
pub struct TracedValue<'a> {
    pub value: Value<'a>,
    /// Whether the script surely got here: not under a condition, or in a loop of unknown length.
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Trace<'a> {
    /// Each call's tool and input.
    pub calls: Vec<(&'a str, TracedValue<'a>)>,
    pub prints: Vec<TracedValue<'a>>,
    variables: HashMap<&'a str, Value<'a>>,
    /// How many conditions enclose the current statement.
    conditions: usize,
    /// A `return`, `break` or the like may have skipped what follows.
    may_have_left: bool,
    budget: usize,
    depth: usize,
}

impl<'a> Trace<'a> {
    pub fn of(tokens: Tokens<'a>, bytes: usize) -> Self {
        let mut trace = Self {
            budget: bytes * STEPS_PER_BYTE,
            ..Self::default()
        };
        trace.block(tokens);
        trace
    }

    /// Takes one step, within the limits.
    fn limited(&mut self, cost: usize, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        self.budget = self.budget.saturating_sub(1 + cost);
        if self.budget == 0 || self.depth > DEEPEST {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = step(self);
        self.depth -= 1;
        if value.fits(&mut self.budget, DEEPEST) {
            value
        } else {
            Value::Unknown
        }
    }

    fn maybe(&mut self, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        self.conditions += 1;
        step(self);
        self.conditions -= 1;
        Value::Unknown
    }

    /// Gives the value that the statements return.
    fn block(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        self.limited(tokens.len(), |trace| {
            let mut rest = tokens;
            while !rest.is_empty() {
                if let [Word("return"), value @ ..] = rest {
                    let value = trace.expression(split_statement(value).0);
                    let is_only_exit = !trace.may_have_left;
                    trace.may_have_left |= trace.conditions > 0;
                    return if is_only_exit { value } else { Value::Unknown };
                }
                rest = trace.statement(rest);
            }
            Value::Unknown
        })
    }

    /// Follows the first statement, and gives the tokens after it.
    fn statement(&mut self, tokens: Tokens<'a>) -> Tokens<'a> {
        let (statement, rest) = split_statement(tokens);
        match statement {
            [Word("for"), Group('(', head), body @ ..] => self.for_loop(head, body),
            [
                Word("if" | "while" | "catch" | "switch"),
                Group('(', head),
                body @ ..,
            ] => {
                self.expression(head);
                self.maybe(|trace| trace.block(body));
            }
            [Word("else" | "catch" | "do"), body @ ..] => {
                self.maybe(|trace| trace.block(body));
            }
            [Word("try" | "finally"), Group('{', body)] | [Group('{', body)] => {
                self.block(body);
            }
            [
                Word("function"),
                Word(name),
                Group('(', parameters),
                body @ ..,
            ] => {
                self.variables
                    .insert(name, Value::Function(parameters, body));
            }
            [Word("const" | "let" | "var"), declarations @ ..] => {
                for declaration in commas(declarations) {
                    let value = self.expression(declaration.get(2..).unwrap_or_default());
                    self.bind(&declaration[0], value);
                }
            }
            [Word("break" | "continue" | "throw" | "exit"), ..] => self.may_have_left = true,
            [Word(name), Sign("="), value @ ..] => {
                let value = self.expression(value);
                self.assign(name, value);
            }
            [Word(name), Sign("+="), value @ ..] => {
                let joined = Value::join(&[self.variable(name), self.expression(value)]);
                self.assign(name, joined);
            }
            _ => _ = self.expression(statement),
        }
        rest
    }

    fn for_loop(&mut self, head: Tokens<'a>, body: Tokens<'a>) {
        let (pattern, items) = match head {
            [_, pattern, Word("of"), list @ ..] => (Some(pattern), self.expression(list)),
            [
                _,
                index,
                Sign("="),
                Word("0"),
                End,
                _,
                Sign("<"),
                end @ ..,
                End,
                _,
                Sign("++"),
            ] => {
                let end = self.expression(end);
                let end = end.known().and_then(|end| end.parse().ok());
                let indices = |end| Value::List((0..end).map(Value::number).collect());
                let end = end.filter(|end: &usize| *end < self.budget);
                self.budget -= end.unwrap_or(0);
                (Some(index), end.map_or(Value::Unknown, indices))
            }
            _ => (head.get(1), Value::Unknown),
        };
        self.for_each(&items, |trace, item, _| {
            if let Some(pattern) = pattern {
                trace.bind(pattern, item);
            }
            trace.block(body)
        });
    }

    /// Visits each item with its index. A list that is not known may have had one item.
    fn for_each(
        &mut self,
        list: &Value<'a>,
        visit: impl Fn(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::List(items) = list else {
            return self.maybe(|trace| visit(trace, Value::Unknown, Value::Unknown));
        };
        let items = items.iter().enumerate();
        let results = items.map(|(index, item)| visit(self, item.clone(), Value::number(index)));
        Value::List(results.collect())
    }

    fn variable(&mut self, name: &str) -> Value<'a> {
        self.limited(0, |trace| {
            trace.variables.get(name).cloned().unwrap_or_default()
        })
    }

    fn assign(&mut self, name: &'a str, value: Value<'a>) {
        let is_known = self.conditions == 0 || self.variable(name) == value;
        self.variables
            .insert(name, if is_known { value } else { Value::Unknown });
    }

    fn bind(&mut self, pattern: &'a Token<'a>, value: Value<'a>) {
        match pattern {
            Word(name) => _ = self.variables.insert(name, value),
            Group(bracket, parts) => {
                for (index, part) in parts.split(|token| *token == Sign(",")).enumerate() {
                    match (bracket, part) {
                        ('{', [Word(key), Sign(":"), inner, ..] | [inner @ Word(key), ..]) => {
                            self.bind(inner, value.get(key));
                        }
                        (_, [inner, ..]) => self.bind(inner, value.get(&index.to_string())),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        self.limited(tokens.len(), |trace| match tokens {
            [Group('(', parameters), Sign("=>"), body @ ..]
            | [Word("function"), Group('(', parameters), body @ ..] => {
                Value::Function(parameters, body)
            }
            [_, Sign("=>"), body @ ..] => Value::Function(&tokens[..1], body),
            _ => trace.operation(tokens),
        })
    }

    fn operation(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        let is_choice = |token: &Token| matches!(token, Sign("?" | ":" | "??" | "||" | "&&"));
        if let Some(at) = tokens.iter().position(is_choice) {
            let first = self.expression(&tokens[..at]);
            self.maybe(|trace| trace.expression(&tokens[at + 1..]));
            // A default for a missing field leaves it that field.
            return match (&tokens[at], &first) {
                (Sign("??"), Value::Field(..)) | (Sign("||"), Value::Field(_, Field::Output)) => {
                    first
                }
                _ => Value::Unknown,
            };
        }
        let terms = tokens.split(|token| *token == Sign("+"));
        let mut terms: Vec<_> = terms.map(|term| self.chain(term)).collect();
        let number = |term: &Value| term.known()?.parse::<u32>().ok().map(|n| n as usize);
        if terms.len() == 1 {
            terms.remove(0)
        } else if let Some(sum) = terms.iter().map(number).sum() {
            Value::number(sum)
        } else {
            Value::join(&terms)
        }
    }

    /// A value with the fields, indices and calls that follow it.
    fn chain(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        let (mut value, mut rest) = match tokens {
            [] => return Value::Unknown,
            [
                Word("tools"),
                Sign("."),
                Word(name),
                Group('(', input),
                rest @ ..,
            ] => (self.call_tool(name, input), rest),
            [Word("text"), Group('(', value), rest @ ..] => {
                let value = self.expression(value);
                self.prints.push(self.traced(value));
                (Value::Unknown, rest)
            }
            [Word("Promise"), _, Word("all"), list, rest @ ..]
            | [Word("String"), list @ Group('(', _), rest @ ..] => (self.single(list), rest),
            [
                Word("JSON"),
                _,
                Word("stringify"),
                Group('(', arguments),
                rest @ ..,
            ] => {
                let value = match self.expression(commas(arguments).next().unwrap_or_default()) {
                    Value::Text(text) => Value::Text(serde_json::json!(*text).to_string().into()),
                    other => Value::Json(other.into()),
                };
                (value, rest)
            }
            [
                Word(name),
                Sign("."),
                Word("push"),
                Group('(', items),
                rest @ ..,
            ] => {
                let longer = match (self.variable(name), self.list(items)) {
                    (Value::List(old), Value::List(new)) => Value::List([old, new].concat().into()),
                    _ => Value::Unknown,
                };
                self.assign(name, longer);
                (Value::Unknown, rest)
            }
            [first, rest @ ..] => (self.single(first), rest),
        };
        while let [next, after @ ..] = rest {
            rest = after;
            value = match (next, after) {
                (Sign("." | "?."), [Word(name), Group('(', arguments), after @ ..]) => {
                    rest = after;
                    self.limited(0, |trace| trace.method(value, name, arguments))
                }
                (Sign("." | "?."), [Word(name), after @ ..]) => {
                    rest = after;
                    value.get(name)
                }
                (Group('[', key), _) => value.get(self.expression(key).known().unwrap_or("")),
                (Group('(', arguments), _) => {
                    let arguments = self.list(arguments);
                    self.apply(&value, &arguments)
                }
                // An operator that is not followed. Its other side may still make calls.
                _ => {
                    self.expression(if matches!(next, Sign(_)) { after } else { &[] });
                    return Value::Unknown;
                }
            };
        }
        value
    }

    fn single(&mut self, token: &'a Token<'a>) -> Value<'a> {
        match token {
            Word(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
                Value::Text((*word).into())
            }
            Word(name) => self.variable(name),
            Text(text) => self.limited(0, |_| Value::Text(text.as_str().into())),
            Template(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.single(part)).collect();
                Value::join(&parts)
            }
            Group('(', inner) => self.expression(inner),
            Group('[', items) => self.list(items),
            Group(_, fields) => self.object(fields),
            _ => Value::Unknown,
        }
    }

    fn list(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        let items = commas(tokens).map(|item| self.expression(item)).collect();
        if tokens.contains(&Sign("...")) {
            Value::Unknown
        } else {
            Value::List(items)
        }
    }

    fn object(&mut self, tokens: Tokens<'a>) -> Value<'a> {
        let mut fields = Vec::new();
        for field in commas(tokens) {
            match field {
                [Word(key)] => fields.push((*key, self.variable(key))),
                [Word(key), Sign(":"), value @ ..] => fields.push((*key, self.expression(value))),
                [Text(key), Sign(":"), value @ ..] => fields.push((key, self.expression(value))),
                [Sign("..."), other @ ..] => match self.expression(other) {
                    Value::Object(more) => fields.extend_from_slice(&more),
                    other => fields.extend(Field::NAMES.map(|(key, _)| (key, other.get(key)))),
                },
                _ => {}
            }
        }
        Value::Object(fields.into())
    }

    fn method(&mut self, value: Value<'a>, name: &str, arguments: Tokens<'a>) -> Value<'a> {
        let first = self.list(arguments).get("0");
        let pair = |first, second| Value::List([first, second].into());
        match (name, &value) {
            ("map" | "forEach", _) => self.for_each(&value, |trace, item, index| {
                trace.apply(&first, &pair(item, index))
            }),
            ("then", _) => self.apply(&first, &Value::List([value].into())),
            ("entries", _) => self.for_each(&value, |_, item, index| pair(index, item)),
            ("join", Value::List(items))
                if first.fits(&mut (self.budget / (items.len() + 1)), 2) =>
            {
                let spaced = items.iter().flat_map(|item| [first.clone(), item.clone()]);
                Value::join(&spaced.skip(1).collect::<Vec<_>>())
            }
            ("trim", Value::Text(text)) => Value::Text(text.trim().into()),
            ("trim" | "trimEnd" | "slice", Value::Field(_, Field::Output)) => value,
            _ => Value::Unknown,
        }
    }

    fn apply(&mut self, function: &Value<'a>, arguments: &Value<'a>) -> Value<'a> {
        let &Value::Function(parameters, body) = function else {
            return Value::Unknown;
        };
        // What the function binds ends with it.
        self.budget = self
            .budget
            .saturating_sub(self.variables.len() + parameters.len());
        if self.budget == 0 {
            return Value::Unknown;
        }
        let outer = self.variables.clone();
        let had_left = self.may_have_left;
        for (index, parameter) in commas(parameters).enumerate() {
            self.bind(&parameter[0], arguments.get(&index.to_string()));
        }
        let result = match body {
            [Group('{', statements)] => self.block(statements),
            _ => self.expression(body),
        };
        self.variables = outer;
        self.may_have_left = had_left;
        result
    }

    fn call_tool(&mut self, name: &'a str, input: Tokens<'a>) -> Value<'a> {
        let input = self.expression(commas(input).next().unwrap_or_default());
        // Polling a command of this same script gives more of that command's result.
        if let Value::Field(command, Field::Process) = input.get("session_id") {
            return Value::Result(command);
        }
        self.calls.push((name, self.traced(input)));
        Value::Result(self.calls.len() - 1)
    }

    fn traced(&self, value: Value<'a>) -> TracedValue<'a> {
        let is_certain = self.conditions == 0 && !self.may_have_left;
        TracedValue { value, is_certain }
    }
}

fn commas<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    let parts = tokens.split(|token| *token == Sign(","));
    parts.filter(|part| !part.is_empty())
}

/// The first statement and what follows it. One that opens with a keyword may end with a block.
fn split_statement<'a>(tokens: Tokens<'a>) -> (Tokens<'a>, Tokens<'a>) {
    const KEYWORDS: &[&str] = &[
        "for", "if", "else", "while", "do", "switch", "try", "catch", "finally", "function",
    ];
    let takes_block = matches!(tokens, [Word(word), ..] if KEYWORDS.contains(word));
    for (at, token) in tokens.iter().enumerate() {
        let follows_head = at > 0 && matches!(tokens[at - 1], Group('(', _) | Word(_));
        match token {
            // The body of `if (…)` or `for (…)` may be on the next line.
            End if takes_block && at == 2 && follows_head => {}
            End => return (&tokens[..at], &tokens[at + 1..]),
            Group('{', _) if takes_block && follows_head => return tokens.split_at(at + 1),
            _ => {}
        }
    }
    (tokens, &[])
}
