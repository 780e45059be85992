//! The records of a session's file.

use crate::model::{Tokens, Usd};
use crate::util::json::{Json, wire};

wire! {
    pub struct Record<'a> {
        kind as "type": &'a str,
        data: Json<'a>,
        timestamp: &'a str,
        /// The subagent's id. It is empty for the main agent.
        agent_id as "agentId": &'a str,
    }

    /// `session.start` and `session.resume`.
    pub struct Start<'a> {
        version as "copilotVersion": Json<'a>,
        model as "selectedModel": Json<'a>,
        context: Workspace<'a>,
    }

    pub struct Workspace<'a> {
        cwd: Json<'a>,
        branch: Json<'a>,
        commit as "headCommit": Option<String>,
    }

    pub struct UserMessage<'a> {
        content: Option<String>,
        /// What wrote it, if that was no person.
        source: &'a str,
        delivery: &'a str,
        is_continuation as "isAutopilotContinuation": bool,
    }

    pub struct AssistantMessage<'a> {
        content: Json<'a>,
        model: Json<'a>,
        output as "outputTokens": Option<u64>,
        tool_requests as "toolRequests": Json<'a>,
    }

    pub struct CallStart<'a> {
        id as "toolCallId": Option<String>,
        name as "toolName": Option<String>,
        arguments: Json<'a>,
    }

    pub struct CallEnd<'a> {
        id as "toolCallId": Option<String>,
        success: bool,
        is_users as "isUserRequested": bool,
        result: Json<'a>,
        error: CallError<'a>,
        shell as "shellExecution": ShellEnd<'a>,
    }

    pub struct CallError<'a> {
        message: Json<'a>,
        code: &'a str,
    }

    pub struct ShellEnd<'a> {
        shell_id as "shellId": &'a str,
        exit_code as "exitCode": Option<i32>,
    }

    pub struct SkillUse {
        name: Option<String>,
        path: Option<String>,
        /// Left out when the same text was loaded before.
        content: Option<String>,
        trigger: Option<String>,
    }

    /// `hook.start` and `hook.end`.
    pub struct HookRun<'a> {
        event as "hookType": &'a str,
        input: Json<'a>,
        output: Json<'a>,
    }

    pub struct Usage<'a> {
        model: &'a str,
        all_input as "inputTokens": Option<u64>,
        output as "outputTokens": Option<u64>,
        cache_read as "cacheReadTokens": Option<u64>,
        cache_write as "cacheWriteTokens": Option<u64>,
        window as "maxPromptTokens": Option<u64>,
        accounting: Accounting<'a>,
        charge as "copilotUsage": Charge,
    }

    pub struct Charge {
        nano_credits as "totalNanoAiu": Option<f64>,
    }

    pub struct Accounting<'a> {
        session as "sourceSessionId": &'a str,
    }
}

impl Charge {
    /// An AI credit is one cent.
    pub fn usd(&self) -> Option<Usd> {
        Usd::recorded(self.nano_credits? / 1e9 / 100.0)
    }
}

impl Record<'_> {
    pub fn is_main(&self) -> bool {
        self.agent_id.is_empty()
    }

    /// A fork starts with all of its origin's records. The origin gets a notice in other words.
    pub fn ends_copied_history(&self) -> bool {
        self.kind == "session.info"
            && self.data.get("infoType").is("fork")
            && self.data.get("message").tag().starts_with("Forked from")
    }

    /// The counts of a `session.usage_record`.
    pub fn usage(&self) -> Usage<'_> {
        self.data.get("usage").read()
    }
}

impl AssistantMessage<'_> {
    pub fn ends_turn(&self) -> bool {
        self.tool_requests.items().next().is_none()
    }
}

impl Usage<'_> {
    pub fn tokens(&self) -> Tokens {
        let cache_read = self.cache_read.unwrap_or(0);
        let cache_creation = self.cache_write.unwrap_or(0);
        let cached = cache_read.saturating_add(cache_creation);
        Tokens {
            input: self.all_input.unwrap_or(0).saturating_sub(cached),
            output: self.output.unwrap_or(0),
            cache_read,
            cache_creation,
        }
    }
}
