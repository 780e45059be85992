//! Grouping sentences that say much the same, in any language.
//!
//! A sentence is a set of terms, each weighted by how rare it is among these very sentences, so no
//! list of common words is needed. It joins the nearest group by cosine. It is compared with a
//! bounded number of groups, found through its rarest terms.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The cosine at which a sentence joins a group.
const JOIN: f32 = 0.5;
/// The cosine at which two groups are wordings of one thing.
const MERGE: f32 = 0.4;
const TERMS_LOOKED_UP: usize = 6;
const GROUPS_PER_TERM: usize = 24;
const GROUPS_MERGED: usize = 200;
/// A word is known by this many letters, which drops most endings.
const STEM: usize = 5;
const FEWEST_TERMS: usize = 3;
/// What a group has in common must fill this many columns. "Yes, do it" does not.
const FEWEST_COLUMNS: usize = 10;

/// Groups of two or more, the largest first. Each holds positions, the most typical first.
pub fn groups<'a>(sentences: impl IntoIterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let corpus = Corpus::of(sentences);
    let mut groups = corpus.gather();
    groups.retain(|group| group.members.len() > 1);
    groups.sort_by_key(|group| Reverse(group.members.len()));
    groups.truncate(GROUPS_MERGED);
    let mut merged: Vec<Group> = Vec::new();
    for group in groups {
        match nearest(&group, merged.iter().enumerate(), MERGE) {
            Some(at) => merged[at].absorb(group),
            None => merged.push(group),
        }
    }
    merged.retain(|group| corpus.has_a_subject(group));
    merged.sort_by_key(|group| Reverse(group.members.len()));
    let by_likeness = |group: &Group| {
        let mut members = group.members.clone();
        // The bits of positive floats are in the order of their values.
        members.sort_by_cached_key(|&at| Reverse(corpus.alone(at).cosine(group).to_bits()));
        members
    };
    merged.iter().map(by_likeness).collect()
}

struct Term {
    /// The number of sentences that have it.
    uses: usize,
    columns: usize,
}

struct Corpus {
    terms: Vec<Term>,
    /// Each one's terms, the rarest first.
    sentences: Vec<Vec<usize>>,
}

impl Corpus {
    fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut ids = HashMap::<String, usize>::default();
        let (mut terms, mut sentences) = (Vec::new(), Vec::new());
        for text in texts {
            let mut own = Vec::new();
            for (term, columns) in terms_of(text) {
                let id = *ids.entry(term).or_insert_with(|| {
                    terms.push(Term { uses: 0, columns });
                    terms.len() - 1
                });
                terms[id].uses += 1;
                own.push(id);
            }
            sentences.push(own);
        }
        for own in &mut sentences {
            own.sort_by_key(|&id| terms[id].uses);
        }
        Self { terms, sentences }
    }

    fn alone(&self, at: usize) -> Group {
        let all = self.sentences.len() as f32;
        let weight = |&id: &usize| (id, (all / self.terms[id].uses as f32).ln_1p());
        let mut weights: BTreeMap<_, _> = self.sentences[at].iter().map(weight).collect();
        let length = weights.values().map(|it| it * it).sum::<f32>().sqrt();
        weights.values_mut().for_each(|weight| *weight /= length);
        Group {
            members: vec![at],
            weights,
            length_squared: 1.0,
        }
    }

    /// Short sentences go first, since they put a request most plainly.
    fn gather(&self) -> Vec<Group> {
        let mut order: Vec<_> = (0..self.sentences.len())
            .filter(|&at| self.sentences[at].len() >= FEWEST_TERMS)
            .collect();
        order.sort_by_key(|&at| self.sentences[at].len());
        let mut groups: Vec<Group> = Vec::new();
        let mut groups_with = vec![Vec::<usize>::new(); self.terms.len()];
        for at in order {
            let shared = self.sentences[at].iter().copied();
            let keys = shared
                .filter(|&id| self.terms[id].uses > 1)
                .take(TERMS_LOOKED_UP);
            let near: BTreeSet<_> = keys.clone().flat_map(|id| &groups_with[id]).collect();
            let sentence = self.alone(at);
            let near = near.into_iter().map(|&group| (group, &groups[group]));
            if let Some(group) = nearest(&sentence, near, JOIN) {
                groups[group].absorb(sentence);
                continue;
            }
            for id in keys {
                let listed = &mut groups_with[id];
                if listed.len() == GROUPS_PER_TERM {
                    let smallest =
                        (0..listed.len()).min_by_key(|&n| groups[listed[n]].members.len());
                    listed.remove(smallest.unwrap_or(0));
                }
                listed.push(groups.len());
            }
            groups.push(sentence);
        }
        groups
    }

    /// Whether most members share enough, and one term that is not used just as much everywhere.
    /// That tells "commit and push" from "can you check?".
    fn has_a_subject(&self, group: &Group) -> bool {
        let mut uses = BTreeMap::<usize, usize>::new();
        for &id in group.members.iter().flat_map(|&at| &self.sentences[at]) {
            *uses.entry(id).or_default() += 1;
        }
        uses.retain(|_, uses| 2 * *uses > group.members.len());
        let columns: usize = uses.keys().map(|&id| self.terms[id].columns).sum();
        let is_its_own = |(&id, uses): (&usize, &usize)| 4 * uses >= self.terms[id].uses;
        uses.len() > 1 && columns >= FEWEST_COLUMNS && uses.iter().any(is_its_own)
    }
}

