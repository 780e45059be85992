use super::*;

fn excluding(folder: &str) -> Exclusions {
    let mut exclusions = Exclusions::default();
    assert!(exclusions.add(folder, Path::new("/users/me")));
    exclusions
}

#[test]
fn wildcards_drives_and_masks_match_in_any_part() {
    for (folder, inside, outside) in [
        ("~/acme", "/users/me/x/../acme/a", "/users/me/acme-two"),
        ("~/acme/**", "/users/me/acme", "/users/me"),
        ("~/acme-*", "/users/me/acme-web/a", "/users/me/acme"),
        ("~/*/k?y", "/users/me/a/kéy/b", "/users/me/a/b/key"),
        ("~/**/key", "/users/me/a/b/key", "/users/me/a/keys"),
        ("~/a*b*c", "/users/me/abbcbc", "/users/me/abbcb"),
        (r"C:\Work\Acme", "c:/work/acme/a", r"D:\Work\Acme"),
        (r"C:\Work\Acme", "/mnt/c/Work/Acme", "/mnt/Work/Acme"),
        ("~/acme", "/users/me/a[REDACTED]", "/users/me/b[REDACTED]"),
        ("~/ac*", "/users/[REDACTED]/acme", "/users/[REDACTED]/own"),
    ] {
        assert!(excluding(folder).covers(inside), "{folder} {inside}");
        assert!(!excluding(folder).covers(outside), "{folder} {outside}");
    }
}

#[test]
fn a_command_names_a_folder_in_many_ways() {
    let exclusions = excluding("~/my clients/acme");
    let covers = |command: &str| {
        let call = ToolCall {
            command: Some(command.into()),
            ..ToolCall::default()
        };
        exclusions.covers_call(&call, Some("/users/me/app"))
    };
    for command in [
        r"cat ~/my\ clients/acme/a",
        r#"cat "$HOME"/'my clients'/acme"#,
        r#"cat "${HOME}/my clients/acme"; ls"#,
        r#"type "%USERPROFILE%\my clients\acme\a""#,
        "open file:///users/me/my%20clients/acme",
        "cc '-I/users/me/my clients/acme'",
        "cat '../my clients/acme/a'",
        "cd .. && ls 'my clients/acme'",
        "echo it is in /users/me/my clients/acme.",
    ] {
        assert!(covers(command), "{command}");
    }
    for command in ["ls acme", "ls ~/my\\ clients/acme2", "A=[REDACTED] ls .."] {
        assert!(!covers(command), "{command}");
    }
}

#[test]
fn a_path_that_climbs_from_an_unknown_folder_is_judged_by_its_names() {
    let exclusions = excluding("~/clients/acme");
    assert!(exclusions.named_in("see ../acme/a", None));
    assert!(!exclusions.named_in("see ../own/acme and src/acme", None));
    assert!(!exclusions.named_in("see ../acme/a", Some("/srv/app")));
}

#[cfg(unix)]
#[test]
fn a_link_leads_inside_even_to_a_file_that_does_not_exist() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().to_str().unwrap();
    std::fs::create_dir(format!("{root}/acme")).unwrap();
    std::os::unix::fs::symlink("acme", format!("{root}/link")).unwrap();
    let exclusions = excluding(&format!("{root}/ac*"));
    assert!(exclusions.named_in("cannot open link/new/a", Some(root)));
}
