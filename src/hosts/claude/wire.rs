//! The parts of a Claude Code transcript that we read. Large or rare values stay undecoded.

use crate::util::json::{Json, List, wire};

wire! {
    /// One line of a transcript.
    pub struct Record<'a> {
        kind as "type": &'a str,
        subtype: &'a str,
        uuid: &'a str,
        parent_uuid as "parentUuid": &'a str,
        timestamp: &'a str,
        session_id as "sessionId": Json<'a>,
        is_sidechain as "isSidechain": bool,
        agent_id as "agentId": &'a str,
        cwd: Json<'a>,
        version: Json<'a>,
        git_branch as "gitBranch": Json<'a>,
        entrypoint: Json<'a>,
        team_name as "teamName": Json<'a>,
        agent_name as "agentName": Json<'a>,
        permission_mode as "permissionMode": Json<'a>,
        message: Message<'a>,
        /// A [`ToolResponse`], or text.
        tool_use_result as "toolUseResult": Json<'a>,
        /// An [`Attachment`].
        attachment: Json<'a>,
        /// A [`Progress`].
        data: Json<'a>,
        is_meta as "isMeta": bool,
        is_compact_summary as "isCompactSummary": bool,
        is_api_error as "isApiErrorMessage": bool,
        source_tool_use_id as "sourceToolUseID": &'a str,
        request_session_id as "requestSessionId": Json<'a>,
        forked_from as "forkedFrom": Json<'a>,
    }

    pub struct Progress<'a> {
        agent_id as "agentId": &'a str,
        /// A [`Record`] of that subagent.
        message: Json<'a>,
    }

    pub struct Message<'a> {
        id: &'a str,
        model: Json<'a>,
        /// Text, or a list of [`Block`]s.
        content: Json<'a>,
        stop_reason: &'a str,
        /// A [`Usage`].
        usage: Json<'a>,
    }

    pub struct Block<'a> {
        kind as "type": &'a str,
        text: Json<'a>,
        id: Json<'a>,
        name: &'a str,
        input: Json<'a>,
        tool_use_id: &'a str,
        content: Json<'a>,
        is_error: bool,
    }

    pub struct Usage<'a> {
        input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        cache_read_input_tokens: Option<u64>,
        cache_creation_input_tokens: Option<u64>,
        cache_creation: CacheCreation,
        server_tool_use: ServerToolUse,
        speed: &'a str,
        inference_geo: &'a str,
        /// A `Usage` for each request that the provider made to produce the reply.
        iterations: Json<'a>,
        /// The kind of an iteration.
        kind as "type": &'a str,
        /// The model of an iteration, if it is not the reply's.
        model: &'a str,
    }

    pub struct CacheCreation {
        ephemeral_1h_input_tokens: Option<u64>,
    }

    pub struct ServerToolUse {
        web_search_requests: Option<u32>,
    }

    /// The structured result of WebSearch.
    pub struct SearchResponse<'a> {
        search_count as "searchCount": Option<u32>,
        /// An object for each search, among pieces of text.
        results: Json<'a>,
    }

    /// What a record or an attachment says of who sent a message in the user's role.
    pub struct Marks<'a> {
        origin: Origin<'a>,
        prompt_source as "promptSource": &'a str,
        row_source as "rowSource": &'a str,
        is_meta as "isMeta": bool,
    }

    pub struct Origin<'a> {
        kind: &'a str,
    }

    pub struct SkillInput {
        args: Option<String>,
    }

    /// A call's structured result.
    pub struct ToolResponse<'a> {
        stdout: Json<'a>,
        stderr: Json<'a>,
        interrupted: bool,
        status: &'a str,
        background_task_id as "backgroundTaskId": Json<'a>,
        /// Why the client takes exit code 1 for a success, as it does after `grep`.
        exit_meaning as "exitMeaning": Json<'a>,
        /// The same in words, which is all that older clients give.
        interpretation as "returnCodeInterpretation": Json<'a>,
        /// The kind of check that failed, though the line succeeded.
        hidden_failure as "hiddenRunFailure": Json<'a>,
        /// The file that has the whole of an output which was too long.
        persisted_output as "persistedOutputPath": Json<'a>,
        /// For a file that was written, `create` or `update`.
        kind as "type": &'a str,
        /// The background task whose output was asked for.
        task: Json<'a>,
        /// The file that was read.
        file: Json<'a>,
        /// The person's answer to each question.
        answers: Json<'a>,
        /// For each question, an object with the person's `notes`.
        annotations: Json<'a>,
    }

    /// What newer clients add to the record or hook payload of a failed call.
    pub struct FailureDetails<'a> {
        is_interrupt: bool,
        ended as "toolCallEnded": &'a str,
        denied_by_person as "toolDenialByPerson": bool,
        denial_kind as "toolDenialKind": Json<'a>,
    }

    /// The fields that only a `system` record has.
    pub struct SystemDetails<'a> {
        compact_metadata as "compactMetadata": CompactMetadata<'a>,
        error: ApiError,
        content: Json<'a>,
    }

    pub struct CompactMetadata<'a> {
        trigger: &'a str,
    }

    pub struct ApiError {
        status: Option<u64>,
    }

    pub struct Attachment<'a> {
        kind as "type": &'a str,
        /// The attachment's content, whose shape depends on its kind.
        content: Json<'a>,
        prompt: Json<'a>,
        command_mode as "commandMode": &'a str,
        filename: Json<'a>,
        hook_name as "hookName": &'a str,
        files: List<'a, InstructionFile>,
        names: List<'a, Option<String>>,
    }

    pub struct InstructionFile {
        path: Option<String>,
        content: Option<String>,
    }
}

impl<'a> Message<'a> {
    pub fn blocks(&self) -> impl Iterator<Item = Block<'a>> + use<'a> {
        self.content.items().map(Json::read)
    }

    /// Whether the client wrote this reply itself, in the model's place.
    pub fn is_synthetic(&self) -> bool {
        self.model.is("<synthetic>")
    }
}

/// Whether a session with this entry point runs without a person.
pub fn is_headless(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || entrypoint.contains("github-action")
}