struct Group {
    members: Vec<usize>,
    /// The sum of the members' unit vectors.
    weights: BTreeMap<usize, f32>,
    length_squared: f32,
}

impl Group {
    /// It takes time in proportion to `self`, which should be the smaller.
    fn dot(&self, other: &Self) -> f32 {
        let shared = |(id, weight): (&usize, &f32)| Some(weight * other.weights.get(id)?);
        self.weights.iter().filter_map(shared).sum()
    }

    fn cosine(&self, other: &Self) -> f32 {
        self.dot(other) / (self.length_squared * other.length_squared).sqrt()
    }

    fn absorb(&mut self, other: Self) {
        self.length_squared += other.length_squared + 2.0 * other.dot(self);
        self.members.extend(other.members);
        for (id, weight) in other.weights {
            *self.weights.entry(id).or_default() += weight;
        }
    }
}

fn nearest<'a>(
    group: &Group,
    others: impl Iterator<Item = (usize, &'a Group)>,
    least: f32,
) -> Option<usize> {
    others
        .map(|(at, other)| (at, group.cosine(other)))
        .filter(|(_, cosine)| *cosine >= least)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(at, _)| at)
}

/// The stems of words, and pairs of characters where no space marks a word, each with the columns
/// that it counts for. Numbers, paths and links are what varies, so they are left out.
fn terms_of(sentence: &str) -> BTreeMap<String, usize> {
    let lower = sentence.to_lowercase();
    let words = lower
        .split(|c: char| c.is_whitespace() || is_unspaced(c))
        .filter(|word| !word.contains(|c: char| c.is_numeric() || matches!(c, '/' | '\\')))
        .flat_map(|word| word.split(|c: char| !c.is_alphabetic() && c.width() != Some(0)))
        .filter(|word| !word.is_empty())
        .map(|word| {
            let columns = Some(word.width()).filter(|columns| *columns > 2);
            (word.chars().take(STEM).collect(), columns.unwrap_or(0))
        });
    let pairs = (lower.chars().zip(lower.chars().skip(1)))
        .filter(|&(a, b)| is_unspaced(a) && is_unspaced(b))
        .map(|(a, b)| (String::from_iter([a, b]), b.width().unwrap_or(0)));
    words.chain(pairs).collect()
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana and Han. Also Hangul, which joins particles to words.
fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0xE00..=0x109F
            | 0x1780..=0x17FF
            | 0x3040..=0x30FF
            | 0x3400..=0x9FFF
            | 0xAC00..=0xD7AF
            | 0xF900..=0xFAFF
            | 0x20000..=0x3FFFF
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wordings_of_one_request_are_one_group_in_any_script() {
        let requests = [
            [
                "check the bot's review comments on PR 12",
                "please check review comments from the bot",
                "check the new bot review comments",
            ],
            [
                "проверь комментарии бота к ревью",
                "проверьте комментарий бота к ревью",
                "проверь новые комментарии бота",
            ],
            [
                "请检查机器人的评审意见",
                "检查一下机器人的评审意见",
                "再检查机器人的评审意见吧",
            ],
            [
                "レビューのコメントを確認して",
                "レビューのコメントを確認してください",
                "新しいレビューのコメントを確認",
            ],
            [
                "ตรวจสอบความคิดเห็นของบอท",
                "ช่วยตรวจสอบความคิดเห็นของบอท",
                "ตรวจสอบความคิดเห็นของบอทอีกครั้ง",
            ],
        ];
        let others = [
            "yes, do it",
            "yes do it",
            "rename the table",
            "把按钮改成蓝色",
        ];
        let mut found = groups(requests.into_iter().flatten().chain(others));
        found.iter_mut().for_each(|group| group.sort_unstable());
        found.sort();
        let expected: Vec<_> = (0..5).map(|n| Vec::from_iter(3 * n..3 * n + 3)).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_request_is_found_among_thousands_that_share_its_words() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || String::from_iter((0..5).map(|_| random.lowercase()));
        let sentence = |n: usize| match n % 100 {
            0 => "update the changelog before you commit".into(),
            _ => format!("update the {} before you {} {}", word(), word(), word()),
        };
        let sentences: Vec<String> = (0..3000).map(sentence).collect();
        let found = groups(sentences.iter().map(String::as_str));
        assert_eq!(found[0], Vec::from_iter((0..3000).step_by(100)));
    }
}
