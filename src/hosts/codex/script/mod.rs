//! Code mode's scripts: the calls that one makes, and which part of its output is whose.
//!
//! A script is never run. What its text leaves open stays unknown.

mod tokens;
mod trace;
mod value;

use std::collections::HashMap;

use serde_json::{Value as JsonValue, json};

use trace::{Trace, TracedValue};
use value::{Field, Value};

pub struct Call {
    pub tool: String,
    /// The parts of its input that are known.
    pub input: JsonValue,
    /// False if the script may have skipped the call.
    pub is_certain: bool,
}

/// What a script printed of one call's result.
#[derive(Default)]
pub struct Printed {
    pub output: String,
    pub exit_code: Option<i32>,
    /// The handle of a process that was still running.
    pub process: Option<String>,
}

pub fn calls(source: &str) -> Vec<Call> {
    let tokens = tokens::parse(source);
    let describe = |(tool, step): &(&str, TracedValue)| {
        let field = |name| step.value.get(name).text();
        Call {
            tool: (*tool).to_owned(),
            input: json!({
                "command": field("cmd").or_else(|| field("command")).or_else(|| step.value.text()),
                "workdir": step.value.get("workdir").known(),
                "session_id": field("session_id"),
            }),
            is_certain: step.is_certain,
        }
    };
    Trace::of(&tokens, source.len())
        .calls
        .iter()
        .map(describe)
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Completed,
    /// The script threw, or was last seen running, so its later prints are missing.
    Partial,
}

/// The results by the index of their call. Each `text()` of a script makes one block of output.
pub fn results(source: &str, blocks: &[String], progress: Progress) -> HashMap<usize, Printed> {
    let tokens = tokens::parse(source);
    let trace = Trace::of(&tokens, source.len());
    let mut results = Results::default();
    for (print, block) in align(&trace.prints, blocks, progress).iter().zip(blocks) {
        results.read(&print.value, block);
    }
    // With one call, there is nobody else whose output it could be.
    if results.0.is_empty() && trace.calls.len() == 1 {
        for block in blocks {
            results.read(&Value::Result(0), block);
        }
        if results.0.is_empty() && !blocks.is_empty() {
            results.set(0, Field::Output, &blocks.join("\n"));
        }
    }
    results.0
}

/// The print behind each block, as far as that is beyond doubt.
fn align<'a, 'b>(
    prints: &'b [TracedValue<'a>],
    blocks: &[String],
    progress: Progress,
) -> Vec<&'b TracedValue<'a>> {
    let certain: Vec<_> = prints.iter().filter(|print| print.is_certain).collect();
    // The host joins the blocks when it shortens them.
    let is_cut = |block: &String| block.starts_with("Warning: truncated output");
    if progress == Progress::Completed && blocks.len() == prints.len() {
        prints.iter().collect()
    } else if progress == Progress::Completed && blocks.len() == certain.len() {
        certain
    } else if blocks.iter().any(is_cut)
        || progress == Progress::Completed && blocks.len() < certain.len()
    {
        Vec::new()
    } else {
        prints.iter().take_while(|print| print.is_certain).collect()
    }
}

#[derive(Default)]
struct Results(HashMap<usize, Printed>);

impl Results {
    fn set(&mut self, call: usize, field: Field, text: &str) {
        let printed = self.0.entry(call).or_default();
        let number: Option<i32> = text.trim().parse().ok();
        match field {
            Field::Output => printed.output.push_str(text),
            Field::ExitCode => printed.exit_code = number.or(printed.exit_code),
            Field::Process => printed.process = number.map(|handle| handle.to_string()),
        }
    }

    /// Reads the text that printing a value gave.
    fn read(&mut self, value: &Value, text: &str) {
        match value {
            Value::Field(call, field) => self.set(*call, *field, text),
            Value::Joined(parts) => {
                for (part, text) in split(parts, text).unwrap_or_default() {
                    self.read(part, text);
                }
            }
            Value::Unknown | Value::Text(_) => {}
            _ => self.read_json(value, &serde_json::from_str(text).unwrap_or_default()),
        }
    }

    fn read_json(&mut self, value: &Value, json: &JsonValue) {
        match (value, json) {
            (_, JsonValue::Null) => {}
            (Value::Json(inner), _) => self.read_json(inner, json),
            // A command's own output can be JSON too, but hardly with this field.
            (Value::Result(_), _) if json["output"].is_string() => {
                for (name, _) in Field::NAMES {
                    self.read_json(&value.get(name), &json[name]);
                }
            }
            (Value::List(items), JsonValue::Array(printed)) => {
                for (item, json) in items.iter().zip(printed) {
                    self.read_json(item, json);
                }
            }
            (Value::Object(fields), _) => {
                for (name, field) in fields.iter() {
                    self.read_json(field, &json[*name]);
                }
            }
            (_, JsonValue::String(text)) => self.read(value, text),
            (Value::Field(..), _) => self.read(value, &json.to_string()),
            _ => {}
        }
    }
}

/// The text of each unknown part, found by the known parts around it.
fn split<'a, 'b>(parts: &'a [Value<'b>], text: &'a str) -> Option<Vec<(&'a Value<'b>, &'a str)>> {
    let mut found = Vec::new();
    let mut rest = text;
    for (at, part) in parts.iter().enumerate() {
        if let Some(known) = part.known() {
            rest = rest.strip_prefix(known)?;
            continue;
        }
        let is_output = matches!(part, Value::Field(_, Field::Output));
        let end = match &parts[at + 1..] {
            [] => rest.len(),
            // Output can hold anything, so what closes it is sought from the end.
            [next] | [next, Value::Field(_, Field::ExitCode | Field::Process), ..] if is_output => {
                rest.rfind(next.known()?)?
            }
            [next, ..] if is_output && rest.matches(next.known()?).nth(1).is_some() => return None,
            [next, ..] => rest.find(next.known()?)?,
        };
        found.push((part, &rest[..end]));
        rest = &rest[end..];
    }
    Some(found)
}
