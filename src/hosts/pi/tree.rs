//! The entries of a session form a tree. `/tree` goes on from an earlier one, in the same file.

use std::ops::Range;

use foldhash::HashMap;

use crate::util::digest;

pub struct Tree {
    /// Only the end of the file is being read.
    is_partial: bool,
    entries: Vec<Node>,
    by_id: HashMap<u64, usize>,
}

struct Node {
    line: u32,
    parent: Option<usize>,
}

impl Tree {
    pub fn new(is_partial: bool) -> Self {
        Self {
            is_partial,
            entries: Vec::new(),
            by_id: HashMap::default(),
        }
    }

    /// If the entry starts a branch, returns the line of its parent, or 0 if it has none.
    pub fn add(&mut self, id: &str, parent_id: &str, line: u32) -> Option<u32> {
        let previous = self.entries.len().checked_sub(1);
        let parent = match self.by_id.get(&digest::number(parent_id)) {
            // Version 1 of the format has no ids and no branches.
            _ if id.is_empty() => previous,
            _ if parent_id.is_empty() => None,
            Some(known) => Some(*known),
            None if self.is_partial => None,
            // Its parent's line is damaged, which must not undo all that came before.
            None => previous,
        };
        self.by_id.insert(digest::number(id), self.entries.len());
        self.entries.push(Node { line, parent });
        (parent != previous).then(|| parent.map_or(0, |index| self.entries[index].line))
    }

    /// The lines that are not on the way to the last entry, from which Pi would go on.
    pub fn abandoned(&self) -> impl Iterator<Item = Range<u32>> {
        let parent = |node: &Node| Some(&self.entries[node.parent?]);
        let first_line = self.entries.first().map_or(0, |first| first.line);
        std::iter::successors(self.entries.last(), move |node| parent(node))
            .map(move |node| parent(node).map_or(first_line, |above| above.line + 1)..node.line)
            .filter(|lines| !lines.is_empty())
    }
}

#[test]
fn only_the_way_to_the_last_entry_is_kept() {
    // Each entry is its id and its parent's, and the first is on line 2.
    let abandoned = |entries: &str, is_partial| {
        let mut tree = Tree::new(is_partial);
        for (entry, line) in entries.split(' ').zip(2..) {
            let (id, parent) = entry.split_once('<').unwrap();
            tree.add(id, parent, line);
        }
        Vec::from_iter(tree.abandoned().flatten())
    };
    assert_eq!(abandoned("a< b<a c<b d<a", false), [3, 4]);
    assert_eq!(abandoned("a< b<a c<a d<b", false), [4], "back to a branch");
    assert_eq!(abandoned("a< b<a c<", false), [2, 3], "a new root");
    assert_eq!(abandoned("x<w y<x z<a", true), [2, 3], "a skipped parent");
    for straight in ["a< b<a c<b", "< < <", "a< c<damaged", "a<a b<b"] {
        assert_eq!(abandoned(straight, false), [0; 0], "{straight}");
    }
}
