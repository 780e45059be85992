//! A gap report as Markdown. Recorded text stays on one line, inside its item.

use super::{Field, Report};
use crate::util::text::{code, markdown};

impl Report {
    pub fn to_markdown(&self) -> String {
        let reasons = if self.reasons.is_empty() {
            String::new()
        } else {
            format!("\n{}", bullets(&self.reasons))
        };
        let questions = (1..)
            .zip(&self.questions)
            .map(|(number, question)| format!("{number}. {question}\n"))
            .collect();
        let sections = [
            (
                "Decision",
                format!("**{}** (intent: {})\n{reasons}", self.decision, self.intent),
            ),
            ("Goal gaps", item("Goal", &self.fields.goal)),
            (
                "Skill and tool gaps",
                item("Tools and skills", &self.fields.tools),
            ),
            (
                "Outcome gaps",
                item("Outcome", &self.fields.outcome)
                    + &item("Turning points", &self.fields.turning_points),
            ),
            ("Critical unknowns", bullets(&self.unknowns)),
            ("Questions", questions),
        ];
        let mut page = format!("# Gap report: {}\n", markdown(&self.subject));
        for (title, body) in sections {
            let body = if body.is_empty() { "None.\n" } else { &body };
            page += &format!("\n## {title}\n\n{body}");
        }
        page
    }
}

fn bullets(items: &[String]) -> String {
    items
        .iter()
        .map(|item| format!("- {}\n", markdown(item)))
        .collect()
}

fn item(name: &str, field: &Field) -> String {
    let shown = field.evidence.as_ref().map(|shown| {
        let place = shown
            .event
            .map(|event| format!("Event {event}: "))
            .unwrap_or_default();
        format!("  - {place}{}\n", code(&shown.quote, 240))
    });
    format!(
        "- {name}: **{}**. {}\n{}",
        field.state,
        markdown(&field.detail),
        shown.unwrap_or_default()
    )
}
