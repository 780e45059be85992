//! Deciding whether a record is enough for an intent, and what to ask if it is not.

use super::{Assessment, Decision, Intent, Report, State};

const MAX_QUESTIONS: usize = 5;

const ASK_GOAL: &str =
    "What was the goal: what exactly was asked, and what counts as done? (user-only)";
const ASK_OUTCOME: &str = "What was the outcome: which test, build or other check ran after the \
                           last edit, and what did it print?";
const ASK_PRODUCT: &str = "No change to code is recorded, so what was the outcome: which reply, \
                           document or other result answers the request?";
const ASK_TOOLS: &str = "Which tools, skills and commands were used?";
const ASK_TURNING_POINTS: &str =
    "Did anything fail or change course, and what was the exact error text?";
const ASK_FAILURE: &str =
    "Was the failing check put right afterwards, or is the failure expected? (user-only)";

struct Gap {
    reason: String,
    question: String,
    /// The record cannot serve the intent until the question is answered.
    blocks: bool,
}

impl Assessment {
    pub fn decide(self, intent: Intent) -> Report {
        let mut gaps = self.field_gaps(intent);
        gaps.extend(self.flaws.iter().map(|flaw| Gap {
            reason: flaw.text.clone(),
            question: flaw.question.into(),
            blocks: intent == Intent::Package || intent == Intent::Score && flaw.bears_on_outcome,
        }));
        if intent == Intent::Package && self.failed {
            gaps.push(Gap {
                reason: "the outcome is a failure".into(),
                question: ASK_FAILURE.into(),
                blocks: true,
            });
        }
        // The questions that could change the decision come first.
        gaps.sort_by_key(|gap| !gap.blocks);
        let blocking = gaps.iter().filter(|gap| gap.blocks);
        let reasons: Vec<_> = blocking.map(|gap| gap.reason.clone()).collect();
        gaps.dedup_by(|a, b| a.blocks == b.blocks && a.question == b.question);
        gaps.truncate(MAX_QUESTIONS);
        Report {
            subject: self.subject,
            intent,
            decision: if reasons.is_empty() {
                Decision::Proceed
            } else {
                Decision::StopAndRequest
            },
            reasons,
            fields: self.fields,
            unknowns: self.flaws.into_iter().map(|flaw| flaw.text).collect(),
            questions: gaps.into_iter().map(|gap| gap.question).collect(),
        }
    }

    fn field_gaps(&self, intent: Intent) -> Vec<Gap> {
        let fields = &self.fields;
        let user_only = if self.from_memory { " (user-only)" } else { "" };
        let ask = |question| format!("{question}{user_only}");
        let ask_outcome = if self.changed_code {
            ASK_OUTCOME
        } else {
            ASK_PRODUCT
        };
        let needs_goal = intent != Intent::Debug || fields.goal.state == State::Missing;
        let needs_outcome = matches!(intent, Intent::Score | Intent::Package);
        let needs_turning_points = matches!(intent, Intent::Package | Intent::Debug);
        [
            ("goal", &fields.goal, needs_goal, ASK_GOAL.into()),
            ("outcome", &fields.outcome, needs_outcome, ask(ask_outcome)),
            ("tools", &fields.tools, true, ask(ASK_TOOLS)),
            (
                "turning points",
                &fields.turning_points,
                needs_turning_points,
                ask(ASK_TURNING_POINTS),
            ),
        ]
        .into_iter()
        .filter(|(_, field, ..)| field.state != State::Present)
        .map(|(name, field, blocks, question)| Gap {
            reason: format!("{name}: {}", field.state),
            question,
            blocks,
        })
        .collect()
    }
}
