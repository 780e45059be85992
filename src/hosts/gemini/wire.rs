//! The records of a chat: a header, messages, and operations on the messages before them.

use crate::model::Tokens;
use crate::util::json::{Json, List, wire};

wire! {
    /// The fields of every kind of record. Each has only some of them.
    pub struct Record<'a> {
        session_id as "sessionId": Option<String>,
        project_hash as "projectHash": &'a str,
        start_time as "startTime": &'a str,
        /// A header's "main" or "subagent".
        thread as "kind": &'a str,
        summary: Option<String>,
        /// Earlier clients keep all the messages in the header, or replace them all with a `$set`.
        messages: Json<'a>,

        id: &'a str,
        timestamp: &'a str,
        kind as "type": &'a str,
        /// A string, or a list of parts.
        content: Json<'a>,
        /// What the user typed, where the client made something else of it.
        display_content as "displayContent": Json<'a>,
        model: Json<'a>,
        tokens: Json<'a>,
        calls as "toolCalls": List<'a, Call<'a>>,

        /// Changes fields of the header.
        set as "$set": Json<'a>,
        patch as "$patch": Json<'a>,
        /// Removes the message with this id, and all that follow it.
        rewind_to as "$rewindTo": &'a str,
    }

    pub struct Call<'a> {
        id: &'a str,
        name: &'a str,
        args: Json<'a>,
        status: &'a str,
        timestamp: &'a str,
        result: Json<'a>,
        /// What the person was shown.
        display as "resultDisplay": Json<'a>,
        agent_id as "agentId": Option<String>,
    }

    struct Counts {
        input: Option<u64>,
        output: Option<u64>,
        cached: Option<u64>,
        thoughts: Option<u64>,
        /// Prompts that the API made for its own tools.
        tool: Option<u64>,
    }
}

impl Record<'_> {
    /// The client's input includes what was cached, and its output leaves out the thinking.
    pub fn usage(&self) -> Option<Tokens> {
        let counts: Counts = self.tokens.is_object().then(|| self.tokens.read())?;
        let sum = |a: Option<u64>, b: Option<u64>| a.unwrap_or(0).saturating_add(b.unwrap_or(0));
        let cache_read = counts.cached.unwrap_or(0);
        Some(Tokens {
            input: sum(counts.input, counts.tool).saturating_sub(cache_read),
            output: sum(counts.output, counts.thoughts),
            cache_read,
            cache_creation: 0,
        })
    }

    pub fn removes_messages(&self) -> bool {
        !self.rewind_to.is_empty() || self.patch.get("removeIds").items().next().is_some()
    }

    /// The client has loaded the chat again, to resume it or to compress it.
    pub fn is_reload(&self) -> bool {
        self.set.get("sessionId").exists()
    }

    /// Whether the record is the summary of a compression, which has no mark of its own.
    pub fn is_summary(&self, follows_reload: bool) -> bool {
        const TAG: &str = "<state_snapshot";
        let first = texts(self.content).next();
        self.kind == "user"
            && (first.and_then(|text| text.start(16 << 10)))
                .is_some_and(|text| text.starts_with(TAG) || follows_reload && text.contains(TAG))
    }

    pub fn is_cancellation(&self) -> bool {
        self.kind == "info" && self.content.tag().starts_with("Request cancelled")
    }

    pub fn is_api_error(&self) -> bool {
        self.kind == "error" && self.content.tag().contains("API Error")
    }
}

impl<'a> Call<'a> {
    /// An object with the `output` or the `error` that the model was given.
    pub fn response(&self) -> Json<'a> {
        let mut responses = self.result.items().map(|part| part.get("functionResponse"));
        let first = responses.find(|response| response.exists());
        first.unwrap_or_default().get("response")
    }
}

/// The strings of a message's content.
pub fn texts(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let parts = content.items().map(|part| part.get("text"));
    parts
        .chain([content])
        .filter(|text| text.raw().starts_with(b"\""))
}
