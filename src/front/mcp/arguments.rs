//! The arguments of a tool call, taken one by one.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};

use crate::config::App;
use crate::features::caller::Caller;
use crate::features::phases::caller_tag::CallerTag;
use crate::hosts;
use crate::timeline::{Session, catalog};

/// The schema of a tool's arguments, given the names of each type. It goes with every request to
/// the model, so what they mean is left to the skill that asks for the call.
pub fn schema(texts: &[&str], lists: &[&str]) -> Value {
    let text = json!({ "type": "string" });
    let list = json!({ "type": "array", "items": text });
    let texts = texts.iter().map(|name| (name.to_string(), text.clone()));
    let lists = lists.iter().map(|name| (name.to_string(), list.clone()));
    json!({ "type": "object", "properties": Map::from_iter(texts.chain(lists)) })
}

pub struct Arguments<'a> {
    /// The arguments that have not been taken yet.
    fields: Map<String, Value>,
    meta: &'a Value,
}

impl<'a> Arguments<'a> {
    pub fn of(params: &'a Value) -> Self {
        Self {
            fields: params["arguments"].as_object().cloned().unwrap_or_default(),
            meta: &params["_meta"],
        }
    }

    /// Either the host names the caller, or the hook has put the real id in `session_id`.
    pub fn caller(&mut self) -> Result<Caller> {
        let tag = CallerTag::take(&mut self.fields);
        let named = hosts::mcp_caller(self.meta);
        Ok(Caller {
            given_id: self.text("session_id")?,
            agent_id: named
                .as_ref()
                .and_then(|caller| caller.agent_id.clone())
                .or(tag.agent_id),
            excluded: tag.excluded.then_some(true),
            host_id: named.map(|caller| caller.session_id),
            context: None,
        })
    }

    /// The caller's session, read whole.
    pub fn session(&mut self, app: &App) -> Result<Session> {
        let caller = self.caller()?;
        // The hook adds this where the model gave a wrong id.
        self.fields.shift_remove("claimed_id");
        ensure!(
            caller.excluded != Some(true),
            "the user's settings exclude this folder"
        );
        catalog::by_id(app, caller.session(app)?.as_str(), None)
    }

    /// A relative path starts in the session's folder: the server may run in the plugin's.
    pub fn path(&mut self, name: &str, session: &Session) -> Result<Option<PathBuf>> {
        let Some(given) = self.text(name)? else {
            return Ok(None);
        };
        let path = Path::new(&session.latest_context().cwd.unwrap_or_default()).join(given);
        ensure!(path.is_absolute(), "{name}: give the full path");
        Ok(Some(path))
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        match self.fields.shift_remove(name) {
            None | Some(Value::Null) => Ok(false),
            Some(Value::Bool(flag)) => Ok(flag),
            Some(_) => bail!("{name} must be true or false"),
        }
    }

    pub fn rest(&mut self) -> Map<String, Value> {
        std::mem::take(&mut self.fields)
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        let longest = if matches!(name, "note" | "purpose") {
            64 << 10
        } else {
            1 << 10
        };
        match self.fields.shift_remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) if text.len() > longest => {
                bail!("{name} is longer than {longest} bytes")
            }
            Some(Value::String(text)) => {
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            Some(Value::Number(number)) if matches!(name, "phase" | "task") => {
                Ok(Some(number.to_string()))
            }
            Some(_) => bail!("{name} must be a string"),
        }
    }

    pub fn parsed<T: FromStr<Err = String>>(&mut self, name: &str) -> Result<Option<T>> {
        self.text(name)?
            .map(|text| text.parse().map_err(|error| anyhow!("{name}: {error}")))
            .transpose()
    }
}
