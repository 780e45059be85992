use crate::model::ToolKind;

pub const PLUGIN_SESSION_LOG: &str = "mcp__plugin_sesslog_sesslog__session_log";

pub fn tool_kind(name: &str) -> ToolKind {
    const VERBS: &[&str] = &[
        "write", "edit", "create", "replace", "insert", "delete", "move", "apply", "patch",
    ];
    let action = name
        .strip_prefix("mcp__")
        .and_then(|name| name.rsplit("__").next());
    match name {
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "apply_patch" => ToolKind::Edit,
        "Bash" | "PowerShell" | "shell" | "shell_command" | "exec_command" | "local_shell_call"
        | "container.exec" => ToolKind::Shell,
        "exec" => ToolKind::Script,
        "Skill" => ToolKind::Skill,
        "Agent" | "Task" => ToolKind::Agent,
        _ if name.ends_with("spawn_agent") => ToolKind::Agent,
        PLUGIN_SESSION_LOG | "mcp__sesslog__session_log" => ToolKind::SessionLog,
        "TodoWrite" | "TaskCreate" | "TaskUpdate" | "update_plan" => ToolKind::Notes,
        _ if action.is_some_and(|action| crate::util::text::starts_with_any(action, VERBS)) => {
            ToolKind::McpEdit
        }
        _ => ToolKind::Other,
    }
}
