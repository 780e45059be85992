//! The parts of a Codex rollout that we read. Large or rare values stay undecoded.

use crate::util::json::{FromJson, Json, List, wire};

/// One line of a rollout.
pub struct Record<'a> {
    pub envelope: Envelope<'a>,
    /// The payload, or in the oldest files, which have no envelope, the whole line.
    body: Json<'a>,
}

impl<'a> Record<'a> {
    pub fn new(line: Json<'a>) -> Self {
        let envelope: Envelope = line.read();
        let body = envelope.payload.or(line);
        Self { envelope, body }
    }

    pub fn body<T: FromJson<'a>>(&self) -> T {
        self.body.read()
    }

    pub fn is_header(&self) -> bool {
        let Envelope { kind, id, .. } = self.envelope;
        kind.is("session_meta") || !kind.exists() && id.exists()
    }
}

wire! {
    pub struct Envelope<'a> {
        kind as "type": Json<'a>,
        timestamp: &'a str,
        payload: Json<'a>,
        ordinal: Option<u64>,
        id: Json<'a>,
        record_type: Json<'a>,
    }

    pub struct SessionMeta<'a> {
        id: Option<String>,
        timestamp: &'a str,
        cwd: Option<String>,
        cli_version: Option<String>,
        originator: &'a str,
        git: Git,
        source: Source<'a>,
        thread_source: &'a str,
        session_id: Option<String>,
        parent_thread_id: Option<String>,
        forked_from_id: Json<'a>,
        agent_role: Option<String>,
        subagent_history_start_ordinal: Option<u64>,
        history_mode: &'a str,
        history_base: HistoryBase,
    }

    /// The part of another file that this one goes on from.
    pub struct HistoryBase {
        end_ordinal_exclusive: Option<u64>,
    }

    pub struct Git {
        branch: Option<String>,
        commit_hash: Option<String>,
    }

    pub struct Source<'a> {
        /// A [`Subagent`], or only a name.
        subagent: Json<'a>,
    }

    pub struct Subagent {
        thread_spawn: ThreadSpawn,
    }

    pub struct ThreadSpawn {
        parent_thread_id: Option<String>,
    }

    pub struct TurnContext<'a> {
        cwd: Json<'a>,
        model: Json<'a>,
        approval_policy: Json<'a>,
    }

    pub struct UsageRecord<'a> {
        response_id: Option<String>,
        model: &'a str,
        usage: Usage,
    }

    pub struct Usage {
        input_tokens: Option<u64>,
        cached_input_tokens: Option<u64>,
        cache_write_input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        total_tokens: Option<u64>,
    }

    /// The payload of an `event_msg`.
    pub struct EventMessage<'a> {
        kind as "type": &'a str,
        turn_id: &'a str,
        message: Json<'a>,
        /// A [`TokenInfo`].
        info: Json<'a>,
        /// An [`Item`].
        item: Json<'a>,
        reason: &'a str,
        /// An [`ErrorMessage`].
        error: Json<'a>,
        last_agent_message: Json<'a>,
        num_turns: Option<u64>,
        success: bool,
        thread_settings: ThreadSettings<'a>,
    }

    pub struct ThreadSettings<'a> {
        service_tier: &'a str,
    }

    pub struct ErrorMessage<'a> {
        message: Json<'a>,
    }

    /// Each count is a [`Usage`].
    pub struct TokenInfo<'a> {
        total_token_usage: Json<'a>,
        last_token_usage: Json<'a>,
        model_context_window: Option<u64>,
    }

    /// What was sent to the model or came from it: a message, a call or a call's output.
    pub struct ResponseItem<'a> {
        phase: &'a str,
        kind as "type": &'a str,
        id: Json<'a>,
        call_id: Json<'a>,
        role: &'a str,
        /// Text, or a list of [`Block`]s.
        content: Json<'a>,
        name: &'a str,
        namespace: &'a str,
        arguments: Json<'a>,
        input: Json<'a>,
        action: Json<'a>,
        status: &'a str,
        output: Json<'a>,
        metadata as "internal_chat_message_metadata_passthrough": MessageMetadata<'a>,
    }

    pub struct MessageMetadata<'a> {
        content_item_kinds: Json<'a>,
    }

    pub struct Block<'a> {
        text: Json<'a>,
    }

    /// A finished step of a turn. The older `*_end` events have the same fields.
    pub struct Item<'a> {
        kind as "type": &'a str,
        id: Json<'a>,
        call_id: Json<'a>,
        source: &'a str,
        command: Json<'a>,
        cwd: Json<'a>,
        content: Json<'a>,
        status: &'a str,
        exit_code: Option<i32>,
        success: Json<'a>,
        duration: Duration,
        aggregated_output: Json<'a>,
        stderr: Json<'a>,
        error: ErrorMessage<'a>,
        /// An [`McpResult`].
        result: Json<'a>,
        /// An object with a key for each changed file.
        changes: Json<'a>,
        /// An [`McpInvocation`]. Newer items have its fields themselves.
        invocation: Json<'a>,
    }

    pub struct Duration {
        secs: Option<u64>,
        nanos: Option<u64>,
    }

    pub struct McpInvocation<'a> {
        server: &'a str,
        tool: &'a str,
        arguments: Json<'a>,
    }

    /// Older events wrap the result in `Ok` or `Err`.
    pub struct McpResult<'a> {
        ok as "Ok": Json<'a>,
        err as "Err": Json<'a>,
        is_error as "isError": bool,
    }

    /// The input of `write_stdin` or `wait`.
    pub struct Poll<'a> {
        /// The process handle, as a number or a string.
        session_id: Json<'a>,
        /// The handle of a script.
        cell_id: Json<'a>,
    }

    /// The oldest form of a command's output: JSON inside a string.
    pub struct WrappedOutput<'a> {
        output: Json<'a>,
        metadata: OutputMetadata,
    }

    pub struct OutputMetadata {
        exit_code: Option<i32>,
    }
}

impl SessionMeta<'_> {
    /// Whether each command has an item, even one that a script ran.
    pub fn is_paginated(&self) -> bool {
        self.history_mode == "paginated"
    }
}

/// The text of each block of a message, undecoded.
pub fn block_texts(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    content.read::<List<Block>>().iter().map(|block| block.text)
}
