//! What holds for each of the plugin's own skills.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

#[test]
fn each_skill_is_a_page_logs_its_result_and_has_trigger_cases() {
    let skills = Path::new(REPOSITORY).join("skills");
    let manual =
        fs::read_to_string(Path::new(REPOSITORY).join("docs/reference/skills.md")).unwrap();
    for folder in fs::read_dir(&skills).unwrap() {
        let folder = folder.unwrap().path();
        let name = folder.file_name().unwrap().to_str().unwrap();
        let text = fs::read_to_string(folder.join("SKILL.md")).unwrap();
        assert!(text.len() < 4500, "{name} is longer than a page");
        // Its one command is all that it does, and a line of the log would double its cost.
        if name != "next-step" {
            assert_has(&text, &["session_log", "final_status"]);
        }
        assert_has(&manual, &[&format!("skills/{name}/SKILL.md")]);

        let cases = fs::read_to_string(folder.join("triggers.json")).unwrap();
        let cases: Value = serde_json::from_str(&cases).unwrap();
        assert!(items(&cases["should_trigger"]).len() >= 3, "{name}");
        assert!(items(&cases["near_misses"]).len() >= 3, "{name}");
        for other in items(&cases["near_misses"])
            .iter()
            .filter_map(|miss| miss["instead"].as_str())
        {
            assert!(
                other != name && skills.join(other).is_dir(),
                "{name}: {other}"
            );
        }
    }
}
