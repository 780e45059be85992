//! The entries of a session file, in versions 1 to 3 of the format.

use std::path::Path;

use crate::util::json::{Json, List, wire};
use crate::util::jsonl;

wire! {
    /// The first line.
    pub struct Header {
        id: Option<String>,
        cwd: Option<String>,
        /// The file that this session was forked from.
        parent_session as "parentSession": Option<String>,
    }

    /// The fields of every type of entry. Each has only some of them.
    pub struct Entry<'a> {
        kind as "type": &'a str,
        id: &'a str,
        parent_id as "parentId": &'a str,
        timestamp: &'a str,
        message: Message<'a>,
        model_id as "modelId": Json<'a>,
        model: &'a str,
        usage: Usage,
        /// An extension wrote the summary, with a model of its own choice.
        from_hook as "fromHook": bool,
        name: Option<String>,
    }

    pub struct Message<'a> {
        role: &'a str,
        /// A text, or a list of blocks.
        content: Json<'a>,
        /// The message's time in milliseconds. A prompt has the time at which it was typed.
        timestamp: Option<u64>,
        sections: Json<'a>,
        model: Json<'a>,
        response_model as "responseModel": Json<'a>,
        usage: Usage,
        stop_reason as "stopReason": &'a str,
        error_message as "errorMessage": Option<String>,
        tool_call_id as "toolCallId": Option<String>,
        is_error as "isError": bool,
        duration_ms as "durationMs": Option<u64>,
        nested_calls as "nestedCalls": NestedCalls<'a>,
        command: Option<String>,
    }

    pub struct Block<'a> {
        kind as "type": &'a str,
        text: Json<'a>,
        id: Option<String>,
        name: Option<String>,
        arguments: Json<'a>,
    }

    /// The calls that a tool made itself. Their output is not kept.
    pub struct NestedCalls<'a> {
        calls: List<'a, NestedCall<'a>>,
    }

    pub struct NestedCall<'a> {
        id: Option<String>,
        name: Option<String>,
        arguments: Json<'a>,
        status: &'a str,
        duration_ms as "durationMs": Option<u64>,
        error: Option<String>,
    }

    pub struct Usage {
        /// The input tokens, without the cached ones.
        input: Option<u64>,
        /// The output tokens, with the reasoning.
        output: Option<u64>,
        cache_read as "cacheRead": Option<u64>,
        cache_write as "cacheWrite": Option<u64>,
        hour_cache_write as "cacheWrite1h": Option<u64>,
        cost: Cost,
    }

    /// In dollars.
    pub struct Cost {
        total: Option<f64>,
    }
}

impl Header {
    /// The header that a file starts with, if it has one.
    pub fn read(path: &Path) -> Option<Self> {
        let header = jsonl::first(path, |json, _| {
            json.get("type").is("session").then(|| json.read::<Self>())
        });
        header.filter(|header| header.id.is_some() && header.cwd.is_some())
    }
}

impl<'a> Message<'a> {
    pub fn blocks(&self) -> impl Iterator<Item = Block<'a>> + use<'a> {
        self.content.items().map(Json::read)
    }

    /// All of the message's text.
    pub fn text(&self) -> String {
        let texts = self.blocks().map(|block| block.text).chain([self.content]);
        Vec::from_iter(texts.filter_map(Json::text)).join("\n")
    }
}
