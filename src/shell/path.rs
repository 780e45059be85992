//! Paths as a command line spells them, on any system, without a look at the disk.

/// Where `path` leads from `folder`, with forward slashes and no needless `.` or `..`.
pub fn join(folder: &str, path: &str) -> String {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let stands_alone = has_drive || path.starts_with(['/', '\\', '~', '$', '`']);
    let whole = if stands_alone || folder.is_empty() {
        path.replace('\\', "/")
    } else {
        format!("{folder}/{path}").replace('\\', "/")
    };
    let is_name = |part: &&str| *part != ".." && !part.starts_with(['~', '$', '`']);
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(is_name) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let root = if whole.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// Whether `path` is `folder`, or inside it.
pub fn holds(folder: &str, path: &str) -> bool {
    std::path::Path::new(path).starts_with(folder)
}
